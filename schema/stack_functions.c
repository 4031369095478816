/* The SQL functions that see a thread's whole stack at once. */
#include "schema/functions.h"

/* False if the function has failed. */
static bool add_stack(sqlite3_context *context, sqlite3_value *thread_id, struct buffer *text)
{
    struct db *db = sqlite3_user_data(context);
    CLEANUP(query_close)
    struct query frames = query_open(db,
                                     "SELECT coalesce(function, module, '?') FROM frames"
                                     " WHERE thread_id = ? AND NOT is_capture ORDER BY kind, depth",
                                     VALUES(as_int(sqlite3_value_int64(thread_id))));
    while (query_next(&frames)) {
        buffer_add(text, text->size > 0 ? "\n" : "");
        buffer_add_slice(text, query_slice(&frames, 0));
    }
    return !function_failed(context, db_take_error(db));
}

static void sql_stack_text(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (!function_has_null(count, arguments) && add_stack(context, arguments[0], &text) &&
        text.size > 0)
        function_return_text(context, buffer_slice(&text));
}

static void sql_stack_matches(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (function_has_null(count, arguments) || !add_stack(context, arguments[0], &text))
        return;

    /* On one line, so that `.*` goes from frame to frame. */
    CLEANUP(buffer_release) struct buffer line = {0};
    for (struct slice rest = buffer_slice(&text); rest.size > 0;) {
        buffer_add_slice(&line, slice_take_until(&rest, "\n"));
        buffer_add(&line, rest.size > 0 ? " < " : "");
    }
    function_search(context, arguments, 1, buffer_slice(&line), function_return_whether, NULL);
}

void stack_functions_register(struct db *db)
{
    static const struct sql_function functions[] = {
        {"stack_text", 1, sql_stack_text, "thread_id",
         "The functions of its stack, one to a line, innermost first; the Java stack comes before "
         "the native one"},
        {"stack_matches", 2, sql_stack_matches, "thread_id, pattern",
         "Whether the pattern matches in those functions, written as `inner < caller < outer`. So "
         "`read.*Pool` is a read somewhere under Pool, and `^` is the top"},
    };
    functions_add(db, functions, COUNT_OF(functions));
}
