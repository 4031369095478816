/* Reads a gzip, xz, zstd, bzip2 or lz4 file as the file that it holds. */
#pragma once

#include "parsers/archive/allowance.h"

/* The name of the compression that a file which starts so has, or NULL. */
const char *decompress_recognise(struct slice head);

/* `packed` must outlive `unpacked`. Close `unpacked` whatever the outcome. */
MUST_CHECK struct error *decompress_open(struct source *unpacked, struct source *packed,
                                         struct allowance *allowance);
