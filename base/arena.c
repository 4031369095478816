#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

enum {
    BLOCK_SIZE = 64 * 1024,
    FIRST_VECTOR_CAPACITY = 8,
};

struct arena_block {
    struct arena_block *older;
    alignas(max_align_t) char bytes[];
};

struct arena arena_in_region(void *region, size_t size)
{
    return (struct arena){.next = region, .left = size, .is_fixed = true};
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *older = arena->blocks->older;
        free(arena->blocks);
        arena->blocks = older;
    }
    *arena = (struct arena){0};
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = memory_zeroed(1, sizeof(*block) + size);
    block->older = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        memory_exhausted();
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    /* AddressSanitizer sees only the ends of blocks. */
    if (!arena->is_fixed)
        return add_block(arena, total);
#endif
    total = (total / alignof(max_align_t) + 1) * alignof(max_align_t);

    if (total > arena->left) {
        if (arena->is_fixed)
            memory_exhausted();
        /* A large request gets a block of its own, so that the current one is not abandoned. */
        if (total > BLOCK_SIZE / 4)
            return add_block(arena, total);
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->left = BLOCK_SIZE;
    }
    void *memory = arena->next;
    arena->next += total;
    arena->left -= total;
    return memory;
}

char *arena_copy(struct arena *arena, struct slice text)
{
    char *copy = arena_allocate(arena, text.size + 1, 1);
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&text, format, arguments);
    va_end(arguments);
    return arena_copy(arena, buffer_slice(&text));
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t more, size_t *capacity,
                      size_t item_size)
{
    if (more <= *capacity - count)
        return items;

    *capacity = count ? 2 * count : FIRST_VECTOR_CAPACITY;
    if (*capacity - count < more)
        *capacity = count + more;
    void *grown = arena_allocate(arena, *capacity, item_size);
    if (count > 0)
        memcpy(grown, items, count * item_size);
    return grown;
}
