/* A rule's test cannot quote a core, so it gives the rows that one would have. */
#pragma once

#include "schema/db.h"

/* Runs INSERT statements, and nothing else, to make one core in an empty case. */
MUST_CHECK struct error *given_rows_store(struct db *db, const char *inserts);
