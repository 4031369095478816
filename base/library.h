/* Shared libraries that few runs need, loaded on first use so that the others start fast. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* --version and the Debian package name each of these. */
#define ARCHIVE_LIBRARY "libarchive.so.13"
#define CURL_LIBRARY "libcurl.so.4"
#define DEBUGINFOD_LIBRARY "libdebuginfod.so.1"
#define READLINE_LIBRARY "libreadline.so.8"

struct library_function {
    const char *name;
    void *pointer; /* the address of a function pointer, to fill in */
};

/* The entry for a function whose pointer is a member, of the same name, of `pointers`. */
#define LIBRARY_FUNCTION(pointers, function)                                                       \
    {                                                                                              \
#function, &(pointers).function                                                            \
    }

MUST_CHECK struct error *library_load(const char *name, const struct library_function *functions,
                                      size_t count);
