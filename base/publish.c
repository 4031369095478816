#include "base/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/staging.h"

struct publication {
    const char *path;
    struct slice contents;
    bool may_replace;
    const struct stat *earlier; /* the file that it replaces, or NULL */
};

/* Only root may give a file away, and some file systems have no modes. The contents matter more. */
static void inherit_access(int descriptor, const struct stat *earlier)
{
    mode_t mode = earlier->st_mode & ACCESSPERMS;
    bool has_group = fchown(descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                     fchown(descriptor, (uid_t)-1, earlier->st_gid) == 0;
    /* Our own group gets no more than everyone had. */
    if (!has_group)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(descriptor, mode);
}

static struct error *stage_and_publish(struct publication file)
{
    CLEANUP(staging_remove) struct staging staging;
    TRY(staging_open_file(&staging, file.path, file.earlier ? S_IRUSR | S_IWUSR : DEFFILEMODE));
    if (file.earlier)
        inherit_access(staging.descriptor, file.earlier);

    /* A network file system may find only at fsync() that it is full. Some have no such call. */
    if (!descriptor_write_all(staging.descriptor, file.contents) ||
        (fsync(staging.descriptor) != 0 && errno != EINVAL))
        return error_from_errno("cannot write %s", file.path);
    return file.may_replace ? staging_publish_over(&staging) : staging_publish(&staging);
}

/* A signal waits until no temporary name is left. */
static struct error *publish(struct publication file)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    struct error *error = stage_and_publish(file);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

struct error *publish_check_link(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && stat(path, &status) != 0)
        return error_from_errno("cannot write %s: it is a link that leads nowhere", path);
    return NULL;
}

struct error *publish_new_file(const char *path, struct slice contents)
{
    TRY(publish_check_link(path));
    return publish((struct publication){path, contents});
}

struct error *publish_file(const char *path, struct slice contents)
{
    TRY(publish_check_link(path));
    struct stat status;
    if (stat(path, &status) != 0)
        return publish((struct publication){path, contents, .may_replace = true});

    if (S_ISREG(status.st_mode)) {
        CLEANUP(string_free) char *target = file_real_path(path);
        if (!target || access(target, W_OK) != 0)
            return error_from_errno("cannot write %s", path);
        return publish((struct publication){target, contents, true, &status});
    }

    CLEANUP(descriptor_close) int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || !descriptor_write_all(descriptor, contents))
        return error_from_errno("cannot write %s", path);
    return NULL;
}
