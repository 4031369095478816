/*
 * Files mapped for reading, which may shrink meanwhile. A page that has gone reads as zeros, where
 * it would raise SIGBUS, and the reader asks afterwards whether that happened.
 */
#pragma once

#include "base/error.h"
#include "base/slice.h"

MUST_CHECK struct error *mapping_open(const char *path, struct slice *bytes);
/* `offset` is that of a page. `path` is only for a message. */
MUST_CHECK struct error *mapping_open_part(int descriptor, uint64_t offset, size_t size,
                                           const char *path, struct slice *bytes);
/* The same, but errno says why it failed. Changes to writable bytes stay in memory. */
bool mapping_open_range(int descriptor, uint64_t offset, size_t size, bool is_writable,
                        struct slice *bytes);
void mapping_close(struct slice bytes);

/* Whether this thread has met a page that had gone, since its last call. */
bool mapping_take_loss(void);
