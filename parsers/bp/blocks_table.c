/* `bp_blocks`, a virtual table: an output is read again when a query scans it, a part at a time. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "parsers/archive/revisit.h"
#include "parsers/bp/output.h"
#include "schema/served_table.h"

enum column {
    COLUMN_DUMP_ID,
    COLUMN_STEP,
    COLUMN_RANK,
    COLUMN_VARIABLE,
    COLUMN_FILE,
    COLUMN_OFFSET,
    COLUMN_SIZE,
    COLUMN_START,
    COLUMN_COUNT,
    COLUMN_MINIMUM,
    COLUMN_MAXIMUM,
};

struct served_case {
    struct db *db;
    struct revisit revisit;
};

struct scan {
    sqlite3_vtab_cursor base;
    struct bp_output output;
    int64_t open_dump_id;
    struct dump_range dumps;
    int64_t only_step; /* 0 for all */
    size_t step, part, block;
};

enum {
    HAS_DUMP_ID = 1 << COLUMN_DUMP_ID,
    HAS_STEP = 1 << COLUMN_STEP,
};

static int plan_scan(UNUSED sqlite3_vtab *base, sqlite3_index_info *plan)
{
    plan->estimatedCost = 1e8;
    if (served_table_take_equality(plan, COLUMN_DUMP_ID)) {
        plan->idxNum |= HAS_DUMP_ID;
        plan->estimatedCost /= 2;
    }
    if (served_table_take_equality(plan, COLUMN_STEP)) {
        plan->idxNum |= HAS_STEP;
        plan->estimatedCost /= 100;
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
    output_release(&((struct scan *)cursor)->output);
    free(cursor);
    return SQLITE_OK;
}

static struct error *reopen(struct scan *scan, const char *path, int64_t fingerprint)
{
    struct served_case *served = served_table_context(&scan->base);
    struct found_output found;
    TRY(revisit_output(&served->revisit, path, &found));
    TRY(output_inspect_in(&scan->output, found.tree, found.path, false));
    if ((int64_t)output_fingerprint(&scan->output) != fingerprint)
        return error_new("it has changed");
    scan->open_dump_id = scan->dumps.id;
    return NULL;
}

static struct error *open_next_output(struct scan *scan)
{
    const struct served_case *served = served_table_context(&scan->base);
    CLEANUP(query_close)
    struct query row = query_open(served->db,
                                  "SELECT dump_id, full_path, fingerprint FROM bp_outputs"
                                  " WHERE dump_id > ? AND dump_id <= ? ORDER BY dump_id LIMIT 1",
                                  VALUES(as_int(scan->dumps.id), as_int(scan->dumps.last_id)));
    scan->dumps.id = query_next(&row) ? query_int(&row, 0) : 0;
    scan->step = scan->only_step > 0 ? (size_t)scan->only_step - 1 : 0;
    scan->part = 0;
    if (!scan->dumps.id || scan->dumps.id == scan->open_dump_id)
        return NULL;

    output_release(&scan->output);
    scan->open_dump_id = 0;
    if (query_is_null(&row, 1))
        return error_new(
            "bp_blocks needs the original output, but it came from a pipe or has no files");
    const char *path = query_text(&row, 1);
    return error_within(reopen(scan, path, query_int(&row, 2)),
                        "bp_blocks needs the original output %s", path);
}

/* Moves on to the first part, from the current one, that has any blocks. */
static struct error *settle(struct scan *scan)
{
    struct bp_output *output = &scan->output;
    for (scan->block = 0; scan->dumps.id;) {
        if (scan->step >= output->steps.count ||
            (scan->only_step && scan->step + 1 != (size_t)scan->only_step)) {
            TRY(output_check_unchanged(output));
            TRY(open_next_output(scan));
            continue;
        }

        const struct bp_step *step = output->steps.items[scan->step];
        if (scan->part == step->parts.count) {
            scan->step++;
            scan->part = 0;
            continue;
        }
        part_read_blocks(output, step, step->parts.items[scan->part]);
        if (output->blocks.count > 0 && !step->parts.items[scan->part]->is_damaged)
            break;
        scan->part++;
    }
    return NULL;
}

static int start_scan(sqlite3_vtab_cursor *cursor, int plan, UNUSED const char *plan_text,
                      UNUSED int count, sqlite3_value **arguments)
{
    struct scan *scan = (struct scan *)cursor;
    scan->dumps = dump_range_of(plan & HAS_DUMP_ID ? *arguments++ : NULL);
    scan->only_step = plan & HAS_STEP ? sqlite3_value_int64(*arguments) : 0;
    struct error *error = open_next_output(scan);
    return served_table_conclude(cursor, error ? error : settle(scan));
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    struct scan *scan = (struct scan *)cursor;
    if (++scan->block < scan->output.blocks.count)
        return SQLITE_OK;
    scan->part++;
    return served_table_conclude(cursor, settle(scan));
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((struct scan *)cursor)->dumps.id == 0;
}

static void give_list(sqlite3_context *context, const struct bp_block *block, const char *list)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (!list || block->summary.value.size > 0)
        return;
    dimensions_add_list(&text, block->variable, &block->summary.dimensions, list);
    sqlite3_result_text(context, text.data, -1, SQLITE_TRANSIENT);
}

