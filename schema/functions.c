#include "schema/functions.h"

#include "base/units.h"
#include "base/utf8.h"
#include "schema/regex.h"

enum {
    SHORT_NAME_CHARACTERS = 80,
    NAMES_IN_LIST = 3,
};

struct slice function_text(sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    return text ? (struct slice){text, (size_t)sqlite3_value_bytes(value)} : slice_of("");
}

bool function_has_null(int count, sqlite3_value **arguments)
{
    for (int i = 0; i < count; i++) {
        if (sqlite3_value_type(arguments[i]) == SQLITE_NULL)
            return true;
    }
    return false;
}

void function_return_text(sqlite3_context *context, struct slice text)
{
    sqlite3_result_text64(context, text.data, text.size, SQLITE_TRANSIENT, SQLITE_UTF8);
}

bool function_failed(sqlite3_context *context, struct error *error)
{
    if (!error)
        return false;
    sqlite3_result_error(context, error->message, -1);
    error_free(error);
    return true;
}

static void free_regex(void *regex)
{
    regex_free(regex);
}

/* `text REGEXP pattern` calls regexp(pattern, text). */
static void sql_regexp(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;

    struct regex *cached = sqlite3_get_auxdata(context, 0);
    struct regex *regex = cached;
    if (!cached && function_failed(context, regex_compile(function_text(arguments[0]), &regex)))
        return;

    bool found;
    if (!function_failed(context, regex_search(regex, function_text(arguments[1]), 0, &found)))
        sqlite3_result_int(context, found);

    /* Last, because SQLite may free it at once. */
    if (!cached)
        sqlite3_set_auxdata(context, 0, regex, free_regex);
}

static void return_quantity(sqlite3_context *context, sqlite3_value *amount,
                            void (*add)(struct buffer *, double))
{
    if (sqlite3_value_type(amount) == SQLITE_NULL)
        return;
    CLEANUP(buffer_release) struct buffer text = {0};
    add(&text, sqlite3_value_double(amount));
    function_return_text(context, buffer_slice(&text));
}

static void sql_format_duration(sqlite3_context *context, UNUSED int count,
                                sqlite3_value **arguments)
{
    return_quantity(context, arguments[0], units_add_duration);
}

static void sql_format_size(sqlite3_context *context, UNUSED int count, sqlite3_value **arguments)
{
    return_quantity(context, arguments[0], units_add_size);
}

static void sql_short_name(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;

    struct slice name = function_text(arguments[0]);
    struct slice start = utf8_first(name, SHORT_NAME_CHARACTERS);
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add_slice(&text, start);
    if (start.size < name.size)
        buffer_add(&text, "...");
    function_return_text(context, buffer_slice(&text));
}

static void sql_base_name(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;

    function_return_text(context, slice_base_name(function_text(arguments[0])));
}

static void sql_input_line(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;

    struct db *db = sqlite3_user_data(context);
    int64_t wanted = sqlite3_value_int64(arguments[1]);
    CLEANUP(query_close)
    struct query run =
        query_open(db,
                   "SELECT first_line, tagged, text FROM input_text"
                   " WHERE dump_id = ? AND first_line <= ? ORDER BY first_line DESC LIMIT 1",
                   VALUES(as_int(sqlite3_value_int64(arguments[0])), as_int(wanted)));
    if (!query_next(&run)) {
        function_failed(context, db_take_error(db));
        return;
    }

    struct slice text = query_slice(&run, 2);
    for (int64_t line = query_int(&run, 0); line < wanted && text.size > 0; line++)
        slice_take_until(&text, "\n");
    if (text.size == 0)
        return;

    struct slice line = slice_take_until(&text, "\n");
    if (query_int(&run, 1))
        slice_take_word(&line);
    function_return_text(context, line);
}

struct name_list {
    int64_t count;
    /* One more than is always shown: "and 1 other" would be no shorter than the name. */
    struct buffer names[NAMES_IN_LIST + 1];
};

static void sql_name_list_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct name_list *list = sqlite3_aggregate_context(context, sizeof(*list));
    if (!list) {
        sqlite3_result_error_nomem(context);
        return;
    }
    if (function_has_null(count, arguments))
        return;
    if (list->count < (int64_t)COUNT_OF(list->names))
        buffer_add_slice(&list->names[list->count], function_text(arguments[0]));
    list->count++;
}

static void sql_name_list_final(sqlite3_context *context)
{
    struct name_list *list = sqlite3_aggregate_context(context, 0);
    if (!list || list->count == 0)
        return;

    CLEANUP(buffer_release) struct buffer text = {0};
    int64_t shown = list->count <= (int64_t)COUNT_OF(list->names) ? list->count : NAMES_IN_LIST;
    for (int64_t i = 0; i < shown; i++) {
        if (i > 0)
            buffer_add(&text, i == list->count - 1 ? " and " : ", ");
        buffer_add_slice(&text, buffer_slice(&list->names[i]));
    }
    if (shown < list->count)
        buffer_add_format(&text, " and %lld others", (long long)(list->count - shown));
    function_return_text(context, buffer_slice(&text));

    for (size_t i = 0; i < COUNT_OF(list->names); i++)
        buffer_release(&list->names[i]);
}

static const int pure_function = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

void functions_add(struct db *db, const struct sql_function *functions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        db_check(db,
                 sqlite3_create_function(db->handle, functions[i].name, functions[i].argument_count,
                                         pure_function, db, functions[i].call, NULL, NULL));
    }
}

void functions_register(struct db *db)
{
    static const struct sql_function functions[] = {
        {"regexp", 2, sql_regexp},           {"format_duration", 1, sql_format_duration},
        {"format_size", 1, sql_format_size}, {"short_name", 1, sql_short_name},
        {"base_name", 1, sql_base_name},     {"input_line", 2, sql_input_line},
    };
    functions_add(db, functions, COUNT_OF(functions));
    db_check(db, sqlite3_create_function(db->handle, "name_list", 1, pure_function, NULL, NULL,
                                         sql_name_list_step, sql_name_list_final));
}
