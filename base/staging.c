#include "base/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"

#define MARK ".triage-partial-"
#define LOCK_NAME "lock"

enum {
    TAG_SIZE = 6,
    MAX_NAMING_TRIES = 100,
    MAX_DEPTH = 4,
    LISTING_SIZE = 4096,
};

static struct staging *innermost;
static exhaustion_handler *earlier_handler;

/* Unlike nftw(), this needs no memory, and so works when that has run out. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static bool remove_tree(int parent, const char *name, int depth)
{
    if (unlinkat(parent, name, 0) == 0)
        return true;
    CLEANUP(descriptor_close)
    int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0 || depth == MAX_DEPTH)
        return false;

    alignas(struct dirent64) char listing[LISTING_SIZE];
    for (ssize_t size; (size = getdents64(directory, listing, sizeof(listing))) > 0;) {
        for (const char *next = listing; next < listing + size;) {
            const struct dirent64 *entry = (const void *)next;
            next += entry->d_reclen;
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(directory, entry->d_name, depth + 1);
        }
    }
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

/* Closed first, because NFS keeps a removed file under another name while it is open. */
static void discard(struct staging *staging)
{
    descriptor_close(&staging->descriptor);
    if (staging->path)
        remove_tree(AT_FDCWD, staging->path, 0);
}

static void discard_for_lack_of_memory(void)
{
    for (struct staging *staging = innermost; staging; staging = staging->outer)
        discard(staging);
    if (earlier_handler)
        earlier_handler();
}

static void forget_name(struct staging *staging)
{
    free(staging->path);
    staging->path = NULL;
}

/* What all temporary names for a target start with. A long name is cut to make room. */
static void add_stem(struct buffer *out, const char *target)
{
    const char *name = basename(target);
    buffer_add_slice(out, (struct slice){target, (size_t)(name - target)});
    buffer_add_slice(out, slice_first(slice_of(name), NAME_MAX - strlen(MARK) - TAG_SIZE));
    buffer_add(out, MARK);
}

/* mkstemp() would do for one use of the three, and would ignore the umask. */
static char *invent_name(const char *target)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t tag = hash_number((uint64_t)getpid(), (uint64_t)now.tv_nsec);
    struct buffer name = {0};
    add_stem(&name, target);
    for (int i = 0; i < TAG_SIZE; i++, tag /= strlen(digits))
        buffer_add_char(&name, digits[tag % strlen(digits)]);
    return buffer_detach(&name);
}

static int open_lock(const char *path, bool is_directory)
{
    const int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    if (!is_directory)
        return open(path, flags);
    CLEANUP(descriptor_close) int directory = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    return directory < 0 ? -1 : openat(directory, LOCK_NAME, flags | O_CREAT, S_IRUSR | S_IWUSR);
}

static void remove_if_abandoned(const char *path, const char *target)
{
    struct stat status;
    if (lstat(path, &status) != 0 || status.st_uid != geteuid())
        return;
    if (S_ISREG(status.st_mode) && status.st_nlink > 1) {
        /* It has been published, and its lock may by now be that of the target. */
        unlink(path);
        return;
    }

    int lock = open_lock(path, S_ISDIR(status.st_mode));
    if (lock < 0)
        return;
    /* Some mounts lock for one host only. An owner elsewhere must lose all, and not just a part. */
    CLEANUP(string_free) char *doomed = invent_name(target);
    bool is_ours = descriptor_try_lock(lock) && rename(path, doomed) == 0;
    close(lock);
    if (is_ours)
        remove_tree(AT_FDCWD, doomed, 0);
}

static void remove_abandoned(const char *target)
{
    CLEANUP(string_free) char *directory = file_directory_of(target);
    CLEANUP(buffer_release) struct buffer path = {0};
    add_stem(&path, target);
    CLEANUP(string_free) char *stem = memory_copy_string(basename(path.data));
    size_t tag_offset = path.size;

    DIR *entries = opendir(directory);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct slice tag = slice_of(entry->d_name);
        if (slice_take_prefix(&tag, stem) && tag.size == TAG_SIZE) {
            buffer_truncate(&path, tag_offset);
            buffer_add_slice(&path, tag);
            remove_if_abandoned(path.data, target);
        }
    }
    closedir(entries);
}

static struct error *failure(const struct staging *staging)
{
    return error_from_errno("cannot write %s", staging->target);
}

