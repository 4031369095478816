#include "analyzers/catalog.h"

#include <stdlib.h>

#include "base/embedded.h"
#include "schema/sql_tokens.h"

extern const struct embedded_file schema_files[];
extern const struct embedded_file unsaved_files[];
extern const struct embedded_file view_files[];

static void add_statement(struct catalog *catalog, struct slice statement, enum catalog_home home)
{
    struct slice rest = statement;
    if (!sql_token_is(sql_take_token(&rest), "CREATE"))
        return;
    struct slice kind = sql_take_token(&rest);
    if (sql_token_is(kind, "TEMP"))
        kind = sql_take_token(&rest);
    bool is_view = sql_token_is(kind, "VIEW");
    if (!is_view && !sql_token_is(kind, "TABLE"))
        return;

    const char *name = arena_copy(&catalog->arena, sql_take_token(&rest));
    VECTOR_ADD(&catalog->arena, catalog->tables,
               (struct catalog_table){name, home, is_view, statement});
}

static void add_files(struct catalog *catalog, const struct embedded_file *file,
                      enum catalog_home home)
{
    for (; file->path; file++) {
        for (struct slice rest = slice_of(file->text); rest.size > 0;) {
            sql_skip_blanks(&rest);
            const char *start = rest.data;
            struct slice token;
            do
                token = sql_take_token(&rest);
            while (token.size > 0 && !slice_equals(token, ";"));
            add_statement(catalog, (struct slice){start, (size_t)(token.data - start)}, home);
        }
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct catalog_table *)a)->name, ((const struct catalog_table *)b)->name);
}

void catalog_open(struct catalog *catalog)
{
    *catalog = (struct catalog){0};
    add_files(catalog, schema_files, CATALOG_SAVED);
    add_files(catalog, unsaved_files, CATALOG_UNSAVED);
    add_files(catalog, view_files, CATALOG_DERIVED);
    if (catalog->tables.count > 0)
        qsort(catalog->tables.items, catalog->tables.count, sizeof(struct catalog_table),
              compare_names);
}

void catalog_release(struct catalog *catalog)
{
    arena_release(&catalog->arena);
}

const struct catalog_table *catalog_find(const struct catalog *catalog, struct slice name)
{
    VECTOR_FOR_EACH (table, catalog->tables) {
        if (sql_token_is(name, table->name))
            return table;
    }
    return NULL;
}

/* Joins the comment that `rest` starts with to those on the lines after it. */
static void add_comment(struct buffer *out, struct slice rest)
{
    for (const char *joint = "";; joint = " ") {
        struct slice line = slice_trim(slice_take_until(&rest, "\n"));
        if (!slice_take_prefix(&line, "--"))
            return;
        buffer_add(out, joint);
        buffer_add_slice(out, slice_trim(line));
    }
}

void catalog_describe_table(struct buffer *out, const struct catalog_table *table)
{
    struct slice rest = table->definition;
    slice_take_until(&rest, "\n");
    add_comment(out, rest);
}

/* A table's column starts its line, and a view's ends its line after AS. */
static bool defines_column(const struct catalog_table *table, struct slice code, const char *column)
{
    if (!table->is_view)
        return sql_token_is(sql_take_token(&code), column);

    struct slice before = slice_of("");
    struct slice last = before;
    for (struct slice token; (token = sql_take_token(&code)).size > 0;) {
        if (slice_equals(token, ","))
            continue;
        before = last;
        last = token;
    }
    return sql_token_is(before, "AS") && sql_token_is(last, column);
}

void catalog_describe_column(struct buffer *out, const struct catalog_table *table,
                             const char *column)
{
    struct slice found = slice_of("");
    for (struct slice rest = table->definition; rest.size > 0;) {
        struct slice from_line = rest;
        struct slice code;
        if (slice_split(slice_take_until(&rest, "\n"), "-- ", &code, NULL) &&
            defines_column(table, code, column))
            found = slice_from(from_line, code.size);
    }
    add_comment(out, found);
}
