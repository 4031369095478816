/*
 * Inserts rows into one table, many to a statement. For a narrow row, starting and ending a
 * statement costs more than the row does.
 */
#pragma once

#include "schema/db.h"

enum {
    BATCH_VALUES = 256
};

/* Set `db` and `insert`, and declare it with CLEANUP(batch_flush). */
struct batch {
    struct db *db;
    const char *insert; /* a string constant, such as "INSERT INTO waits" */
    size_t width;
    size_t count;
    struct value values[BATCH_VALUES];
};

/* The row's text must last until the batch is flushed. */
void batch_add(struct batch *batch, const struct value *row, size_t width);
void batch_flush(struct batch *batch);
