/* The SQL functions that every case has. Each is registered with its description. */
#pragma once

#include "base/buffer.h"
#include "schema/db.h"

/* The connection must stay at its address for as long as it is open. */
void functions_register(struct db *db);
void stack_functions_register(struct db *db);

/* A scalar function. Its user data is the `struct db`. */
struct sql_function {
    const char *name;
    int argument_count;
    void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
    const char *arguments; /* with the next, NULL for a further form of the function before */
    const char *description;
};

void functions_add(struct db *db, const struct sql_function *functions, size_t count);

/* For a function that is registered in another way. */
void functions_describe(struct db *db, struct function_note note);

/* Helpers for writing SQL functions. */
struct slice function_text(sqlite3_value *value);
bool function_has_null(int count, sqlite3_value **arguments);
void function_return_text(sqlite3_context *context, struct slice text);

/* Makes the function fail if there is an error, which is freed. Returns whether there was. */
bool function_failed(sqlite3_context *context, struct error *error);

/*
 * Searches the text for the pattern in one argument, which is compiled once for each statement.
 * `use` gets the regex if it has matched, or else NULL, and gives the function's result.
 */
struct regex;
void function_search(sqlite3_context *context, sqlite3_value **arguments, int pattern_index,
                     struct slice text,
                     void (*use)(sqlite3_context *context, const struct regex *match,
                                 const void *data),
                     const void *data);
void function_return_whether(sqlite3_context *context, const struct regex *match, const void *data);
