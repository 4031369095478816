/*
 * A case is a SQLite database with the tables of this folder. It is open inside one transaction,
 * so a file changes only at case_save(), and then all at once.
 */
#pragma once

#include "schema/db.h"

enum {
    CASE_APPLICATION_ID = 0x54524941, /* "TRIA" */
    CASE_FORMAT_VERSION = 1,
    CASE_HEADER_SIZE = 100,
};

/* Whether a file that starts with these bytes is a case. */
bool case_has_header(struct slice head);

/*
 * Opens the case at `path` to add to it. If there is no such file, or `path` is NULL, an empty
 * case is made in memory. Close it with db_close(), whatever the outcome.
 */
MUST_CHECK struct error *case_open(struct db *db, const char *path);

/* `path` is the one that case_open() was given. */
MUST_CHECK struct error *case_save(struct db *db, const char *path);

/* Opens a saved case only to copy from it: from its file, or from bytes that outlive it. */
MUST_CHECK struct error *case_open_source(struct db *db, const char *path);
MUST_CHECK struct error *case_open_source_bytes(struct db *db, char *bytes, size_t size);
