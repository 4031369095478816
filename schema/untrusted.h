/* SQL that we did not write. None of it can reach a file, or change one of our tables. */
#pragma once

#include "schema/db.h"

/* Zeroed, it allows a query and no more. */
struct sql_rights {
    bool may_inspect; /* through the pragmas that only describe */
    /* If not NULL, the tables and views for which this is true may be made, changed and dropped. */
    bool (*may_change)(const void *context, const char *table);
    const void *context;
    /* If not NULL, it is asked about each table and view that is read. An error refuses it. */
    struct error *(*check_read)(const void *context, const char *table);
};

/*
 * `sql` must be one statement. On failure, `fault` is the place in it that is wrong, and the
 * message proposes the right spelling where it can.
 */
MUST_CHECK struct error *query_prepare_untrusted(struct db *db, const char *sql,
                                                 struct sql_rights rights, struct query *query,
                                                 const char **fault);

/* sql_errors.c: the same for any of SQLite's errors about `sql`. `fault` may come in as NULL. */
MUST_CHECK struct error *sql_explain_error(struct db *db, struct error *error, const char *sql,
                                           const char **fault);
