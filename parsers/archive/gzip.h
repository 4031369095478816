/*
 * gzip, on zlib. libarchive does not verify gzip's checksum, so a damaged byte would pass for
 * evidence, and it drops the last 64 KiB that a cut file still holds.
 */
#pragma once

#include "parsers/source.h"

#define GZIP_MAGIC "\x1f\x8b"

struct gzip_reader *gzip_open(struct source *packed);
/* Accepts NULL. */
void gzip_close(struct gzip_reader *reader);

/* Like source_read(). */
MUST_CHECK struct error *gzip_read(struct gzip_reader *reader, char *into, size_t room,
                                   size_t *size);
