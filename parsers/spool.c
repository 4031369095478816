#include "parsers/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mapping.h"
#include "base/transfer.h"

enum {
    BLOCK_SIZE = 64 * 1024
};

/* /tmp is often kept in memory, and /var/tmp is not. */
static const char *temporary_directory(void)
{
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return chosen;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

static struct error *failure(void)
{
    return error_from_errno("cannot make a temporary copy in %s", temporary_directory());
}

/* On failure errno says why. */
static bool copy(struct source *source, struct file_range *range)
{
    char block[BLOCK_SIZE];
    for (;;) {
        size_t size = 0;
        error_free(source_read(source, block, sizeof(block), &size));
        if (size == 0)
            return ftruncate(range->descriptor, (off_t)(range->offset + range->size)) == 0;

        struct slice bytes = {block, size};
        if (!slice_is_zeros(bytes) &&
            !descriptor_write_at(range->descriptor, bytes, range->offset + range->size))
            return false;
        range->size += size;
    }
}

struct error *spool_add(struct spool *spool, struct source *source, struct file_range *range)
{
    if (!spool->is_open)
        spool->descriptor = file_open_nameless(temporary_directory());
    spool->is_open = spool->descriptor >= 0;
    if (!spool->is_open)
        return failure();

    uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    struct file_range added = {spool->descriptor,
                               (spool->size + page_size - 1) / page_size * page_size};
    if (copy(source, &added)) {
        spool->size = added.offset + added.size;
        *range = added;
        return NULL;
    }

    /* What was written would otherwise fill the disk, and show through the holes of the next. */
    struct error *error = failure();
    if (ftruncate(spool->descriptor, (off_t)spool->size) != 0)
        spool->size = added.offset + added.size + BLOCK_SIZE;
    return error;
}

void spool_close(struct spool *spool)
{
    if (spool->is_open)
        close(spool->descriptor);
    *spool = (struct spool){0};
}

struct error *file_range_map(struct file_range range, bool is_writable, struct slice *bytes)
{
    if (!mapping_open_range(range.descriptor, range.offset, range.size, is_writable, bytes))
        return error_from_errno("cannot map");
    return NULL;
}

void file_range_unmap(struct slice *bytes)
{
    mapping_close(*bytes);
    *bytes = (struct slice){0};
}
