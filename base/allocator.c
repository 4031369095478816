/*
 * Stands before the C library's allocator, so that a library's failed allocation ends as one of
 * ours does. Left to themselves, libelf and libdw go on as if a file had no symbols, libarchive
 * crashes or exits with the status that means a finding, and the report is wrong.
 *
 * It relies on a dlsym() that allocates nothing when it succeeds, as glibc's from 2.34 on.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "base/memory.h"

/* These sanitizers are linked into the program, and so there is no next allocator to call. */
#ifdef __clang__
#if __has_feature(address_sanitizer) || __has_feature(memory_sanitizer) ||                         \
    __has_feature(thread_sanitizer)
#define HAS_OWN_ALLOCATOR
#endif
#endif

#if !defined(HAS_OWN_ALLOCATOR) && !defined(__SANITIZE_THREAD__)

/* The first calls come while a sanitizer is starting up, and before there is a second thread. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

UNCHECKED void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    void *block = next(size);
    if (!block)
        memory_note_refusal(1, size);
    return block;
}

UNCHECKED void *calloc(size_t nmemb, size_t size)
{
    static void *(*next)(size_t, size_t);
    if (!next)
        next = (void *(*)(size_t, size_t))dlsym(RTLD_NEXT, "calloc");
    void *block = next(nmemb, size);
    if (!block)
        memory_note_refusal(nmemb, size);
    return block;
}

UNCHECKED void *realloc(void *ptr, size_t size)
{
    static void *(*next)(void *, size_t);
    if (!next)
        next = (void *(*)(void *, size_t))dlsym(RTLD_NEXT, "realloc");
    void *block = next(ptr, size);
    if (!block && size > 0)
        memory_note_refusal(1, size);
    return block;
}

#endif
