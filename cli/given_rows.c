#include "cli/given_rows.h"

extern const struct embedded_file given_files[];

static int allow_only_inserts(UNUSED void *context, int action, const char *table,
                              UNUSED const char *column, const char *database,
                              UNUSED const char *view)
{
    if (action == SQLITE_INSERT)
        return strcmp(database, "temp") == 0 && strncmp(table, "sqlite_", strlen("sqlite_")) != 0
                   ? SQLITE_OK
                   : SQLITE_DENY;
    bool is_harmless = action == SQLITE_SELECT || action == SQLITE_READ ||
                       action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE;
    return is_harmless ? SQLITE_OK : SQLITE_DENY;
}

struct error *given_rows_store(struct db *db, const char *inserts)
{
    db_execute(db, given_files[0].text);
    sqlite3_set_authorizer(db->handle, allow_only_inserts, NULL);
    db_execute(db, inserts);
    sqlite3_set_authorizer(db->handle, NULL, NULL);
    db_execute_files(db, given_files + 1);
    return error_within(db_take_error(db), "the test's rows");
}
