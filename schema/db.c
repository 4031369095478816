#include "schema/db.h"

#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

enum {
    BUSY_TIMEOUT_MS = 60 * 1000
};

static const struct value null_value = {.type = SQLITE_NULL};

struct value as_int(int64_t number)
{
    return (struct value){.type = SQLITE_INTEGER, .integer = number};
}

struct value as_integer(struct integer number)
{
    return number.known ? as_int(number.value) : null_value;
}

struct value as_real(struct real number)
{
    return number.known ? (struct value){.type = SQLITE_FLOAT, .real = number.value} : null_value;
}

struct value as_slice(struct slice text)
{
    return (struct value){.type = SQLITE_TEXT, .text = text};
}

struct value as_text(const char *text)
{
    return text ? as_slice(slice_of(text)) : null_value;
}

struct value as_ordinal(int64_t number)
{
    return number ? as_int(number) : null_value;
}

struct error *db_open(struct db *db, const char *path, int flags)
{
    /* "./" keeps SQLite from taking a file's name for a URI or for ":memory:". */
    CLEANUP(buffer_release) struct buffer name = {0};
    if (path)
        buffer_add_format(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    else
        buffer_add(&name, ":memory:");

    *db = (struct db){0};
    int status = sqlite3_open_v2(name.data, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (!db_check(db, status))
        return db_take_error(db);

    /* A database file may come from anyone. */
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_limit(db->handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    return NULL;
}

void db_close(struct db *db)
{
    if (db->handle) {
        for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(db->handle, NULL));)
            sqlite3_finalize(statement);
        sqlite3_close(db->handle);
    }
    error_free(db->error);
    arena_release(&db->arena);
    *db = (struct db){0};
}

struct error *db_take_error(struct db *db)
{
    struct error *error = db->error;
    db->error = NULL;
    return error;
}

bool db_check(struct db *db, int status)
{
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE && !db->error)
        db->error = error_new("%s", sqlite3_errmsg(db->handle));
    return !db->error;
}

void db_execute(struct db *db, const char *script)
{
    if (!db->error)
        db_check(db, sqlite3_exec(db->handle, script, NULL, NULL, NULL));
}

void db_execute_files(struct db *db, const struct embedded_file *files)
{
    for (; files->path; files++)
        db_execute(db, files->text);
}

void db_begin(struct db *db)
{
    db_execute(db, "SAVEPOINT work");
}

void db_undo(struct db *db)
{
    error_free(db_take_error(db));
    /* This fails only if SQLite has already rolled back by itself. */
    sqlite3_exec(db->handle, "ROLLBACK TO work; RELEASE work", NULL, NULL, NULL);
}

struct error *db_end(struct db *db, struct error *error)
{
    if (!error) {
        db_execute(db, "RELEASE work");
        error = db_take_error(db);
    }
    if (error)
        db_undo(db);
    return error;
}

static int bind(sqlite3_stmt *statement, int index, const struct value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, index, value->text.data, value->text.size,
                                   SQLITE_STATIC, SQLITE_UTF8);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

struct query query_prepare(struct db *db, const char *sql)
{
    struct query query = {.db = db};
    if (!db->error)
        db_check(db, sqlite3_prepare_v2(db->handle, sql, -1, &query.statement, NULL));
    return query;
}

struct query query_open(struct db *db, const char *sql, const struct value *values, size_t count)
{
    sqlite3_stmt *cached = map_get(&db->statements, (uintptr_t)sql);
    struct query query = {.db = db, .statement = cached, .is_cached = true};

    /* The cached statement is busy when a function that runs it calls itself. */
    if (!cached || sqlite3_stmt_busy(cached))
        query = query_prepare(db, sql);
    if (!cached && query.statement) {
        map_put(&db->statements, &db->arena, (uintptr_t)sql, query.statement);
        query.is_cached = true;
    }

    for (size_t i = 0; i < count && !db->error; i++)
        db_check(db, bind(query.statement, (int)i + 1, &values[i]));
    return query;
}

void query_close(struct query *query)
{
    if (query->is_cached)
        sqlite3_reset(query->statement);
    else
        sqlite3_finalize(query->statement);
    query->statement = NULL;
}

bool query_next(struct query *query)
{
    if (query->db->error)
        return false;
    int status = sqlite3_step(query->statement);
    return db_check(query->db, status) && status == SQLITE_ROW;
}

bool query_is_null(const struct query *query, int column)
{
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

int64_t query_int(const struct query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

const char *query_text(const struct query *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    if (!text && sqlite3_errcode(query->db->handle) == SQLITE_NOMEM)
        memory_exhausted();
    return text;
}

struct slice query_slice(const struct query *query, int column)
{
    const char *text = query_text(query, column);
    if (!text)
        return slice_of("");
    return (struct slice){text, (size_t)sqlite3_column_bytes(query->statement, column)};
}

int64_t db_run(struct db *db, const char *sql, const struct value *values, size_t count)
{
    CLEANUP(query_close) struct query query = query_open(db, sql, values, count);
    return query_next(&query) ? query_int(&query, 0) : 0;
}

int64_t db_insert(struct db *db, const char *sql, const struct value *values, size_t count)
{
    db_run(db, sql, values, count);
    if (db->error || sqlite3_changes(db->handle) == 0)
        return 0;
    return sqlite3_last_insert_rowid(db->handle);
}
