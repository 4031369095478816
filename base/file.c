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

bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_inside(const char *path, const char *directory)
{
    CLEANUP(buffer_release) struct buffer parent = {0};
    buffer_add_format(&parent, "%.*s.", (int)(basename(path) - path), path);
    CLEANUP(string_free) char *place = realpath(access(path, F_OK) == 0 ? path : parent.data, NULL);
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

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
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

bool file_move(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;

    /* NFS and Lustre lack the flag. A directory can replace only one that is empty. */
    if (file_is_directory(from))
        return rename(from, to) == 0;
    return link(from, to) == 0 && unlink(from) == 0;
}

/* Fills a temporary file beside `path` and moves it there. On failure errno says why. */
static bool publish(char *temporary, const char *path, struct slice contents, mode_t mode,
                    bool replace)
{
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return false;

    /* Some file systems have no modes; the contents matter more. */
    (void)fchmod(descriptor, mode);
    bool done = descriptor_write_all(descriptor, contents) && fsync(descriptor) == 0;
    if (done)
        done = replace ? rename(temporary, path) == 0 : file_move(temporary, path);

    int cause = errno;
    close(descriptor);
    if (!done)
        unlink(temporary);
    errno = cause;
    return done;
}

static struct error *write_atomically(const char *path, struct slice contents, mode_t mode,
                                      bool replace)
{
    CLEANUP(buffer_release) struct buffer temporary = {0};
    buffer_add_format(&temporary, "%s.XXXXXX", path);

    /* A signal waits until the temporary file is gone. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    struct error *error = NULL;
    if (!publish(temporary.data, path, contents, mode, replace))
        error = error_from_errno("cannot write %s", path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

struct error *file_create(const char *path, struct slice contents)
{
    return write_atomically(path, contents, default_mode(), false);
}

struct error *file_replace(const char *path, struct slice contents)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return write_atomically(path, contents, default_mode(), true);

    if (S_ISREG(status.st_mode)) {
        CLEANUP(string_free) char *target = realpath(path, NULL);
        if (!target || access(target, W_OK) != 0)
            return error_from_errno("cannot write %s", path);
        return write_atomically(target, contents, status.st_mode & ACCESSPERMS, true);
    }

    CLEANUP(descriptor_close) int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || !descriptor_write_all(descriptor, contents))
        return error_from_errno("cannot write %s", path);
    return NULL;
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
    fts_close(walk);
}
