/* Reads a gzip, xz, zstd or bzip2 file as the file that it holds. */
#pragma once

#include "parsers/source.h"

bool decompress_recognises(struct slice head);

/* `packed` must outlive `unpacked`. Close `unpacked` whatever the outcome. */
MUST_CHECK struct error *decompress_open(struct source *unpacked, struct source *packed);
