/*
 * Allocation that does not return on failure. The program decides what happens instead, so that
 * the many small allocations of a parser need no error paths.
 */
#pragma once

#include <stddef.h>

/* The handler must not return. Without one, a failed allocation aborts. */
void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);

void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *block, size_t count, size_t size);
char *memory_copy_string(const char *text);

/* For CLEANUP on a string from malloc. */
void string_free(char **text);
