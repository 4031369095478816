#include "schema/untrusted.h"

#include "schema/sql_tokens.h"

struct guard {
    struct sql_rights rights;
    struct error *refusal;
    bool has_allowed_change;
};

static int refuse(struct guard *guard, struct error *why)
{
    error_free(guard->refusal);
    guard->refusal = why;
    return SQLITE_DENY;
}

static struct error *explain_rights(struct sql_rights rights)
{
    if (rights.may_change)
        return error_new("expected a query, or CREATE, INSERT, UPDATE, DELETE or DROP on a table "
                         "or view of your own");
    return error_new("expected a query that only reads, such as SELECT");
}

static bool only_describes(struct slice pragma)
{
    static const char *const names[] = {
        "table_info", "table_xinfo",      "table_list",    "index_list",
        "index_info", "foreign_key_list", "function_list",
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (sql_token_is(pragma, names[i]))
            return true;
    }
    return false;
}

static int judge_pragma(struct guard *guard, const char *name)
{
    if (guard->rights.may_inspect && only_describes(slice_of(name)))
        return SQLITE_OK;
    return refuse(guard, explain_rights(guard->rights));
}

static int judge_change(struct guard *guard, const char *table)
{
    if (!guard->rights.may_change)
        return refuse(guard, explain_rights(guard->rights));
    if (!guard->rights.may_change(guard->rights.context, table))
        return refuse(guard, error_new("'%s' is part of the case, and can only be read", table));
    guard->has_allowed_change = true;
    return SQLITE_OK;
}

static int judge_read(struct guard *guard, const char *table)
{
    if (!table || !guard->rights.check_read)
        return SQLITE_OK;
    struct error *why = guard->rights.check_read(guard->rights.context, table);
    return why ? refuse(guard, why) : SQLITE_OK;
}

static bool has_prefix(const char *name, const char *prefix)
{
    return sqlite3_strnicmp(name, prefix, (int)strlen(prefix)) == 0;
}

static int judge(void *context, int action, const char *first, const char *second,
                 UNUSED const char *database, const char *view)
{
    struct guard *guard = context;
    switch (action) {
    case SQLITE_SELECT:
        return judge_read(guard, view);
    case SQLITE_RECURSIVE:
    case SQLITE_REINDEX:
        return SQLITE_OK;
    case SQLITE_READ:
        return has_prefix(first, "pragma_") ? judge_pragma(guard, first + strlen("pragma_"))
                                            : judge_read(guard, first);
    case SQLITE_PRAGMA:
        return judge_pragma(guard, first);
    case SQLITE_FUNCTION:
        if (sqlite3_stricmp(second, "load_extension") == 0 ||
            sqlite3_stricmp(second, "fts3_tokenizer") == 0)
            return refuse(guard, error_new("%s() is not allowed", second));
        return SQLITE_OK;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        /* SQLite asks this on its own behalf, and lets no statement do it. */
        return has_prefix(first, "sqlite_") ? SQLITE_OK : judge_change(guard, first);
    case SQLITE_CREATE_TABLE:
    case SQLITE_CREATE_TEMP_TABLE:
    case SQLITE_CREATE_VIEW:
    case SQLITE_CREATE_TEMP_VIEW:
    case SQLITE_DROP_TABLE:
    case SQLITE_DROP_TEMP_TABLE:
    case SQLITE_DROP_VIEW:
    case SQLITE_DROP_TEMP_VIEW:
        return judge_change(guard, first);
    case SQLITE_CREATE_INDEX:
    case SQLITE_CREATE_TEMP_INDEX:
    case SQLITE_DROP_INDEX:
    case SQLITE_DROP_TEMP_INDEX:
        return judge_change(guard, second);
    default:
        return refuse(guard, explain_rights(guard->rights));
    }
}

/* Skips blanks, semicolons and comments. */
static const char *next_statement(const char *sql)
{
    struct slice rest = slice_of(sql);
    do
        sql_skip_blanks(&rest);
    while (slice_take_prefix(&rest, ";"));
    return rest.data;
}

struct error *query_prepare_untrusted(struct db *db, const char *sql, struct sql_rights rights,
                                      struct query *query, const char **fault)
{
    *query = (struct query){.db = db};
    *fault = sql = next_statement(sql);

    struct guard guard = {rights};
    const char *rest;
    sqlite3_set_authorizer(db->handle, judge, &guard);
    int status = sqlite3_prepare_v2(db->handle, sql, -1, &query->statement, &rest);
    int offset = sqlite3_error_offset(db->handle);
    struct error *error = status == SQLITE_OK ? NULL : error_new("%s", sqlite3_errmsg(db->handle));
    sqlite3_set_authorizer(db->handle, NULL, NULL);

    if (guard.refusal) {
        error_free(error);
        return guard.refusal;
    }
    if (error) {
        *fault = offset >= 0 && (size_t)offset <= strlen(sql) ? sql + offset : NULL;
        return sql_explain_error(db, error, sql, fault);
    }
    if (!query->statement)
        return error_new("expected a query, found none");
    /* VACUUM asks for no leave. */
    if (!sqlite3_stmt_readonly(query->statement) && !guard.has_allowed_change)
        return explain_rights(rights);
    *fault = next_statement(rest);
    if (**fault)
        return error_new("expected one query, found a second statement");
    *fault = sql;
    return NULL;
}
