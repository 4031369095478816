/* `globals`, a virtual table: a dump's variables are read when a query first scans them. */
#include <stdlib.h>

#include "base/memory.h"
#include "parsers/core/reopened.h"
#include "schema/served_table.h"

enum column {
    COLUMN_DUMP_ID,
    COLUMN_NAME,
    COLUMN_ADDRESS,
    COLUMN_SIZE,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_MODULE,
};

struct scan {
    sqlite3_vtab_cursor base;
    struct dump_range dumps;
    const struct global_list *list;
    size_t index;
};

/* A query about one dump must not need the files of the others. */
static int plan_scan(UNUSED sqlite3_vtab *base, sqlite3_index_info *plan)
{
    static const double cost_of_one_dump = 1e5;

    bool is_for_one = served_table_take_equality(plan, COLUMN_DUMP_ID);
    plan->estimatedCost = (is_for_one ? 1 : 2) * cost_of_one_dump;
    return SQLITE_OK;
}

static int open_scan(UNUSED sqlite3_vtab *base, sqlite3_vtab_cursor **cursor)
{
    struct scan *scan = memory_zeroed(1, sizeof(*scan));
    *cursor = &scan->base;
    return SQLITE_OK;
}

static int close_scan(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

/* Moves on to the next dump that has any globals. */
static int next_dump(struct scan *scan)
{
    struct reopened *reopened = served_table_context(&scan->base);
    struct error *error = NULL;
    scan->index = 0;
    do {
        scan->dumps.id =
            db_run(reopened->db,
                   "SELECT min(dump_id) FROM binary_files WHERE dump_id > ? AND dump_id <= ?",
                   VALUES(as_int(scan->dumps.id), as_int(scan->dumps.last_id)));
        if (scan->dumps.id)
            error = reopened_globals(reopened, scan->dumps.id, &scan->list);
    } while (scan->dumps.id && !error && scan->list->globals.count == 0);
    return served_table_conclude(&scan->base, error);
}

static int start_scan(sqlite3_vtab_cursor *cursor, UNUSED int plan, UNUSED const char *plan_text,
                      int count, sqlite3_value **arguments)
{
    struct scan *scan = (struct scan *)cursor;
    scan->dumps = dump_range_of(count > 0 ? arguments[0] : NULL);
    return next_dump(scan);
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    struct scan *scan = (struct scan *)cursor;
    return ++scan->index < scan->list->globals.count ? SQLITE_OK : next_dump(scan);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((struct scan *)cursor)->dumps.id == 0;
}

static void give_number(sqlite3_context *context, struct integer number)
{
    if (number.known)
        sqlite3_result_int64(context, number.value);
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const struct scan *scan = (struct scan *)cursor;
    const struct global *global = &scan->list->globals.items[scan->index];
    switch ((enum column)column) {
    case COLUMN_DUMP_ID:
        sqlite3_result_int64(context, scan->dumps.id);
        break;
    case COLUMN_NAME:
        sqlite3_result_text(context, global->name, -1, SQLITE_STATIC);
        break;
    case COLUMN_ADDRESS:
        give_number(context, global->address);
        break;
    case COLUMN_SIZE:
        give_number(context, global->size);
        break;
    case COLUMN_FILE:
        sqlite3_result_text(context, global->file, -1, SQLITE_STATIC);
        break;
    case COLUMN_LINE:
        give_number(context, (struct integer){global->line > 0, global->line});
        break;
    case COLUMN_MODULE:
        sqlite3_result_text(context, global->module, -1, SQLITE_STATIC);
        break;
    }
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    const struct scan *scan = (struct scan *)cursor;
    *id = (sqlite3_int64)((uint64_t)scan->dumps.id << 32 | scan->index);
    return SQLITE_OK;
}

void globals_table_register(struct reopened *reopened, void (*release)(void *reopened))
{
    static const sqlite3_module module = {
        .xConnect = served_table_connect,
        .xDisconnect = served_table_disconnect,
        .xBestIndex = plan_scan,
        .xOpen = open_scan,
        .xClose = close_scan,
        .xFilter = start_scan,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = give_column,
        .xRowid = give_row_id,
    };
    served_table_register(reopened->db, "globals", &module, reopened, release);
}
