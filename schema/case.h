/* A case is a SQLite database with the tables of this folder. All work on one is done in memory. */
#pragma once

#include "schema/db.h"

enum {
    CASE_APPLICATION_ID = 0x54524941, /* "TRIA" */
    CASE_HEADER_SIZE = 100,
};

/* Whether a file that starts with these bytes is a case. */
bool case_has_header(struct slice head);
/* Whether its user has put it in WAL mode. */
bool case_has_log(struct slice head);
bool case_is_at(const char *path);

/* Each of these opens `db`. Close it with db_close(), whatever the outcome. */

/* An empty case. */
MUST_CHECK struct error *case_create(struct db *db);

/*
 * A saved case, checked, in the latest format, and only to be read: from its file, which is not
 * changed, or from bytes that outlive it.
 */
MUST_CHECK struct error *case_open_source(struct db *db, const char *path);
MUST_CHECK struct error *case_open_source_bytes(struct db *db, char *bytes, size_t size);

/* A copy of a saved case to work on, with any tables that its user has added. */
MUST_CHECK struct error *case_load(struct db *db, const char *path);

/* The CREATE statement of a table in the folder `unsaved`. */
const char *case_unsaved_table(const char *name);

/* Records that the dumps after this one came from a saved case. */
void case_note_origin(struct db *db, int64_t last_earlier_id, const char *path);
