/*
 * What a file was like when we began to read it, to tell later whether what we read is all of one
 * version. A file may grow, as a log does. It may not be cut or written over.
 */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"

/* Zeroed, it is that of something with no fixed content, such as a pipe, and always holds. */
struct seal {
    struct stat status;
    uint64_t ends; /* a hash of the first and last bytes */
};

struct seal seal_take(int descriptor);
struct seal seal_take_at(const char *path);

/* The error does not name the file. */
MUST_CHECK struct error *seal_check(const struct seal *seal, int descriptor);
/* Another file under that name is a change too. No file at all is not. */
MUST_CHECK struct error *seal_check_at(const struct seal *seal, const char *path);
