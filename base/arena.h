/* Many small allocations that are freed together. A zeroed arena is empty and ready to use. */
#pragma once

#include "base/attributes.h"
#include "base/slice.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    bool is_fixed;
};

/* An arena that uses only this zeroed and aligned region, which it does not own. */
struct arena arena_in_region(void *region, size_t size);

void arena_release(struct arena *arena);

/* Zeroed, and aligned for any type. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, 1, sizeof(type)))

char *arena_copy(struct arena *arena, struct slice text);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* A growing array that lives in an arena. Growth moves the items. */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define VECTOR_RESERVE(arena, vector, more)                                                        \
    ((vector).items = arena_make_room(arena, (vector).items, (vector).count, more,                 \
                                      &(vector).capacity, sizeof(*(vector).items)))

#define VECTOR_ADD(arena, vector, ...)                                                             \
    do {                                                                                           \
        VECTOR_RESERVE(arena, vector, 1);                                                          \
        (vector).items[(vector).count] = __VA_ARGS__;                                              \
        (vector).count++;                                                                          \
    } while (0)

#define VECTOR_LAST(vector) (&(vector).items[(vector).count - 1])

/* Declares `item` as a pointer to each element in turn. The body must not add to the vector. */
#define VECTOR_FOR_EACH(item, vector)                                                              \
    for (__typeof__ (&*(vector).items)(item) = (vector).items;                                     \
         (item) && (item) != (vector).items + (vector).count; (item)++)

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t more, size_t *capacity,
                      size_t item_size);
