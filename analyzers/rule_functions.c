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
        "SELECT CASE WHEN name IS NULL AND is_native AND native_id"
        "              THEN format('thread %d', native_id)"
        "            WHEN name IS NULL AND is_native"
        "                 AND EXISTS (SELECT 1 FROM threads WHERE dump_id = own.dump_id"
        "                                                     AND id <> own.id)"
        "              THEN format('the thread at line %d', input_line)"
        "            WHEN coalesce(name, '') = ''"
        "              THEN iif(native_id, format('thread 0x%X', native_id), 'an unnamed thread')"
        "            WHEN (dump_id, name) IN shared_names AND coalesce(native_id, address)"
        "              THEN format(iif(is_native, '%s (%d)', '%s (0x%X)'), short_name(name),"
        "                          coalesce(native_id, address))"
        "            WHEN (dump_id, name) IN shared_names AND is_native"
        "              THEN format('%s (line %d)', short_name(name), input_line)"
        "            ELSE short_name(name) END"
        " FROM (SELECT *, dump_id IN native_stack_dumps AS is_native FROM threads WHERE id = ?)"
        "  AS own",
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
    if (slice_starts_with(name, "__pthread_"))
        slice_take_prefix(&name, "__");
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
        {"cite", 2, sql_cite, "dump_id, line [, meaning]",
         "A piece of evidence for a rule's `evidence` column; nothing if the line is NULL"},
        {"cite", 3, sql_cite},
        {"cite_offset", 3, sql_cite_offset, "dump_id, offset, meaning",
         "The same, at a byte offset"},
        {"thread_label", 1, sql_thread_label, "thread_id",
         "A name to put in a message, even for a thread that has none"},
        {"lock_label", 1, sql_lock_label, "lock_id", "The same for a lock"},
        {"api_name", 1, sql_api_name, "function", "`malloc` for `__GI___libc_malloc`"},
        {"shared_frames", 2, sql_shared_frames, "stack_id, stack_id",
         "How many outermost frames two stacks share"},
    };
    functions_add(db, functions, COUNT_OF(functions));
}
