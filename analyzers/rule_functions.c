#include "analyzers/rule_functions.h"

#include "analyzers/citation.h"
#include "schema/functions.h"

/* Empty, not NULL, where there is no line: NULL would swallow the citations joined to it. */
static void return_citation(sqlite3_context *context, int count, sqlite3_value **arguments,
                            bool is_offset)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (!function_has_null(2, arguments)) {
        citation_add(&text, (struct citation){
                                .dump_id = sqlite3_value_int64(arguments[0]),
                                .line = sqlite3_value_int64(arguments[1]),
                                .meaning = count > 2 ? function_text(arguments[2]) : slice_of(""),
                                .is_offset = is_offset,
                            });
    }
    function_return_text(context, buffer_slice(&text));
}

static void sql_cite(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    return_citation(context, count, arguments, false);
}

static void sql_cite_offset(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    return_citation(context, count, arguments, true);
}

/* Answers with a query whose one parameter is an id. */
static void look_up(sqlite3_context *context, const char *sql, sqlite3_value *id)
{
    if (sqlite3_value_type(id) == SQLITE_NULL)
        return;

    struct db *db = sqlite3_user_data(context);
    CLEANUP(query_close)
    struct query row = query_open(db, sql, VALUES(as_int(sqlite3_value_int64(id))));
    if (query_next(&row))
        sqlite3_result_value(context, sqlite3_column_value(row.statement, 0));
    else
        function_failed(context, db_take_error(db));
}

static void sql_thread_label(sqlite3_context *context, UNUSED int count, sqlite3_value **arguments)
{
    look_up(
        context,
        "SELECT CASE WHEN name IS NULL AND dump_id IN native_dumps"
        "              THEN format('thread %d', native_id)"
        "            WHEN coalesce(name, '') = ''"
        "              THEN iif(native_id, format('thread 0x%X', native_id), 'an unnamed thread')"
        "            WHEN (dump_id, name) IN shared_names AND coalesce(native_id, address)"
        "              THEN format('%s (0x%X)', short_name(name), coalesce(native_id, address))"
        "            ELSE short_name(name) END"
        " FROM threads WHERE id = ?",
        arguments[0]);
}

static void sql_lock_label(sqlite3_context *context, UNUSED int count, sqlite3_value **arguments)
{
    look_up(
        context,
        "SELECT CASE WHEN kind = 'system' THEN format('\"%s\"', short_name(name))"
        "            WHEN kind IN ('monitor', 'synchronizer')"
        "              THEN format('%s@0x%X', short_name(name), address)"
        "            WHEN name NOT NULL THEN short_name(name)"
        "            ELSE format('the %s at 0x%X', iif(kind = 'futex', 'lock', kind), address) END"
        " FROM locks WHERE id = ?",
        arguments[0]);
}

/* glibc's debug information calls malloc __GI___libc_malloc. */
static void sql_api_name(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;
    struct slice name = function_text(arguments[0]);
    slice_take_prefix(&name, "__GI_");
    slice_take_prefix(&name, "__libc_");
    function_return_text(context, name);
}

static struct query frames_from_outermost(struct db *db, sqlite3_value *stack_id)
{
    return query_open(db,
                      "SELECT coalesce(function, module || '+' || module_offset, ''), line"
                      " FROM stacks JOIN stack_frames ON stack_id = stacks.id"
                      " JOIN locations ON locations.id = location_id"
                      " WHERE stacks.id = ? AND depth >= capture_frames ORDER BY depth DESC",
                      VALUES(as_int(sqlite3_value_int64(stack_id))));
}

/* Frames that are in one function but at different lines are the last that the stacks share. */
static void sql_shared_frames(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;

    struct db *db = sqlite3_user_data(context);
    CLEANUP(query_close) struct query a = frames_from_outermost(db, arguments[0]);
    bool has_frame = query_next(&a);
    CLEANUP(query_close) struct query b = frames_from_outermost(db, arguments[1]);

    int64_t shared = 0;
    for (; has_frame && query_next(&b); has_frame = query_next(&a)) {
        if (!slice_equals(query_slice(&a, 0), query_text(&b, 0)))
            break;
        shared++;
        /* Compiled code may have no line where the interpreter has one. */
        if (!query_is_null(&a, 1) && !query_is_null(&b, 1) && query_int(&a, 1) != query_int(&b, 1))
            break;
    }
    if (!function_failed(context, db_take_error(db)))
        sqlite3_result_int64(context, shared);
}

void rule_functions_register(struct db *db)
{
    static const struct sql_function functions[] = {
        {"cite", 2, sql_cite},
        {"cite", 3, sql_cite},
        {"cite_offset", 3, sql_cite_offset},
        {"thread_label", 1, sql_thread_label},
        {"lock_label", 1, sql_lock_label},
        {"api_name", 1, sql_api_name},
        {"shared_frames", 2, sql_shared_frames},
    };
    functions_add(db, functions, COUNT_OF(functions));
}
