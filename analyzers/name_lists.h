/*
 * Lists of function names, which rules read through the tables `names` and `named_locations`.
 * docs/rules.md has the format of their files.
 */
#pragma once

#include "base/arena.h"
#include "schema/db.h"

struct listed_name {
    const char *list;
    const char *name;
};

typedef VECTOR(struct listed_name) name_lists;

/* An error starts with "path:line:column: ", and leaves the lists as they were. */
MUST_CHECK struct error *name_lists_parse(name_lists *lists, struct arena *arena, const char *path,
                                          struct slice text);

/* Fills the two tables from the built-in lists, and from `more` unless that is NULL. */
MUST_CHECK struct error *name_lists_store(struct db *db, const name_lists *more);
