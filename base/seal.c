#include "base/seal.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

enum {
    END_SIZE = 512,
    APPEND_MICROSECONDS = 20 * 1000,
};

static uint64_t hash_at(uint64_t seed, int descriptor, off_t offset, off_t size)
{
    char block[END_SIZE];
    ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor, block, (size_t)size, offset));
    return hash_slice(seed, (struct slice){block, count > 0 ? (size_t)count : 0});
}

static uint64_t hash_ends(int descriptor, off_t file_size)
{
    off_t size = file_size < END_SIZE ? file_size : END_SIZE;
    return hash_at(hash_at(0, descriptor, 0, size), descriptor, file_size - size, size);
}

struct seal seal_take(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return (struct seal){0};
    return (struct seal){status, hash_ends(descriptor, status.st_size)};
}

struct seal seal_take_at(const char *path)
{
    CLEANUP(descriptor_close) int descriptor = file_open_regular(path);
    return descriptor < 0 ? (struct seal){0} : seal_take(descriptor);
}

struct error *seal_check(const struct seal *seal, int descriptor)
{
    const struct stat *then = &seal->status;
    struct stat now;
    if (then->st_size == 0 || fstat(descriptor, &now) != 0 || file_is_same_version(then, &now))
        return NULL;
    if (!file_is_same(then, &now))
        return error_new("was replaced while it was being read");

    /* A write at the end sets the file's time first, and its size afterwards. */
    if (now.st_size == then->st_size) {
        usleep(APPEND_MICROSECONDS);
        fstat(descriptor, &now);
    }
    if (now.st_size < then->st_size)
        return error_new("shrank while it was being read");
    if (now.st_size == then->st_size || hash_ends(descriptor, then->st_size) != seal->ends)
        return error_new("was written over while it was being read");
    return NULL;
}

struct error *seal_check_at(const struct seal *seal, const char *path)
{
    struct stat now;
    if (seal->status.st_size == 0 || stat(path, &now) != 0 ||
        file_is_same_version(&seal->status, &now))
        return NULL;
    CLEANUP(descriptor_close) int descriptor = file_open_regular(path);
    return descriptor < 0 ? NULL : seal_check(seal, descriptor);
}
