/* The SQL functions that read memory. Each takes an address, perhaps after a dump's id. */
#include "schema/image.h"

#include "base/cursor.h"
#include "schema/functions.h"

enum {
    MAX_STRING_SIZE = 64 * 1024
};

struct reader {
    struct db *db;
    const struct image_source *source;
    size_t size; /* of the number to read */
};

static struct error *find_only_image(struct db *db, int64_t *dump_id)
{
    CLEANUP(query_close)
    struct query files =
        query_open(db, "SELECT count(*), min(dump_id) FROM binary_files", NO_VALUES);
    if (!query_next(&files))
        return db_take_error(db);
    *dump_id = query_int(&files, 1);
    if (query_int(&files, 0) > 1)
        return error_new("the case has several cores: give a dump's id before the address");
    return *dump_id ? NULL : error_new("only a core or a program has memory to read");
}

/* False if the function has nothing more to do. */
static bool open_image(sqlite3_context *context, int count, sqlite3_value **arguments,
                       struct image *image, uint64_t *address)
{
    const struct reader *reader = sqlite3_user_data(context);
    if (function_has_null(count, arguments))
        return false;

    /* Registers are kept as text, such as '0x7f00'. */
    *address = (uint64_t)sqlite3_value_int64(arguments[count - 1]);
    if (sqlite3_value_type(arguments[count - 1]) == SQLITE_TEXT) {
        struct slice text = function_text(arguments[count - 1]);
        if (slice_starts_with(text, "0x") && !slice_take_hex(&text, address))
            return false;
    }

    int64_t dump_id = sqlite3_value_int64(arguments[0]);
    if (count == 1 && function_failed(context, find_only_image(reader->db, &dump_id)))
        return false;
    return !function_failed(context, reader->source->open(reader->source->context, dump_id, image));
}

static void sql_read_number(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct reader *reader = sqlite3_user_data(context);
    struct image image;
    uint64_t address;
    if (!open_image(context, count, arguments, &image, &address))
        return;

    struct cursor memory = {image.bytes_at(image.context, address), image.is_big_endian};
    uint64_t number = cursor_number(&memory, reader->size);
    if (!memory.has_failed)
        sqlite3_result_int64(context, (int64_t)number);
}

static void sql_read_string(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct image image;
    uint64_t address;
    if (!open_image(context, count, arguments, &image, &address))
        return;

    struct slice bytes = slice_first(image.bytes_at(image.context, address), MAX_STRING_SIZE);
    size_t size = strnlen(bytes.data, bytes.size);
    /* Text that runs into missing memory is unknown. */
    if (size < bytes.size || size == MAX_STRING_SIZE)
        function_return_text(context, slice_first(bytes, size));
}

static void sql_symbol_at(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct image image;
    uint64_t address;
    if (!open_image(context, count, arguments, &image, &address))
        return;

    CLEANUP(arena_release) struct arena arena = {0};
    const char *name = image.symbol_at(image.context, &arena, address);
    if (name)
        function_return_text(context, slice_of(name));
}

void image_register_functions(struct db *db, const struct image_source *source)
{
    static const struct {
        const char *name;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
        size_t size;
        const char *description;
    } functions[] = {
        {"read_u8", sql_read_number, 1, "A byte of a core's memory; NULL if the core lacks it"},
        {"read_u16", sql_read_number, 2, "The same for 2 bytes, in the process's byte order"},
        {"read_u32", sql_read_number, 4, "The same for 4 bytes"},
        {"read_u64", sql_read_number, 8, "The same for 8 bytes"},
        {"read_string", sql_read_string, 0, "The text there up to a NUL, at most 64 KiB"},
        {"symbol_at", sql_symbol_at, 0, "`name` or `name+0x10`"},
    };

    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct reader *reader = ARENA_NEW(&db->arena, struct reader);
        *reader = (struct reader){db, source, functions[i].size};
        functions_describe(db, (struct function_note){functions[i].name, "[dump_id,] address",
                                                      functions[i].description});
        for (int count = 1; count <= 2; count++) {
            db_check(db, sqlite3_create_function(db->handle, functions[i].name, count,
                                                 SQLITE_UTF8 | SQLITE_DETERMINISTIC, reader,
                                                 functions[i].call, NULL, NULL));
        }
    }
}
