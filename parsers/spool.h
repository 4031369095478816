/*
 * A temporary file for what must be read out of order. It is sparse, and has no name, so nobody
 * else can open it and it is gone when we end, however that happens.
 */
#pragma once

#include "parsers/source.h"

/* Zeroed, it is empty. The file is made when it is first needed. */
struct spool {
    bool is_open;
    int descriptor;
    uint64_t size;
};

/* Some bytes of a file. They start at a page, so they can be mapped. */
struct file_range {
    int descriptor;
    uint64_t offset;
    uint64_t size;
};

/* Copies as much of the source as can be read. Its `fault` says why that is not all. */
MUST_CHECK struct error *spool_add(struct spool *spool, struct source *source,
                                   struct file_range *range);
void spool_close(struct spool *spool);

/* As by base/mapping.h. Changes to the bytes stay in memory. They outlive the descriptor. */
MUST_CHECK struct error *file_range_map(struct file_range range, bool is_writable,
                                        struct slice *bytes);
void file_range_unmap(struct slice *bytes);
