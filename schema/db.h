/*
 * A SQLite connection that remembers its first error. After an error every call does nothing and
 * every query is empty, so a caller makes a series of calls and checks once, with db_take_error().
 */
#pragma once

#include <sqlite3.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/map.h"

/* One of our SQL functions, for help and completion. */
struct function_note {
    const char *name;
    const char *arguments;
    const char *description;
};

struct db {
    sqlite3 *handle;
    struct error *error;
    struct arena arena;
    struct map statements; /* prepared statements, by the address of their SQL */
    struct map generated_sql;
    VECTOR(struct function_note) functions;
};

/* Numbers that may be unknown. Zeroed, they are unknown, and are stored as NULL. */
struct integer {
    bool known;
    int64_t value;
};

struct real {
    bool known;
    double value;
};

static inline struct integer known_integer(int64_t value)
{
    return (struct integer){true, value};
}

static inline struct real known_real(double value)
{
    return (struct real){true, value};
}

/* A parameter of a statement. Text is not copied: it must outlive the statement's run. */
struct value {
    int type; /* SQLITE_NULL, SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_TEXT */
    union {
        int64_t integer;
        double real;
        struct slice text;
    };
};

struct value as_int(int64_t number);
struct value as_integer(struct integer number);
struct value as_real(struct real number);
struct value as_slice(struct slice text);
/* NULL gives NULL. */
struct value as_text(const char *text);
/* For ids and line numbers, which count from 1: 0 gives NULL. */
struct value as_ordinal(int64_t number);

/* `path` is a file's name and nothing else, or NULL for a database in memory. */
MUST_CHECK struct error *db_open(struct db *db, const char *path, int flags);
void db_close(struct db *db);

/* Hands over the first error, if any, and makes the connection usable again. */
MUST_CHECK struct error *db_take_error(struct db *db);

/* Records the connection's error if `status` is one. Returns whether all is well. */
bool db_check(struct db *db, int status);

void db_execute(struct db *db, const char *script);
void db_execute_files(struct db *db, const struct embedded_file *files);

/* Work between these is kept only if `error` is NULL. They nest. db_end() returns the outcome. */
void db_begin(struct db *db);
MUST_CHECK struct error *db_end(struct db *db, struct error *error);
/* In the place of db_end(), after a trial: it keeps neither the work nor any error. */
void db_undo(struct db *db);

/* A statement that is being stepped through. Declare it with CLEANUP(query_close). */
struct query {
    struct db *db;
    sqlite3_stmt *statement;
    bool is_cached;
};

/* `sql` must be a string constant: its statement is cached by its address. */
struct query query_open(struct db *db, const char *sql, const struct value *values, size_t count);

/* For SQL that is not constant. */
struct query query_prepare(struct db *db, const char *sql);

void query_close(struct query *query);
bool query_next(struct query *query);

bool query_is_null(const struct query *query, int column);
int64_t query_int(const struct query *query, int column);
/* NULL for NULL; valid until the next row. */
const char *query_text(const struct query *query, int column);
/* Empty for NULL. */
struct slice query_slice(const struct query *query, int column);

/* Runs a statement. Returns the first column of its first row, or 0 if it has no rows. */
int64_t db_run(struct db *db, const char *sql, const struct value *values, size_t count);

/* Runs an INSERT. Returns the new row's id, or 0 if no row was added. */
int64_t db_insert(struct db *db, const char *sql, const struct value *values, size_t count);

/* Gives the `values, count` arguments of the functions above. */
#define VALUES(...)                                                                                \
    (const struct value[]){__VA_ARGS__}, COUNT_OF(((const struct value[]){__VA_ARGS__}))
#define NO_VALUES NULL, 0

/* A subquery that lists tables and views. pragma_table_list would compile each view. */
#define DB_TABLE_LIST                                                                              \
    "(SELECT name, is_temporary FROM (SELECT name, type, 0 AS is_temporary FROM sqlite_schema"     \
    "   UNION ALL SELECT name, type, 1 FROM sqlite_temp_schema)"                                   \
    " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*')"
