/* Our tables and views, with the descriptions that the comments in their definitions give. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

enum catalog_home {
    CATALOG_SAVED,   /* in schema/ */
    CATALOG_UNSAVED, /* in schema/unsaved/ */
    CATALOG_DERIVED, /* in analyzers/views/ */
};

struct catalog_table {
    const char *name;
    enum catalog_home home;
    bool is_view;
    struct slice definition; /* without its semicolon */
};

struct catalog {
    struct arena arena;
    VECTOR(struct catalog_table) tables; /* by name */
};

void catalog_open(struct catalog *catalog);
void catalog_release(struct catalog *catalog);

/* Whatever the case of its letters. NULL if it is none of ours. */
const struct catalog_table *catalog_find(const struct catalog *catalog, struct slice name);

/* Each adds one line of prose, or nothing if there is no comment. */
void catalog_describe_table(struct buffer *out, const struct catalog_table *table);
void catalog_describe_column(struct buffer *out, const struct catalog_table *table,
                             const char *column);
