#include "parsers/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

static struct error *read_directly(struct source *source, char *into, size_t room, size_t *size)
{
    if (source->filter.read)
        return source->filter.read(source->filter.context, into, room, size);
    if (source->descriptor < 0) {
        struct slice taken = slice_first(slice_from(source->bytes, source->size_read), room);
        if (taken.size > 0)
            memcpy(into, taken.data, taken.size);
        *size = taken.size;
        return NULL;
    }

    ssize_t result = TEMP_FAILURE_RETRY(read(source->descriptor, into, room));
    if (result < 0)
        return error_from_errno("cannot read");
    *size = (size_t)result;
    /* After each read, so that no parser sees the start of one version and the rest of another. */
    return source_check_unchanged(source);
}

static struct error *read_some(struct source *source, char *into, size_t room, size_t *size)
{
    *size = 0;
    TRY(source_check(source));
    struct error *error = read_directly(source, into, room, size);
    if (error) {
        source->fault = memory_copy_string(error->message);
        *size = 0;
    }
    source->size_read += *size;
    return error;
}

struct error *source_check(const struct source *source)
{
    return source->fault ? error_new("%s", source->fault) : NULL;
}

struct error *source_check_unchanged(const struct source *source)
{
    return seal_check(&source->seal, source->descriptor);
}

struct error *source_open(struct source *source, const char *path)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    *source = (struct source){.path = path};
    source->descriptor = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return error_from_errno("cannot open");
    source->seal = seal_take(source->descriptor);
    if (source->seal.status.st_size > 0)
        status = source->seal.status;
    source->can_reopen = S_ISREG(status.st_mode) && !is_standard_input;
    if (source->can_reopen) {
        source->modified = status.st_mtim;
        source->file_size = (uint64_t)status.st_size;
    }
    return source_fill_head(source);
}

struct error *source_fill_head(struct source *source)
{
    while (source->head_size < sizeof(source->head)) {
        size_t size = 0;
        TRY(read_some(source, source->head + source->head_size,
                      sizeof(source->head) - source->head_size, &size));
        if (size == 0)
            break;
        source->head_size += size;
    }
    return NULL;
}

void source_open_bytes(struct source *source, const char *name, struct slice bytes)
{
    *source = (struct source){.path = name, .descriptor = -1, .bytes = bytes};
    error_free(source_fill_head(source));
}

void source_close(struct source *source)
{
    if (source->filter.close)
        source->filter.close(source->filter.context);
    descriptor_close(&source->descriptor);
    free(source->fault);
}

struct slice source_head(const struct source *source)
{
    return (struct slice){source->head, source->head_size};
}

struct error *source_read(struct source *source, char *into, size_t room, size_t *size)
{
    struct slice unread = slice_first(slice_from(source_head(source), source->head_used), room);
    bool has_ended = source->head_size < sizeof(source->head);
    if (unread.size == 0 && !has_ended)
        return read_some(source, into, room, size);

    memcpy(into, unread.data, unread.size);
    source->head_used += unread.size;
    *size = unread.size;
    return NULL;
}
