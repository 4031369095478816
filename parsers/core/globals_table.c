/* `globals`, a virtual table: a dump's variables are read when a query first scans them. */
#include <stdlib.h>

#include "base/memory.h"
#include "parsers/core/reopened.h"
#include "schema/case.h"

enum column {
    COLUMN_DUMP_ID,
    COLUMN_NAME,
    COLUMN_ADDRESS,
    COLUMN_SIZE,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_MODULE,
};

struct table {
    sqlite3_vtab base;
    struct reopened *reopened;
};

struct scan {
    sqlite3_vtab_cursor base;
    int64_t dump_id; /* 0 at the end */
    int64_t last_dump_id;
    const struct global_list *list;
    size_t index;
};

static int connect_table(sqlite3 *handle, void *reopened, UNUSED int count,
                         UNUSED const char *const *arguments, sqlite3_vtab **base,
                         UNUSED char **message)
{
    struct table *table = memory_zeroed(1, sizeof(*table));
    table->reopened = reopened;
    *base = &table->base;
    return sqlite3_declare_vtab(handle, case_unsaved_table("globals"));
}

static int disconnect_table(sqlite3_vtab *base)
{
    free(base);
    return SQLITE_OK;
}

/* A query about one dump must not need the files of the others. */
static int plan_scan(UNUSED sqlite3_vtab *base, sqlite3_index_info *plan)
{
    static const double cost_of_one_dump = 1e5;

    plan->estimatedCost = 2 * cost_of_one_dump;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        if (constraint->usable && constraint->iColumn == COLUMN_DUMP_ID &&
            constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
            plan->aConstraintUsage[i].argvIndex = 1;
            plan->estimatedCost = cost_of_one_dump;
            break;
        }
    }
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
    struct table *table = (struct table *)scan->base.pVtab;
    struct error *error = NULL;
    scan->index = 0;
    do {
        scan->dump_id =
            db_run(table->reopened->db,
                   "SELECT min(dump_id) FROM binary_files WHERE dump_id > ? AND dump_id <= ?",
                   VALUES(as_int(scan->dump_id), as_int(scan->last_dump_id)));
        if (scan->dump_id)
            error = reopened_globals(table->reopened, scan->dump_id, &scan->list);
    } while (scan->dump_id && !error && scan->list->globals.count == 0);

    if (!error)
        return SQLITE_OK;
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s", error->message);
    error_free(error);
    return SQLITE_ERROR;
}

static int start_scan(sqlite3_vtab_cursor *cursor, UNUSED int plan, UNUSED const char *plan_text,
                      int count, sqlite3_value **arguments)
{
    struct scan *scan = (struct scan *)cursor;
    scan->last_dump_id = count > 0 ? sqlite3_value_int64(arguments[0]) : INT64_MAX;
    scan->dump_id = count > 0 && scan->last_dump_id > 0 ? scan->last_dump_id - 1 : 0;
    return next_dump(scan);
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    struct scan *scan = (struct scan *)cursor;
    return ++scan->index < scan->list->globals.count ? SQLITE_OK : next_dump(scan);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((struct scan *)cursor)->dump_id == 0;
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
        sqlite3_result_int64(context, scan->dump_id);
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
    *id = (sqlite3_int64)((uint64_t)scan->dump_id << 32 | scan->index);
    return SQLITE_OK;
}

void globals_table_register(struct reopened *reopened, void (*release)(void *reopened))
{
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xDisconnect = disconnect_table,
        .xBestIndex = plan_scan,
        .xOpen = open_scan,
        .xClose = close_scan,
        .xFilter = start_scan,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = give_column,
        .xRowid = give_row_id,
    };
    struct db *db = reopened->db;
    db_check(db, sqlite3_create_module_v2(db->handle, "globals", &module, reopened, release));
}
