/*
 * Rows are copied column by column, and the target's own foreign keys say which values to
 * renumber. A new table of facts needs only its name in the list below.
 */
#include "schema/merge.h"

#include <string.h>

#include "base/buffer.h"
#include "schema/writer.h"

/* A table comes after those that it refers to. Stacks and locations have hashes for ids. */
static const char *const fact_tables[] = {
    "dumps",          "damage",         "caveats",      "input_text",
    "locations",      "stacks",         "stack_frames", "threads",
    "locks",          "waits",          "held_locks",   "reported_deadlocks",
    "properties",     "limits",         "crashes",      "memory_areas",
    "native_memory",  "history",        "binary_files", "input_records",
    "modules",        "mappings",       "timers",       "bp_outputs",
    "bp_files",       "bp_steps",       "bp_variables", "bp_attributes",
    "bp_writers",     "bp_faults",      "loops",        "loop_instructions",
    "loop_exits",     "loop_words",     "log_patterns", "log_lines",
    "process_status", "kernel_threads", "descriptors",  "runs",
};

/* For each renumbered table, a map from the source's ids to the target's. */
struct merge {
    struct db *target;
    struct db *source;
    struct arena arena;
    struct map processes;
    struct map dumps;
    struct map threads;
    struct map locks;
};

struct column {
    struct map *ids; /* NULL if the value is copied as it is */
    bool is_own_id;
};

struct table_copy {
    VECTOR(struct column) columns;
    struct buffer select;
    struct buffer insert;
};

static void merge_release(struct merge *merge)
{
    arena_release(&merge->arena);
}

static void table_copy_release(struct table_copy *copy)
{
    buffer_release(&copy->select);
    buffer_release(&copy->insert);
}

static struct map *ids_of(struct merge *merge, struct slice table)
{
    if (slice_equals(table, "processes"))
        return &merge->processes;
    if (slice_equals(table, "dumps"))
        return &merge->dumps;
    if (slice_equals(table, "threads"))
        return &merge->threads;
    if (slice_equals(table, "locks"))
        return &merge->locks;
    return NULL;
}

static void remember_id(struct merge *merge, struct map *ids, int64_t old_id, int64_t new_id)
{
    int64_t *entry = ARENA_NEW(&merge->arena, int64_t);
    *entry = new_id;
    map_put(ids, &merge->arena, (uint64_t)old_id, entry);
}

static void copy_processes(struct merge *merge)
{
    CLEANUP(query_close)
    struct query rows =
        query_open(merge->source, "SELECT id, key, pid, started_at FROM processes", NO_VALUES);
    while (query_next(&rows)) {
        struct integer pid = {!query_is_null(&rows, 2), query_int(&rows, 2)};
        int64_t id =
            writer_add_process(merge->target, query_int(&rows, 1), pid, query_text(&rows, 3));
        remember_id(merge, &merge->processes, query_int(&rows, 0), id);
    }
}

/* The tables whose rows are known by a hash of their content, and so may be there already. */
static bool may_repeat(const char *table)
{
    return strcmp(table, "dumps") == 0 || strcmp(table, "locations") == 0 ||
           strcmp(table, "stacks") == 0 || strcmp(table, "stack_frames") == 0;
}

static void plan_copy(struct merge *merge, const char *table, struct table_copy *copy)
{
    CLEANUP(query_close)
    struct query columns =
        query_open(merge->target,
                   "SELECT name, \"table\" FROM pragma_table_info(?1)"
                   " LEFT JOIN pragma_foreign_key_list(?1) ON \"from\" = name ORDER BY cid",
                   VALUES(as_text(table)));

    buffer_add(&copy->select, "SELECT ");
    buffer_add_format(&copy->insert, "INSERT INTO %s VALUES (", table);
    for (const char *comma = ""; query_next(&columns); comma = ", ") {
        struct slice name = query_slice(&columns, 0);
        bool is_id = slice_equals(name, "id");
        struct map *ids = ids_of(merge, is_id ? slice_of(table) : query_slice(&columns, 1));
        VECTOR_ADD(&merge->arena, copy->columns, (struct column){ids, is_id && ids});
        buffer_add_format(&copy->select, "%s[%s]", comma, name.data);
        buffer_add_format(&copy->insert, "%s?", comma);
    }
    buffer_add_format(&copy->select, " FROM %s", table);
    buffer_add(&copy->insert, may_repeat(table) ? ") ON CONFLICT DO NOTHING" : ")");
}

/* False if the row belongs to something that was not copied, such as a dump already there. */
static bool bind_row(const struct table_copy *copy, const struct query *row, sqlite3_stmt *insert)
{
    for (int i = 0; i < (int)copy->columns.count; i++) {
        const struct column *column = &copy->columns.items[i];
        if (column->is_own_id || query_is_null(row, i)) {
            sqlite3_bind_null(insert, i + 1);
        } else if (column->ids) {
            const int64_t *id = map_get(column->ids, (uint64_t)query_int(row, i));
            if (!id)
                return false;
            sqlite3_bind_int64(insert, i + 1, *id);
        } else {
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row->statement, i));
        }
    }
    return true;
}

static void copy_table(struct merge *merge, const char *table)
{
    CLEANUP(table_copy_release) struct table_copy copy = {0};
    plan_copy(merge, table, &copy);

    struct db *target = merge->target;
    struct map *own_ids = ids_of(merge, slice_of(table));
    CLEANUP(query_close) struct query rows = query_prepare(merge->source, copy.select.data);
    CLEANUP(query_close) struct query insert = query_prepare(target, copy.insert.data);
    while (!target->error && query_next(&rows)) {
        if (!bind_row(&copy, &rows, insert.statement))
            continue;
        query_next(&insert);
        sqlite3_reset(insert.statement);
        if (own_ids && sqlite3_changes(target->handle) > 0) {
            int64_t id = sqlite3_last_insert_rowid(target->handle);
            remember_id(merge, own_ids, query_int(&rows, 0), id);
        }
    }
}

struct error *merge_case(struct db *target, struct db *source)
{
    CLEANUP(merge_release) struct merge merge = {.target = target, .source = source};

    db_begin(target);
    copy_processes(&merge);
    for (size_t i = 0; i < COUNT_OF(fact_tables); i++)
        copy_table(&merge, fact_tables[i]);
    return error_within(db_end(target, db_take_error(source)), "cannot read the case");
}
