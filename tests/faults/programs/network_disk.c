/* Preloaded, it makes every file system lack what NFS and Lustre lack. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Under other names, so that they need not agree with how the headers declare them. */
int open_without_nameless(const char *path, int flags, ...) __asm__("open");
int rename_without_flags(int from_directory, const char *from, int to_directory, const char *to,
                         unsigned flags) __asm__("renameat2");
int link_if_allowed(const char *from, const char *to) __asm__("link");

int open_without_nameless(const char *path, int flags, ...)
{
    if ((flags & O_TMPFILE) == O_TMPFILE) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, path, flags, mode);
}

int rename_without_flags(int from_directory, const char *from, int to_directory, const char *to,
                         unsigned flags)
{
    if (flags) {
        errno = EINVAL;
        return -1;
    }
    return renameat(from_directory, from, to_directory, to);
}

/* Some FUSE file systems have no hard links either. */
int link_if_allowed(const char *from, const char *to)
{
    if (getenv("NO_HARD_LINKS")) {
        errno = EPERM;
        return -1;
    }
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}
