#include "parsers/archive/libarchive.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/library.h"
#include "base/memory.h"

struct libarchive libarchive;

static struct error *load(void)
{
    static const struct library_function functions[] = {
        LIBRARY_FUNCTION(libarchive, archive_read_new),
        LIBRARY_FUNCTION(libarchive, archive_read_append_filter),
        LIBRARY_FUNCTION(libarchive, archive_read_set_format),
        LIBRARY_FUNCTION(libarchive, archive_read_set_options),
        LIBRARY_FUNCTION(libarchive, archive_read_support_format_raw),
        LIBRARY_FUNCTION(libarchive, archive_read_support_format_empty),
        LIBRARY_FUNCTION(libarchive, archive_read_support_format_zip),
        LIBRARY_FUNCTION(libarchive, archive_read_open),
        LIBRARY_FUNCTION(libarchive, archive_read_open_fd),
        LIBRARY_FUNCTION(libarchive, archive_read_next_header),
        LIBRARY_FUNCTION(libarchive, archive_read_data),
        LIBRARY_FUNCTION(libarchive, archive_read_free),
        LIBRARY_FUNCTION(libarchive, archive_error_string),
        LIBRARY_FUNCTION(libarchive, archive_entry_pathname),
        LIBRARY_FUNCTION(libarchive, archive_entry_hardlink),
        LIBRARY_FUNCTION(libarchive, archive_entry_symlink),
        LIBRARY_FUNCTION(libarchive, archive_entry_filetype),
        LIBRARY_FUNCTION(libarchive, archive_entry_mtime),
        LIBRARY_FUNCTION(libarchive, archive_entry_mtime_nsec),
        LIBRARY_FUNCTION(libarchive, archive_entry_is_encrypted),
    };
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;

    pthread_mutex_lock(&mutex);
    struct error *error =
        is_loaded ? NULL : library_load(ARCHIVE_LIBRARY, functions, COUNT_OF(functions));
    is_loaded = !error;
    pthread_mutex_unlock(&mutex);
    return error;
}

struct error *packed_reader_open(struct packed_reader *reader, struct source *packed)
{
    *reader = (struct packed_reader){.packed = packed};
    TRY(error_within(load(), "is packed, and libarchive is needed to read it"));
    reader->archive = libarchive.archive_read_new();
    if (!reader->archive)
        memory_exhausted();
    return NULL;
}

void packed_reader_close(struct packed_reader *reader)
{
    if (reader->archive)
        libarchive.archive_read_free(reader->archive);
    free(reader->block);
    *reader = (struct packed_reader){0};
}

static la_ssize_t supply_block(UNUSED struct archive *archive, void *context, const void **block)
{
    struct packed_reader *reader = context;
    size_t size;
    struct error *error = source_read(reader->packed, reader->block, PACKED_BLOCK_SIZE, &size);
    *block = reader->block;
    la_ssize_t result = error ? -1 : (la_ssize_t)size;
    error_free(error);
    return result;
}

int packed_reader_start(struct packed_reader *reader)
{
    reader->block = memory_resize(NULL, PACKED_BLOCK_SIZE, 1);
    return libarchive.archive_read_open(reader->archive, reader, NULL, supply_block, NULL);
}

struct error *packed_reader_failure(const struct packed_reader *reader, const char *action)
{
    TRY(source_check(reader->packed));
    const char *cause = libarchive.archive_error_string(reader->archive);
    struct slice text = slice_of(cause ? cause : "the data is cut short or damaged");
    slice_drop_suffix(&text, "\n");
    return error_new("cannot %s: %.*s", action, SLICE_ARGS(text));
}
