/* A whole input in the address space, for formats that are not read in order. */
#pragma once

#include "parsers/source.h"

/* Zeroed, it is closed. */
struct mapped_input {
    struct slice bytes;
    bool is_borrowed; /* from a source that had them in memory already */
};

/* A pipe or a compressed file is first copied to a spool, as far as it can be read. */
MUST_CHECK struct error *mapped_input_open(struct mapped_input *input, struct source *source);
void mapped_input_close(struct mapped_input *input);
