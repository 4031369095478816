/* The end of a file of versions 1 to 3: where the index is, and since ADIOS 1.4 the release. */
#pragma once

#include "parsers/bp/index.h"

enum {
    FOOTER_SIZE = 28,
    FOOTER_SIGNATURE_SIZE = 28,
    FOOTER_HAS_SUBFILES = 1,
    FOOTER_HAS_TIMES = 2,
    FOOTER_BIG_ENDIAN_IN_ADIOS1 = 0x80,
};

struct footer {
    bool is_valid;
    uint64_t sections[SECTION_COUNT];
    uint64_t start;
    struct slice signature; /* may be empty */
    bool is_big_endian;
    bool has_subfiles;
    int version;
};

struct footer footer_read(struct slice file);

/* dialect.c: finds the dialect from the process groups, or failing that from a footer. */
bool dialect_find(struct bp_output *output);