/* A scalar is its own minimum and maximum. */
static void give_extreme(sqlite3_context *context, const struct bp_output *output,
                         const struct bp_block *block, const char *bytes)
{
    const struct bp_type *type = block->variable->type;
    struct slice scalar = block->summary.value;
    if (type->class == BP_TEXT && scalar.data)
        sqlite3_result_text64(context, scalar.data, scalar.size, SQLITE_TRANSIENT, SQLITE_UTF8);
    if (scalar.size > 0)
        bytes = scalar.data;
    else if (block->size == 0)
        return;
    if (!bytes || !bp_type_is_ordered(type))
        return;

    struct value value =
        bp_key_as_value(type, bp_key_at(type, bytes, output->dialect.is_big_endian));
    if (value.type == SQLITE_INTEGER)
        sqlite3_result_int64(context, value.integer);
    else
        sqlite3_result_double(context, value.real);
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const struct scan *scan = (struct scan *)cursor;
    const struct bp_step *step = scan->output.steps.items[scan->step];
    const struct bp_part *part = step->parts.items[scan->part];
    const struct bp_block *block = &scan->output.blocks.items[scan->block];
    const struct bp_summary *summary = &block->summary;
    switch ((enum column)column) {
    case COLUMN_DUMP_ID:
        sqlite3_result_int64(context, scan->dumps.id);
        break;
    case COLUMN_STEP:
        sqlite3_result_int64(context, step->number);
        break;
    case COLUMN_RANK:
        if (part->has_rank)
            sqlite3_result_int64(context, part->rank);
        break;
    case COLUMN_VARIABLE:
        sqlite3_result_text(context, block->variable->name, -1, SQLITE_TRANSIENT);
        break;
    case COLUMN_FILE:
        sqlite3_result_text(context, block->size ? part->file->path : NULL, -1, SQLITE_TRANSIENT);
        break;
    case COLUMN_OFFSET:
        if (block->size > 0)
            sqlite3_result_int64(context, (int64_t)block->offset);
        break;
    case COLUMN_SIZE:
        sqlite3_result_int64(context, (int64_t)block->size);
        break;
    case COLUMN_START:
        if (bp_dimension(&summary->dimensions, summary->dimensions.shape, 0) > 0)
            give_list(context, block, summary->dimensions.start);
        break;
    case COLUMN_COUNT:
        give_list(context, block, summary->dimensions.counts);
        break;
    case COLUMN_MINIMUM:
        give_extreme(context, &scan->output, block, summary->minimum);
        break;
    case COLUMN_MAXIMUM:
        give_extreme(context, &scan->output, block, summary->maximum);
        break;
    }
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    const struct scan *scan = (struct scan *)cursor;
    uint64_t place = hash_number(hash_number((uint64_t)scan->dumps.id, scan->step), scan->part);
    *id = (sqlite3_int64)hash_number(place, scan->block);
    return SQLITE_OK;
}

static void release_served_case(void *context)
{
    struct served_case *served = context;
    revisit_release(&served->revisit);
    free(served);
}

void bp_serve(struct db *db, struct unpack_limits limits)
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
    struct served_case *served = memory_zeroed(1, sizeof(*served));
    *served = (struct served_case){db, {limits}};
    served_table_register(db, "bp_blocks", &module, served, release_served_case);
}
