/* Stores a parsed dump in a case. */
#pragma once

#include "schema/dump.h"

/*
 * Stores all of the dump or none of it, with its secrets masked. If the case already has this
 * dump, nothing is added.
 */
MUST_CHECK struct error *writer_add_dump(struct db *db, struct dump *dump);

/* The id of the process with this key. It is added if it is new. */
int64_t writer_add_process(struct db *db, int64_t key, struct integer pid, const char *started_at);

/* Returns its id. It is stored only once. */
int64_t writer_add_location(struct db *db, struct location *location);

/* Marks all the dumps of a case as those of one job. */
void writer_mark_job(struct db *db);
