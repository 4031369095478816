#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* A lock on the first byte. flock() would do, but NFS turns that into one that shuts SQLite out. */
static bool lock(int descriptor, int command)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(descriptor, command, &range)) == 0;
}

bool descriptor_lock(int descriptor)
{
    return lock(descriptor, F_OFD_SETLKW);
}

bool descriptor_try_lock(int descriptor)
{
    return lock(descriptor, F_OFD_SETLK);
}

bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_same_version(const struct stat *a, const struct stat *b)
{
    return file_is_same(a, b) && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *file_directory_of(const char *path)
{
    struct buffer directory = {0};
    buffer_add_format(&directory, "%.*s.", (int)(basename(path) - path), path);
    return buffer_detach(&directory);
}

char *file_real_path(const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        memory_check_errno();
    return real;
}

bool file_is_inside(const char *path, const char *directory)
{
    CLEANUP(string_free) char *parent = file_directory_of(path);
    CLEANUP(string_free) char *place = file_real_path(access(path, F_OK) == 0 ? path : parent);
    struct stat wanted, status;
    if (!place || stat(directory, &wanted) != 0 || !S_ISDIR(wanted.st_mode))
        return false;

    for (char *end = place + strlen(place); end; end = strrchr(place, '/')) {
        *end = '\0';
        if (stat(place, &status) == 0 && file_is_same(&status, &wanted))
            return true;
    }
    return false;
}

struct error *file_read(const char *path, size_t max_size, struct buffer *contents)
{
    CLEANUP(descriptor_close) int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno("%s", path);

    for (;;) {
        char block[BUFSIZ];
        ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof(block)));
        if (size < 0)
            return error_from_errno("%s", path);
        if (size == 0)
            return NULL;
        buffer_add_slice(contents, (struct slice){block, (size_t)size});
        if (contents->size > max_size)
            return error_new("%s: larger than the limit of %zu bytes", path, max_size);
    }
}

bool descriptor_write_all(int descriptor, struct slice contents)
{
    while (contents.size > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, contents.data, contents.size));
        if (written < 0)
            return false;
        contents = slice_from(contents, (size_t)written);
    }
    return true;
}

bool descriptor_write_at(int descriptor, struct slice bytes, uint64_t offset)
{
    while (bytes.size > 0) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(descriptor, bytes.data, bytes.size, (off_t)offset));
        if (count < 0)
            return false;
        bytes = slice_from(bytes, (size_t)count);
        offset += (uint64_t)count;
    }
    return true;
}

int file_open_regular(const char *path)
{
    struct stat status;
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

int file_open_nameless(const char *directory)
{
    int descriptor = open(directory, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return descriptor;

    /* NFS and Lustre lack the flag. A signal waits until the name is gone. */
    CLEANUP(buffer_release) struct buffer path = {0};
    buffer_add_format(&path, "%s/triage.XXXXXX", directory);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    descriptor = mkostemp(path.data, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path.data);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return descriptor;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_regular_file(const FTSENT *entry)
{
    struct stat target;
    if (entry->fts_info == FTS_SL)
        return stat(entry->fts_path, &target) == 0 && S_ISREG(target.st_mode);
    return entry->fts_info == FTS_F;
}

void file_walk(const char *directory, file_visitor *visit, void *context)
{
    CLEANUP(string_free) char *root = memory_copy_string(directory);
    char *roots[] = {root, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk) {
        visit(context, directory, error_from_errno("%s", directory));
        return;
    }

    for (const FTSENT *entry; (entry = fts_read(walk));) {
        const char *path = entry->fts_path;
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            visit(context, path, error_new("%s: %s", path, strerror(entry->fts_errno)));
        else if (is_regular_file(entry))
            visit(context, path, NULL);
    }
    /* At the true end, errno is 0. */
    if (errno)
        visit(context, directory, error_from_errno("%s", directory));
    fts_close(walk);
}
