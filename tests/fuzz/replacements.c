/* What every target does otherwise than the program, so that faults show, and show soon. */
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analyzers/loops/search.h"
#include "base/isolate.h"
#include "base/memory.h"
#include "parsers/elf/elf_file.h"

enum {
    MAX_REPLAY_BUDGET = 8000
};

/*
 * The linker has every other file call REPLACEMENT(f) in place of f(), which is ORIGINAL(f) here.
 * fuzz.mk reads the declarations below.
 */
#define DECLARE_REPLACEMENT(function)                                                              \
    __typeof__(function) REPLACEMENT(function) __asm__("__wrap_" #function);                       \
    __typeof__(function) ORIGINAL(function) __asm__("__real_" #function)
#define REPLACEMENT(function) replaced_##function
#define ORIGINAL(function) original_##function

DECLARE_REPLACEMENT(isolation_run);
DECLARE_REPLACEMENT(isolation_release);
DECLARE_REPLACEMENT(mmap);
DECLARE_REPLACEMENT(munmap);
DECLARE_REPLACEMENT(elf_file_open);
DECLARE_REPLACEMENT(search_for_cycle);

/* A child process would keep its coverage to itself, and its crash would pass for damage. */
struct error *REPLACEMENT(isolation_run)(struct isolation *isolation, isolated_work *work,
                                         void *context, UNUSED struct isolation_limits limits,
                                         void **result)
{
    REPLACEMENT(isolation_release)(isolation);
    isolation->region = memory_zeroed(1, sizeof(struct arena));
    return work(context, isolation->region, result);
}

void REPLACEMENT(isolation_release)(struct isolation *isolation)
{
    if (isolation->region)
        arena_release(isolation->region);
    free(isolation->region);
    *isolation = (struct isolation){0};
}

static size_t rest_of_page(size_t size)
{
    return -size % (size_t)sysconf(_SC_PAGESIZE);
}

/* A read just past the end of a mapped file would find zeros. */
void *REPLACEMENT(mmap)(void *place, size_t size, int protection, int flags, int descriptor,
                        off_t offset)
{
    char *start = ORIGINAL(mmap)(place, size, protection, flags, descriptor, offset);
    if (start != MAP_FAILED)
        ASAN_POISON_MEMORY_REGION(start + size, rest_of_page(size));
    return start;
}

int REPLACEMENT(munmap)(void *start, size_t size)
{
    ASAN_UNPOISON_MEMORY_REGION((char *)start + size, rest_of_page(size));
    return ORIGINAL(munmap)(start, size);
}

/* Unpacking the C library's debug file takes as long as a hundred inputs. */
struct elf_file *REPLACEMENT(elf_file_open)(struct arena *arena, const char *path)
{
    return strstr(path, "/usr/lib/debug") ? NULL : ORIGINAL(elf_file_open)(arena, path);
}

/* So does a loop that uses up a real budget. */
int64_t REPLACEMENT(search_for_cycle)(struct machine *machine, int64_t budget)
{
    return ORIGINAL(search_for_cycle)(machine,
                                      budget < MAX_REPLAY_BUDGET ? budget : MAX_REPLAY_BUDGET);
}
