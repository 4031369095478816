/* The SQL functions that every case has. docs/rules.md describes them. */
#pragma once

#include "base/buffer.h"
#include "schema/db.h"

/* The connection must stay at its address for as long as it is open. */
void functions_register(struct db *db);

/* A scalar function. Its user data is the `struct db`. */
struct sql_function {
    const char *name;
    int argument_count;
    void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
};

void functions_add(struct db *db, const struct sql_function *functions, size_t count);

/* Helpers for writing SQL functions. */
struct slice function_text(sqlite3_value *value);
bool function_has_null(int count, sqlite3_value **arguments);
void function_return_text(sqlite3_context *context, struct slice text);

/* Makes the function fail if there is an error, which is freed. Returns whether there was. */
bool function_failed(sqlite3_context *context, struct error *error);
