#include "analyzers/loops/overlay.h"

#include "base/cursor.h"

void overlay_release(struct overlay *overlay)
{
    arena_release(&overlay->arena);
    *overlay = (struct overlay){overlay->image};
}

static struct word *read_word(struct overlay *overlay, uint64_t address)
{
    const struct image *image = overlay->image;
    struct slice bytes = slice_first(image->bytes_at(image->context, address), WORD_SIZE);

    struct word *word = ARENA_NEW(&overlay->arena, struct word);
    word->address = address;
    word->region = image->region_at(image->context, address);
    word->planes[PLANE_VALUE] = bytes.size ? number_at(bytes.data, bytes.size, false) : 0;
    word->planes[PLANE_UNKNOWN] = ~low_mask(8 * (unsigned)bytes.size);
    word->cause = (struct obstacle){OBSTACLE_ABSENT_MEMORY, address};

    map_put(&overlay->by_address, &overlay->arena, address, word);
    VECTOR_ADD(&overlay->arena, overlay->words, word);
    return word;
}

struct word *overlay_word(struct overlay *overlay, uint64_t address)
{
    address -= address % WORD_SIZE;
    struct word **recent = &overlay->recent[address / WORD_SIZE % RECENT_WORDS];
    if (*recent && (*recent)->address == address)
        return *recent;

    struct word *word = map_get(&overlay->by_address, address);
    *recent = word ? word : read_word(overlay, address);
    return *recent;
}

struct access overlay_access(struct overlay *overlay, uint64_t address, unsigned bits)
{
    struct access access = {
        .low = overlay_word(overlay, address),
        .shift = 8 * (unsigned)(address % WORD_SIZE),
        .bits = bits,
        .is_big_endian = overlay->image->is_big_endian,
    };
    if (access.shift + bits > 64)
        access.high = overlay_word(overlay, address + WORD_SIZE);
    return access;
}

static uint64_t reorder(const struct access *access, uint64_t number)
{
    if (access->is_big_endian)
        return __builtin_bswap64(number) >> (64 - access->bits);
    return number & low_mask(access->bits);
}

uint64_t access_get(const struct access *access, enum plane plane)
{
    uint64_t bytes = access->low->planes[plane] >> access->shift;
    if (access->high)
        bytes |= access->high->planes[plane] << (64 - access->shift);
    return reorder(access, bytes);
}

void access_put(const struct access *access, enum plane plane, uint64_t number)
{
    uint64_t mask = low_mask(access->bits);
    uint64_t bytes = reorder(access, number);
    uint64_t *low = &access->low->planes[plane];
    *low = (*low & ~(mask << access->shift)) | bytes << access->shift;
    if (access->high) {
        unsigned done = 64 - access->shift;
        uint64_t *high = &access->high->planes[plane];
        *high = (*high & ~(mask >> done)) | bytes >> done;
    }
}

void access_add_bits(const struct access *access, enum plane plane, uint64_t bits)
{
    access_put(access, plane, access_get(access, plane) | bits);
}
