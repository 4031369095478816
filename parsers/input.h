/* Recognises what an input is, by its content, and adds it to a case. */
#pragma once

#include "parsers/core/core.h"

/* `path` is a file, or "-". An error names it, and is ERROR_UNRECOGNISED if it is no evidence. */
MUST_CHECK struct error *input_read(struct db *db, const char *path,
                                    const struct core_options *options);

/* The same for text that is already in memory. */
MUST_CHECK struct error *input_read_bytes(struct db *db, const char *name, struct slice bytes);

/* Whether a file holds a dump or a case, or is of a kind that could, such as an archive. */
bool input_may_be_evidence(const char *path);
