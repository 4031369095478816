/* Changes that respect a file's structure, mixed with libFuzzer's own. */
#include "base/hash.h"
#include "tests/fuzz/harness.h"

enum {
    MAX_LINES_MOVED = 6,
    WORD_SIZE = 8,
    WINDOW_SIZE = 32,
    MAX_ZEROED_SIZE = 2048,
    HEADERS_SIZE = 8192,
    MAX_TRIES = 200,
};

size_t draw_below(uint64_t *seed, size_t limit)
{
    *seed = hash_number(0, *seed);
    return (size_t)(*seed % limit);
}

static size_t next_line(const uint8_t *data, size_t size, size_t at)
{
    const uint8_t *end = memchr(data + at, '\n', size - at);
    return end ? (size_t)(end + 1 - data) : size;
}

static size_t any_line(const uint8_t *data, size_t size, uint64_t *seed)
{
    return next_line(data, size, draw_below(seed, size + 1));
}

size_t mutate_text(uint8_t *data, size_t size, size_t max_size, uint64_t seed)
{
    if (draw_below(&seed, 4) > 0)
        return LLVMFuzzerMutate(data, size, max_size);

    size_t start = any_line(data, size, &seed);
    size_t end = start;
    for (size_t count = 1 + draw_below(&seed, MAX_LINES_MOVED); count > 0; count--)
        end = next_line(data, size, end);
    size_t length = end - start;
    if (size + length > max_size || draw_below(&seed, 2)) {
        memmove(data + start, data + end, size - end);
        return size - length;
    }

    CLEANUP(buffer_release) struct buffer lines = {0};
    buffer_add_slice(&lines, (struct slice){(const char *)data + start, length});
    size_t place = any_line(data, size, &seed);
    memmove(data + place + length, data + place, size - place);
    memcpy(data + place, buffer_text(&lines), length);
    return size + length;
}

/* Most of a core is zeros that nothing reads, and its headers are a small part of the rest. */
static size_t place_in_use(const uint8_t *data, size_t size, uint64_t *seed)
{
    size_t limit = size > HEADERS_SIZE && draw_below(seed, 4) == 0 ? HEADERS_SIZE : size;
    size_t at = 0;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        at = draw_below(seed, limit - WINDOW_SIZE + 1);
        if (!slice_is_zeros((struct slice){(const char *)data + at, WORD_SIZE}))
            break;
    }
    return at;
}

size_t mutate_binary(uint8_t *data, size_t size, size_t max_size, uint64_t seed)
{
    static const uint64_t awkward_words[] = {0,         1,          INT32_MAX, UINT32_MAX,
                                             INT64_MAX, 1ULL << 63, UINT64_MAX};

    if (size < WINDOW_SIZE || draw_below(&seed, 16) == 0)
        return LLVMFuzzerMutate(data, size, max_size);

    size_t at = place_in_use(data, size, &seed);
    uint8_t *word = data + at - at % WORD_SIZE;
    switch (draw_below(&seed, 12)) {
    case 0:
        memset(data + at, 0, draw_below(&seed, MAX_ZEROED_SIZE) % (size - at));
        break;
    case 1:
        memcpy(data + at, &awkward_words[draw_below(&seed, COUNT_OF(awkward_words))], WORD_SIZE);
        break;
    case 2:
        memcpy(word, &awkward_words[draw_below(&seed, COUNT_OF(awkward_words))], WORD_SIZE);
        break;
    case 3:
    case 4:
        /* Another word is the likeliest thing to be a valid address. */
        memmove(word, data + place_in_use(data, size, &seed) / WORD_SIZE * WORD_SIZE, WORD_SIZE);
        break;
    default:
        LLVMFuzzerMutate(data + at, WINDOW_SIZE, WINDOW_SIZE);
    }
    return size;
}
