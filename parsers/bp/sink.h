/*
 * A file that recovery writes from start to end. Long stretches of the input are copied by the
 * kernel. The first failure sticks, and makes all that follows do nothing.
 */
#pragma once

#include "base/transfer.h"
#include "parsers/bp/output.h"

struct progress {
    bool (*report)(uint64_t done, uint64_t total); /* may be NULL */
    uint64_t done;
    uint64_t total;
    uint64_t next_report;
    bool is_abandoned;
};

/* False once the work is abandoned. */
bool progress_add(struct progress *progress, uint64_t bytes);

struct sink {
    struct progress *progress; /* NULL if it is not open */
    int descriptor;
    int failure; /* as errno; ENODATA if the input has changed */
    uint64_t size;
    uint64_t flushed_size; /* `pending` goes here */
    struct buffer pending;
    struct transfer transfer;

    /* What is to be copied after `pending`. The next copy may lengthen it. */
    const struct bp_file *source;
    int source_descriptor;
    uint64_t run_offset;
    uint64_t run_size;
};

/* Takes over the descriptor. If that is -1, errno is the failure. */
void sink_open(struct sink *sink, int descriptor, struct progress *progress);
/* Returns its failure, or 0. */
MUST_CHECK int sink_close(struct sink *sink);

void sink_write(struct sink *sink, struct slice bytes);
/* Writes at an offset that has not been reached yet. Those bytes are skipped when it is. */
void sink_write_ahead(struct sink *sink, uint64_t offset, struct slice bytes);
void sink_skip(struct sink *sink, uint64_t size);
/* Adds zeros up to this size. */
void sink_pad(struct sink *sink, uint64_t size);
/* Copies from the input, which counts as progress. */
void sink_copy(struct sink *sink, const struct bp_file *source, uint64_t offset, uint64_t size);
/* Copies what was written to another sink. */
void sink_copy_back(struct sink *sink, struct sink *source, uint64_t offset, uint64_t size);