/* Until it is locked, another process may take it for abandoned. Then we need a new one. */
static bool take_lock(struct staging *staging)
{
    bool is_contested = !descriptor_try_lock(staging->descriptor) && errno == EAGAIN;
    if (!is_contested && (access(staging->path, F_OK) == 0 || errno != ENOENT))
        return true;
    descriptor_close(&staging->descriptor);
    errno = EEXIST;
    return false;
}

/* Each of these makes `path`. It fails with EEXIST if another name should be tried. */
typedef bool maker(struct staging *staging, mode_t mode);

static bool make_file(struct staging *staging, mode_t mode)
{
    staging->descriptor = open(staging->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return staging->descriptor >= 0 && take_lock(staging);
}

static bool make_directory(struct staging *staging, mode_t mode)
{
    if (mkdir(staging->path, mode) != 0)
        return false;
    staging->descriptor = open_lock(staging->path, true);
    if (staging->descriptor >= 0)
        return take_lock(staging);
    int cause = errno == ENOENT ? EEXIST : errno;
    rmdir(staging->path);
    errno = cause;
    return false;
}

struct descriptor_path {
    char text[sizeof("/proc/self/fd/-2147483648")];
};

static struct descriptor_path path_of(int descriptor)
{
    struct descriptor_path path;
    snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", descriptor);
    return path;
}

static bool link_nameless(const struct staging *staging, const char *name)
{
    struct descriptor_path path = path_of(staging->descriptor);
    return linkat(AT_FDCWD, path.text, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool make_link(struct staging *staging, UNUSED mode_t mode)
{
    descriptor_try_lock(staging->descriptor);
    return link_nameless(staging, staging->path);
}

static struct error *make_named(struct staging *staging, maker *make, mode_t mode)
{
    remove_abandoned(staging->target);
    for (int tries = 0; tries < MAX_NAMING_TRIES; tries++) {
        staging->path = invent_name(staging->target);
        if (make(staging, mode))
            return NULL;
        int cause = errno;
        forget_name(staging);
        errno = cause;
        if (cause != EEXIST)
            break;
    }
    return failure(staging);
}

static void begin(struct staging *staging, const char *target)
{
    *staging = (struct staging){target, .descriptor = -1, .outer = innermost};
    innermost = staging;
    if (!staging->outer)
        earlier_handler = memory_on_exhaustion(discard_for_lack_of_memory);
}

struct error *staging_open_file(struct staging *staging, const char *target, mode_t mode)
{
    begin(staging, target);
    CLEANUP(string_free) char *directory = file_directory_of(target);
    staging->descriptor = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    /* Only through /proc can it be given a name. A true failure will come again below. */
    if (staging->descriptor >= 0 && access(path_of(staging->descriptor).text, F_OK) == 0)
        return NULL;
    descriptor_close(&staging->descriptor);
    return make_named(staging, make_file, mode);
}

struct error *staging_open(struct staging *staging, const char *target)
{
    begin(staging, target);
    return make_named(staging, make_directory, S_IRWXU);
}

void staging_remove(struct staging *staging)
{
    if (!staging->target)
        return;
    discard(staging);
    forget_name(staging);
    innermost = staging->outer;
    if (!innermost)
        memory_on_exhaustion(earlier_handler);
    *staging = (struct staging){0};
}

struct error *staging_publish(struct staging *staging)
{
    bool is_done = staging->path ? staging_move(staging->path, staging->target)
                                 : link_nameless(staging, staging->target);
    return is_done ? NULL : failure(staging);
}

struct error *staging_publish_over(struct staging *staging)
{
    /* A link cannot replace a file, and a rename needs a name to start from. */
    if (!staging->path && link_nameless(staging, staging->target))
        return NULL;
    if (!staging->path)
        TRY(make_named(staging, make_link, 0));
    return rename(staging->path, staging->target) == 0 ? NULL : failure(staging);
}

bool staging_move(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;

    /* NFS and Lustre lack the flag. A directory can replace only one that is empty. */
    if (file_is_directory(from))
        return rename(from, to) == 0;
    if (link(from, to) == 0) {
        unlink(from);
        return true;
    }
    if (errno != EPERM && errno != EOPNOTSUPP && errno != ENOSYS)
        return false;

    /* With no hard links either, all that can be done is to look first. */
    struct stat status;
    if (lstat(to, &status) == 0) {
        errno = EEXIST;
        return false;
    }
    return rename(from, to) == 0;
}
