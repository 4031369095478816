/*
 * What our virtual tables share. Their rows are not in the case, but are read from a dump's files
 * when a query scans them. `schema/unsaved/` has their definitions.
 */
#pragma once

#include "schema/db.h"

/* The module's xConnect and xDisconnect must be the two below. */
void served_table_register(struct db *db, const char *name, const sqlite3_module *module,
                           void *context, void (*release)(void *context));
int served_table_connect(sqlite3 *handle, void *data, int count, const char *const *arguments,
                         sqlite3_vtab **base, char **message);
int served_table_disconnect(sqlite3_vtab *base);

void *served_table_context(const sqlite3_vtab_cursor *cursor);

/* For xBestIndex: if the query gives the column a value, that is the next argument of xFilter. */
bool served_table_take_equality(sqlite3_index_info *plan, int column);

/* The status for a method to return. It takes the error, which may be NULL. */
int served_table_conclude(sqlite3_vtab_cursor *cursor, struct error *error);

/* A scan's way through the dumps: the next is the first after `id`, up to `last_id`. */
struct dump_range {
    int64_t id; /* 0 before the first, and at the end */
    int64_t last_id;
};

/* All dumps, if `only_id` is NULL. */
struct dump_range dump_range_of(sqlite3_value *only_id);
