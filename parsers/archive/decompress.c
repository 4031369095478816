#include "parsers/archive/decompress.h"

#include <stdlib.h>

#include "base/memory.h"
#include "parsers/archive/gzip.h"
#include "parsers/archive/libarchive.h"

static const struct compression {
    const char *name;
    const char *magic;
    int filter;
} compressions[] = {
    {"gzip", GZIP_MAGIC, ARCHIVE_FILTER_GZIP},
    {"xz", "\xfd\x37zXZ", ARCHIVE_FILTER_XZ},
    {"zstd", "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
    {"zstd", "\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD}, /* pzstd starts with a frame to skip */
    {"bzip2", "BZh", ARCHIVE_FILTER_BZIP2},
    {"lz4", "\x04\x22\x4d\x18", ARCHIVE_FILTER_LZ4},
};

struct decompressor {
    struct allowance *allowance;
    struct gzip_reader *gzip; /* or else: */
    struct packed_reader reader;
    bool is_empty;
};

static const struct compression *find_compression(struct slice head)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        if (slice_starts_with(head, compressions[i].magic))
            return &compressions[i];
    }
    return NULL;
}

const char *decompress_recognise(struct slice head)
{
    const struct compression *compression = find_compression(head);
    return compression ? compression->name : NULL;
}

static struct error *read_filtered(struct decompressor *decompressor, char *into, size_t room,
                                   size_t *size)
{
    struct packed_reader *reader = &decompressor->reader;
    la_ssize_t result =
        decompressor->is_empty ? 0 : libarchive.archive_read_data(reader->archive, into, room);
    if (result < 0)
        return packed_reader_failure(reader, "decompress");
    *size = (size_t)result;
    return NULL;
}

static struct error *read_unpacked(void *context, char *into, size_t room, size_t *size)
{
    struct decompressor *decompressor = context;
    TRY(decompressor->gzip ? gzip_read(decompressor->gzip, into, room, size)
                           : read_filtered(decompressor, into, room, size));
    return allowance_take_bytes(decompressor->allowance, (struct slice){into, *size});
}

static void close_decompressor(void *context)
{
    struct decompressor *decompressor = context;
    gzip_close(decompressor->gzip);
    packed_reader_close(&decompressor->reader);
    free(decompressor);
}

/* Naming the filter keeps libarchive from opening further layers, which would go uncounted. */
static struct error *start_filter(struct decompressor *decompressor, struct source *packed,
                                  int filter)
{
    struct packed_reader *reader = &decompressor->reader;
    TRY(packed_reader_open(reader, packed));
    libarchive.archive_read_support_format_raw(reader->archive);
    libarchive.archive_read_support_format_empty(reader->archive);
    if (libarchive.archive_read_append_filter(reader->archive, filter) != ARCHIVE_OK ||
        packed_reader_start(reader) != ARCHIVE_OK)
        return packed_reader_failure(reader, "decompress");

    /* Data that breaks before its first byte is opened all the same, and taken for empty. */
    if (libarchive.archive_error_string(reader->archive))
        return packed_reader_failure(reader, "decompress");

    struct archive_entry *entry;
    int status = libarchive.archive_read_next_header(reader->archive, &entry);
    decompressor->is_empty = status == ARCHIVE_EOF;
    if (status != ARCHIVE_OK && !decompressor->is_empty)
        return packed_reader_failure(reader, "decompress");
    return NULL;
}

struct error *decompress_open(struct source *unpacked, struct source *packed,
                              struct allowance *allowance)
{
    struct decompressor *decompressor = memory_zeroed(1, sizeof(*decompressor));
    decompressor->allowance = allowance;
    *unpacked = (struct source){
        .path = packed->path,
        .descriptor = -1,
        .modified = packed->modified,
        .filter = {read_unpacked, close_decompressor, decompressor},
    };

    int filter = find_compression(source_head(packed))->filter;
    if (filter == ARCHIVE_FILTER_GZIP)
        decompressor->gzip = gzip_open(packed);
    else
        TRY(start_filter(decompressor, packed, filter));
    return source_fill_head(unpacked);
}
