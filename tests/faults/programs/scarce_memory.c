/*
 * Preloaded, it fails allocations: those of the program, and of all its libraries.
 *
 * A run makes many thousands, from far fewer places. So they are told apart by their site: a hash
 * of the nearest callers, which does not depend on where things are loaded.
 *
 *   SITE_LOG=FILE    gets a line for each site, the first time that it is reached
 *   FAIL_SITE=HASH   the first allocation from there fails, and a line in SITE_LOG says so
 *   FAIL_REST=1      so does each one after that, in that process
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

enum {
    SITE_DEPTH = 8,
    SITE_SLOTS = 1 << 20,
};

void *scarce_malloc(size_t size) __asm__("malloc");
void *scarce_calloc(size_t count, size_t size) __asm__("calloc");
void *scarce_realloc(void *block, size_t size) __asm__("realloc");
void *scarce_mmap(void *address, size_t size, int protection, int flags, int descriptor,
                  off_t offset) __asm__("mmap");
void *scarce_mmap64(void *address, size_t size, int protection, int flags, int descriptor,
                    off_t offset) __asm__("mmap64") __attribute__((alias("mmap")));

static const char *log_path;
static uint64_t failing_site;
static bool fails_rest;
static atomic_bool has_failed;
static atomic_bool is_seen[SITE_SLOTS];

struct site {
    uint64_t hash;
    int depth;
    void *allocator; /* triage's own malloc(), as a rule */
    void *caller;    /* of that */
};

__attribute__((constructor)) static void read_settings(void)
{
    const char *site = getenv("FAIL_SITE");
    failing_site = site ? strtoull(site, NULL, 16) : 0;
    fails_rest = getenv("FAIL_REST");
    log_path = getenv("SITE_LOG");
}

static _Unwind_Reason_Code add_caller(struct _Unwind_Context *frame, void *context)
{
    struct site *site = context;
    uintptr_t address = _Unwind_GetIP(frame);
    if (site->allocator && site->caller == site->allocator)
        site->caller = (void *)address; // NOLINT(performance-no-int-to-ptr)
    else if (address == (uintptr_t)site->allocator)
        site->caller = site->allocator;
    site->hash = (site->hash + address % 4096) * 0x9e3779b97f4a7c15;
    site->hash ^= site->hash >> 32;
    return ++site->depth < SITE_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void note(uint64_t site, void *caller)
{
    Dl_info info = {0};
    dladdr(caller, &info);
    char line[256];
    int size = snprintf(line, sizeof(line), "%" PRIx64 " %.200s\n", site,
                        basename(info.dli_fname ? info.dli_fname : "?"));
    int file = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, line, (size_t)size) != size)
        abort();
    close(file);
}

static bool decide(void *allocator)
{
    if (has_failed)
        return fails_rest;
    struct site site = {.allocator = allocator};
    _Unwind_Backtrace(add_caller, &site);
    bool fails = site.hash == failing_site;
    if (failing_site ? fails : !atomic_exchange(&is_seen[site.hash % SITE_SLOTS], true))
        note(site.hash, site.caller);
    if (fails)
        has_failed = true;
    return fails;
}

static bool should_fail(void *allocator)
{
    static _Thread_local bool is_deciding __attribute__((tls_model("initial-exec")));
    if (!log_path || is_deciding)
        return false;
    int earlier_errno = errno;
    is_deciding = true;
    bool fails = decide(allocator);
    is_deciding = false;
    errno = fails ? ENOMEM : earlier_errno;
    return fails;
}

/* The next definition is the C library's, or a sanitizer's. */
#define NEXT(function)                                                                             \
    static __typeof__(function) *next;                                                             \
    if (!next)                                                                                     \
    next = (__typeof__(next))dlsym(RTLD_NEXT, #function)

void *scarce_malloc(size_t size)
{
    NEXT(malloc);
    return should_fail(__builtin_return_address(0)) ? NULL : next(size);
}

void *scarce_calloc(size_t count, size_t size)
{
    NEXT(calloc);
    return should_fail(__builtin_return_address(0)) ? NULL : next(count, size);
}

void *scarce_realloc(void *block, size_t size)
{
    NEXT(realloc);
    return size > 0 && should_fail(__builtin_return_address(0)) ? NULL : next(block, size);
}

void *scarce_mmap(void *address, size_t size, int protection, int flags, int descriptor,
                  off_t offset)
{
    NEXT(mmap);
    if (should_fail(__builtin_return_address(0)))
        return MAP_FAILED;
    return next(address, size, protection, flags, descriptor, offset);
}
