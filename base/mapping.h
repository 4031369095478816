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
void mapping_close(struct slice bytes);

/* Whether any page has gone since the last call. */
bool mapping_take_loss(void);
