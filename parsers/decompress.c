#include "parsers/decompress.h"

#include <archive.h>
#include <stdlib.h>

#include "base/library.h"
#include "base/memory.h"

enum {
    BLOCK_SIZE = 128 * 1024
};

static struct {
    __typeof__(archive_read_new) *archive_read_new;
    __typeof__(archive_read_append_filter) *archive_read_append_filter;
    __typeof__(archive_read_support_format_raw) *archive_read_support_format_raw;
    __typeof__(archive_read_support_format_empty) *archive_read_support_format_empty;
    __typeof__(archive_read_open) *archive_read_open;
    __typeof__(archive_read_next_header) *archive_read_next_header;
    __typeof__(archive_read_data) *archive_read_data;
    __typeof__(archive_read_free) *archive_read_free;
    __typeof__(archive_error_string) *archive_error_string;
} lib;

static const struct compression {
    const char *magic;
    int filter;
} compressions[] = {
    {"\x1f\x8b", ARCHIVE_FILTER_GZIP},
    {"\xfd\x37zXZ", ARCHIVE_FILTER_XZ},
    {"\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
    {"BZh", ARCHIVE_FILTER_BZIP2},
};

struct decompressor {
    struct source *packed;
    struct archive *archive;
    bool is_empty;
    char block[BLOCK_SIZE];
};

static struct error *load_libarchive(void)
{
    static const struct library_function functions[] = {
        LIBRARY_FUNCTION(lib, archive_read_new),
        LIBRARY_FUNCTION(lib, archive_read_append_filter),
        LIBRARY_FUNCTION(lib, archive_read_support_format_raw),
        LIBRARY_FUNCTION(lib, archive_read_support_format_empty),
        LIBRARY_FUNCTION(lib, archive_read_open),
        LIBRARY_FUNCTION(lib, archive_read_next_header),
        LIBRARY_FUNCTION(lib, archive_read_data),
        LIBRARY_FUNCTION(lib, archive_read_free),
        LIBRARY_FUNCTION(lib, archive_error_string),
    };
    return library_load("libarchive.so.13", functions, COUNT_OF(functions));
}

static const struct compression *find_compression(struct slice head)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        if (slice_starts_with(head, compressions[i].magic))
            return &compressions[i];
    }
    return NULL;
}

bool decompress_recognises(struct slice head)
{
    return find_compression(head) != NULL;
}

static la_ssize_t supply_block(UNUSED struct archive *archive, void *context, const void **block)
{
    struct decompressor *decompressor = context;
    size_t size;
    struct error *error = source_read(decompressor->packed, decompressor->block, BLOCK_SIZE, &size);
    *block = decompressor->block;
    la_ssize_t result = error ? -1 : (la_ssize_t)size;
    error_free(error);
    return result;
}

static struct error *failure(const struct decompressor *decompressor)
{
    const char *cause = lib.archive_error_string(decompressor->archive);
    return error_new("cannot decompress: %s", cause ? cause : "the data is cut short or damaged");
}

static struct error *read_unpacked(void *context, char *into, size_t room, size_t *size)
{
    struct decompressor *decompressor = context;
    la_ssize_t result =
        decompressor->is_empty ? 0 : lib.archive_read_data(decompressor->archive, into, room);
    if (result < 0)
        return failure(decompressor);
    *size = (size_t)result;
    return NULL;
}

static void close_decompressor(void *context)
{
    struct decompressor *decompressor = context;
    lib.archive_read_free(decompressor->archive);
    free(decompressor);
}

struct error *decompress_open(struct source *unpacked, struct source *packed)
{
    *unpacked = (struct source){.path = packed->path, .descriptor = -1};
    TRY(error_within(load_libarchive(), "is compressed, and libarchive is needed to read it"));

    struct decompressor *decompressor = memory_zeroed(1, sizeof(*decompressor));
    struct archive *archive = lib.archive_read_new();
    if (!archive)
        memory_exhausted();
    decompressor->packed = packed;
    decompressor->archive = archive;
    unpacked->filter = (struct source_filter){read_unpacked, close_decompressor, decompressor};

    struct archive_entry *entry;
    lib.archive_read_support_format_raw(archive);
    lib.archive_read_support_format_empty(archive);
    if (lib.archive_read_append_filter(archive, find_compression(source_head(packed))->filter) ||
        lib.archive_read_open(archive, decompressor, NULL, supply_block, NULL))
        return failure(decompressor);

    int status = lib.archive_read_next_header(archive, &entry);
    decompressor->is_empty = status == ARCHIVE_EOF;
    if (status != ARCHIVE_OK && !decompressor->is_empty)
        return failure(decompressor);
    return source_fill_head(unpacked);
}
