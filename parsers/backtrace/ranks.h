/*
 * The processes of a job write to one stream, often at once. Each gets a reader of its own. Open
 * MPI tags its lines with "[host:pid] ". gfortran does not, so its frames go by number and address.
 */
#pragma once

#include "parsers/backtrace/reader.h"

struct fortran_rank {
    struct reader reader;
    int64_t next_number;
    int64_t last_use;       /* as `line_count` */
    uint64_t first_address; /* in libgfortran */
    uint64_t last_address;
};

/* Zeroed, with the origin of `untagged` set, it is ready. */
struct ranks {
    struct reader untagged;
    struct arena arena;
    struct map by_tag;
    VECTOR(struct reader *) tagged;
    VECTOR(struct fortran_rank *) fortran;
    struct fortran_rank *last_fortran; /* if the last line was its */
    int64_t line_count;                /* of those that are not blank */
    struct error *error;
};

/* Only before the lines of Open MPI's signal handler: its other messages have the same tag. */
bool ranks_take_tag(struct slice *text, struct slice *tag, int64_t *pid);

/* As reader_read(). */
bool ranks_read(struct ranks *ranks, struct slice text, int64_t number);

/* Delivers what is left. The error is the first that the sink gave. */
MUST_CHECK struct error *ranks_finish(struct ranks *ranks);
