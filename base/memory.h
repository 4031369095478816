/*
 * Allocation that does not return on failure. The program decides what happens instead, so that
 * the many small allocations of a parser need no error paths.
 */
#pragma once

#include <stddef.h>

/* It must not return. */
typedef void exhaustion_handler(void);

/* Returns the handler that it replaces. Without one, a failed allocation aborts. */
exhaustion_handler *memory_on_exhaustion(exhaustion_handler *handler);
_Noreturn void memory_exhausted(void);

/*
 * For a library call that has failed, where we would go on without its result. If memory was the
 * cause, this does not return: the evidence would quietly be less than it is.
 */
void memory_check_errno(void);

/*
 * For allocator.c. A library that is refused a large block is told so, since a damaged file can ask
 * for any size, and libraries expect that. For a small one this does not return.
 */
void memory_note_refusal(size_t count, size_t size);

/* From now on a library's large blocks count too. For a child, which takes nothing else with it. */
void memory_require_all(void);

void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *block, size_t count, size_t size);
char *memory_copy_string(const char *text);

/* For CLEANUP on a string from malloc. */
void string_free(char **text);
