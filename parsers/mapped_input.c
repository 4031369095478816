#include "parsers/mapped_input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

enum {
    BLOCK_SIZE = 64 * 1024
};

static bool is_all_zero(const char *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* /tmp is often kept in memory, and /var/tmp is not. */
static const char *temporary_directory(void)
{
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return chosen;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

static int open_temporary(void)
{
    CLEANUP(buffer_release) struct buffer path = {0};
    buffer_add_format(&path, "%s/triage.XXXXXX", temporary_directory());
    int descriptor = mkostemp(path.data, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path.data);
    return descriptor;
}

/* On failure errno says why. */
static bool spool(struct mapped_input *input, struct source *source, int descriptor)
{
    static char block[BLOCK_SIZE];
    off_t total = 0;
    for (size_t size; !(input->cut = source_read(source, block, sizeof(block), &size)) && size;) {
        bool is_hole = is_all_zero(block, size);
        if (!is_hole && (lseek(descriptor, total, SEEK_SET) < 0 ||
                         !descriptor_write_all(descriptor, (struct slice){block, size})))
            return false;
        total += (off_t)size;
    }
    return ftruncate(descriptor, total) == 0;
}

static struct error *map_descriptor(struct mapped_input *input, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return error_from_errno("cannot read");

    size_t size = (size_t)status.st_size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return error_from_errno("cannot map");
    input->bytes = (struct slice){bytes, size};
    return NULL;
}

struct error *mapped_input_open(struct mapped_input *input, struct source *source)
{
    *input = (struct mapped_input){0};
    struct stat status;
    if (strcmp(source->path, "-") != 0 && stat(source->path, &status) == 0 &&
        S_ISREG(status.st_mode))
        input->modified = status.st_mtim;
    if (source->can_reopen)
        return map_descriptor(input, source->descriptor);

    CLEANUP(descriptor_close) int descriptor = open_temporary();
    if (descriptor < 0 || !spool(input, source, descriptor))
        return error_from_errno("cannot make a temporary copy in %s", temporary_directory());
    return map_descriptor(input, descriptor);
}

void mapped_input_close(struct mapped_input *input)
{
    if (input->bytes.data)
        munmap((void *)input->bytes.data, input->bytes.size);
    error_free(input->cut);
    *input = (struct mapped_input){0};
}
