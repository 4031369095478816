/* A whole input in the address space, for formats that are not read in order. */
#pragma once

#include <time.h>

#include "parsers/source.h"

/* Zeroed, it is closed. */
struct mapped_input {
    struct slice bytes;
    struct timespec modified; /* zero if unknown */
    struct error *cut;        /* why a stream ended early, if it did */
};

/* A pipe or a compressed file is first copied to a sparse temporary file that has no name. */
MUST_CHECK struct error *mapped_input_open(struct mapped_input *input, struct source *source);
void mapped_input_close(struct mapped_input *input);
