#include "schema/functions.h"

#include <ctype.h>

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

void function_search(sqlite3_context *context, sqlite3_value **arguments, int pattern_index,
                     struct slice text,
                     void (*use)(sqlite3_context *context, const struct regex *match,
                                 const void *data),
                     const void *data)
{
    struct regex *cached = sqlite3_get_auxdata(context, pattern_index);
    struct regex *regex = cached;
    if (!cached &&
        function_failed(context, regex_compile(function_text(arguments[pattern_index]), &regex)))
        return;

    bool found;
    if (!function_failed(context, regex_search(regex, text, 0, &found)))
        use(context, found ? regex : NULL, data);

    /* Last, because SQLite may free it at once. */
    if (!cached)
        sqlite3_set_auxdata(context, pattern_index, regex, free_regex);
}

void function_return_whether(sqlite3_context *context, const struct regex *match,
                             UNUSED const void *data)
{
    sqlite3_result_int(context, match != NULL);
}

/* `text REGEXP pattern` calls regexp(pattern, text). */
static void sql_regexp(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (!function_has_null(count, arguments))
        function_search(context, arguments, 0, function_text(arguments[1]), function_return_whether,
                        NULL);
}

struct capture {
    struct slice text;
    const char *group; /* a number or a name; NULL for the first, if there is one */
};

static void return_capture(sqlite3_context *context, const struct regex *match, const void *data)
{
    const struct capture *capture = data;
    struct slice part;
    if (match &&
        !function_failed(context, regex_last_group(match, capture->group, capture->text, &part)) &&
        part.data)
        function_return_text(context, part);
}

static void sql_regexp_capture(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;
    struct capture capture = {function_text(arguments[0]),
                              count > 2 ? function_text(arguments[2]).data : NULL};
    function_search(context, arguments, 1, capture.text, return_capture, &capture);
}

static void sql_format_address(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add_format(&text, "0x%llX", (unsigned long long)sqlite3_value_int64(arguments[0]));
    function_return_text(context, buffer_slice(&text));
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

static void sql_shell_path(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (function_has_null(count, arguments))
        return;

    struct slice path = function_text(arguments[0]);
    bool is_plain = path.size > 0;
    for (size_t i = 0; i < path.size; i++)
        is_plain &= isalnum((unsigned char)path.data[i]) || strchr("+,-./:@_", path.data[i]);

    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add(&text, slice_starts_with(path, "-") ? "./" : "");
    buffer_add(&text, is_plain ? "" : "'");
    for (size_t i = 0; i < path.size; i++) {
        if (path.data[i] == '\'')
            buffer_add(&text, "'\\'");
        buffer_add_char(&text, path.data[i]);
    }
    buffer_add(&text, is_plain ? "" : "'");
    function_return_text(context, buffer_slice(&text));
}

static void return_line(sqlite3_context *context, int count, sqlite3_value **arguments,
                        bool keeps_tag)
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
    if (query_int(&run, 1) && !keeps_tag)
        slice_take_word(&line);
    function_return_text(context, line);
}

static void sql_input_line(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    return_line(context, count, arguments, false);
}

static void sql_whole_line(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    return_line(context, count, arguments, true);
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

void functions_describe(struct db *db, struct function_note note)
{
    VECTOR_FOR_EACH (known, db->functions) {
        if (strcmp(known->name, note.name) == 0)
            return;
    }
    VECTOR_ADD(&db->arena, db->functions, note);
}

void functions_add(struct db *db, const struct sql_function *functions, size_t count)
{
    for (const struct sql_function *function = functions; function < functions + count;
         function++) {
        db_check(db, sqlite3_create_function(db->handle, function->name, function->argument_count,
                                             pure_function, db, function->call, NULL, NULL));
        functions_describe(
            db, (struct function_note){function->name, function->arguments, function->description});
    }
}

void functions_register(struct db *db)
{
    static const struct sql_function functions[] = {
        {"regexp", 2, sql_regexp, "pattern, text",
         "Whether the PCRE2 pattern matches anywhere in the text. It is mostly written as `text "
         "REGEXP pattern`"},
        {"regexp_capture", 2, sql_regexp_capture, "text, pattern [, group]",
         "What a group matched, by its number or name; by default the first, or with none the "
         "whole match. NULL if there is no match"},
        {"regexp_capture", 3, sql_regexp_capture},
        {"format_duration", 1, sql_format_duration, "seconds", "Such as `1 h 47 min`"},
        {"format_size", 1, sql_format_size, "bytes", "Such as `250 MiB`"},
        {"format_address", 1, sql_format_address, "address", "Such as `0x7F3A10`"},
        {"short_name", 1, sql_short_name, "text", "The first 80 characters"},
        {"base_name", 1, sql_base_name, "path", "The last part of a Unix or Windows path"},
        {"shell_path", 1, sql_shell_path, "path", "The path as one word for a shell"},
        {"input_line", 2, sql_input_line, "dump_id, line", "The text of that line, less its tag"},
        {"whole_line", 2, sql_whole_line, "dump_id, line",
         "The same with its tag. NULL for a line that the case does not keep"},
    };
    functions_add(db, functions, COUNT_OF(functions));
    db_check(db, sqlite3_create_function(db->handle, "name_list", 1, pure_function, NULL, NULL,
                                         sql_name_list_step, sql_name_list_final));
    functions_describe(db, (struct function_note){"name_list", "text",
                                                  "An aggregate, such as `a, b, c and 4 others`"});
}
