#include "base/memory.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static exhaustion_handler *current_handler;
static size_t largest_required = (size_t)16 << 20;

exhaustion_handler *memory_on_exhaustion(exhaustion_handler *handler)
{
    exhaustion_handler *earlier = current_handler;
    current_handler = handler;
    return earlier;
}

void memory_exhausted(void)
{
    if (current_handler)
        current_handler();
    abort();
}

void memory_check_errno(void)
{
    if (errno == ENOMEM)
        memory_exhausted();
}

void memory_note_refusal(size_t count, size_t size)
{
    if (count == 0 || size <= largest_required / count)
        memory_exhausted();
}

void memory_require_all(void)
{
    largest_required = SIZE_MAX;
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size));
}

char *memory_copy_string(const char *text)
{
    return checked(strdup(text));
}

void string_free(char **text)
{
    free(*text);
}
