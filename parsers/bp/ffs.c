#include "parsers/bp/ffs.h"

enum {
    DESCRIPTION_HEAD_SIZE = 8,
    STRUCTURE_HEAD_SIZE = 28,
    FIELD_SIZE = 16,
    BLOCK_HEAD_SIZE = 24,
    OLD_BLOCK_HEAD_SIZE = 16,
    MAX_BLOCK_PADDING = 7,
    MAX_NAME_SIZE = 1 << 16,
};

static uint32_t rotate(uint32_t word, unsigned bits)
{
    return word << bits | word >> (32 - bits);
}

/* Bob Jenkins's lookup3, with seeds of 0. The primary result is the high half. */
static uint64_t checksum(struct slice bytes)
{
    static const unsigned mixing[] = {4, 6, 8, 16, 19, 4};
    static const unsigned ending[] = {14, 11, 25, 16, 4, 14, 24};

    uint32_t seed = 0xdeadbeef + (uint32_t)bytes.size;
    uint32_t state[3] = {seed, seed, seed};
    for (; bytes.size > 0; bytes = slice_from(bytes, sizeof(state))) {
        for (size_t i = 0; i < sizeof(state) && i < bytes.size; i++)
            state[i / 4] += (uint32_t)(uint8_t)bytes.data[i] << (8 * (i % 4));
        for (size_t i = 0; bytes.size > sizeof(state) && i < COUNT_OF(mixing); i++) {
            uint32_t *source = &state[(i + 2) % 3];
            state[i % 3] = (state[i % 3] - *source) ^ rotate(*source, mixing[i]);
            *source += state[(i + 1) % 3];
        }
    }
    for (size_t i = 0; i < COUNT_OF(ending); i++) {
        uint32_t source = state[(i + 1) % 3];
        state[(i + 2) % 3] = (state[(i + 2) % 3] ^ source) - rotate(source, ending[i]);
    }
    return (uint64_t)state[2] << 32 | state[1];
}

/* Lengths began with 16 bits, and got their high half elsewhere later. */
static uint64_t split_length(struct slice bytes, size_t high_half)
{
    return number_at(bytes.data + high_half, 2, true) << 16 | number_at(bytes.data, 2, true);
}

static struct slice text_at(struct slice bytes, uint64_t offset, bool *has_failed)
{
    struct cursor cursor = cursor_at(bytes, offset, false);
    cursor.rest = slice_first(cursor.rest, MAX_NAME_SIZE);
    struct slice text = cursor_string(&cursor);
    *has_failed |= cursor.has_failed;
    return text;
}

static bool read_structure(struct arena *arena, struct slice bytes, struct ffs_structure *structure)
{
    structure->is_big_endian = bytes.data[3] != 0;
    struct cursor head = cursor_at(bytes, 4, structure->is_big_endian);
    bool has_failed = false;
    structure->name = text_at(bytes, cursor_number(&head, 4), &has_failed);
    uint64_t count = cursor_number(&head, 4);
    structure->size = (uint32_t)cursor_number(&head, 4);
    structure->pointer_size = (uint8_t)cursor_number(&head, 1);

    struct cursor fields = cursor_at(bytes, cursor_number(&head, 1), structure->is_big_endian);
    if (count > fields.rest.size / FIELD_SIZE)
        return false;
    for (; count > 0 && !has_failed; count--) {
        struct ffs_field field;
        field.name = text_at(bytes, cursor_number(&fields, 4), &has_failed);
        field.type = text_at(bytes, cursor_number(&fields, 4), &has_failed);
        field.size = (uint32_t)cursor_number(&fields, 4);
        field.offset = (uint32_t)cursor_number(&fields, 4);
        VECTOR_ADD(arena, structure->fields, field);
    }
    return !has_failed && structure->size > 0 &&
           (structure->pointer_size == 4 || structure->pointer_size == 8);
}

bool ffs_read_format(struct arena *arena, struct slice id, struct slice description,
                     struct ffs_format *format)
{
    if (id.size != FFS_ID_SIZE || description.size < DESCRIPTION_HEAD_SIZE)
        return false;
    uint64_t length = split_length(description, 6);
    if (length > description.size || length < DESCRIPTION_HEAD_SIZE)
        return false;
    /* How a longer one is summed is not known. */
    description = slice_first(description, length);
    if (length <= UINT16_MAX && checksum(description) != number_at(id.data + 4, 8, true))
        return false;

    struct slice rest = slice_from(description, DESCRIPTION_HEAD_SIZE);
    for (int left = (uint8_t)description.data[4] + 1; left > 0; left--) {
        struct ffs_structure structure = {0};
        length = rest.size >= STRUCTURE_HEAD_SIZE ? split_length(rest, 24) : 0;
        if (length < STRUCTURE_HEAD_SIZE || length > rest.size ||
            !read_structure(arena, slice_first(rest, length), &structure))
            return false;
        VECTOR_ADD(arena, format->structures, structure);
        rest = slice_from(rest, length);
    }
    return true;
}

const struct ffs_structure *ffs_structure_named(const struct ffs_format *format, struct slice name)
{
    name = slice_take_until(&name, "[");
    VECTOR_FOR_EACH (structure, format->structures) {
        if (structure->name.size == name.size &&
            memcmp(structure->name.data, name.data, name.size) == 0)
            return structure;
    }
    return NULL;
}

const struct ffs_field *ffs_field_named(const struct ffs_structure *structure, const char *name)
{
    for (size_t i = 0; structure && i < structure->fields.count; i++) {
        if (slice_equals(structure->fields.items[i].name, name))
            return &structure->fields.items[i];
    }
    return NULL;
}

struct ffs_data ffs_open_block(const struct ffs_format *format, struct slice block)
{
    const struct ffs_structure *top = format->structures.items;
    struct cursor head = cursor_at(block, FFS_ID_SIZE, top->is_big_endian);
    uint64_t length = cursor_number(&head, 8);
    struct slice bytes = slice_from(block, BLOCK_HEAD_SIZE);

    /* In ADIOS2 2.8 the length has four bytes. */
    head = cursor_at(block, FFS_ID_SIZE, top->is_big_endian);
    uint64_t short_length = cursor_number(&head, 4);
    if (head.rest.size - short_length <= MAX_BLOCK_PADDING) {
        length = short_length;
        bytes = slice_from(block, OLD_BLOCK_HEAD_SIZE);
    }
    bool has_failed =
        length > bytes.size || bytes.size - length > MAX_BLOCK_PADDING || length < top->size;
    return (struct ffs_data){slice_first(bytes, length), top->pointer_size, top->is_big_endian,
                             has_failed};
}

static uint64_t read_number(struct ffs_data *data, uint64_t offset, size_t size)
{
    struct cursor cursor = cursor_at(data->bytes, offset, data->is_big_endian);
    uint64_t number = size >= 1 && size <= 8 ? cursor_number(&cursor, size) : 0;
    data->has_failed |= cursor.has_failed;
    return number;
}

uint64_t ffs_number(struct ffs_data *data, uint64_t base, const struct ffs_field *field)
{
    return field ? read_number(data, base + field->offset, field->size) : 0;
}

uint64_t ffs_pointer(struct ffs_data *data, uint64_t base, const struct ffs_field *field)
{
    return field ? read_number(data, base + field->offset, data->pointer_size) : 0;
}

static uint64_t padded(uint64_t size)
{
    return (size + MAX_BLOCK_PADDING) / 8 * 8;
}

const char *ffs_array(struct ffs_data *data, uint64_t base, const struct ffs_field *field,
                      uint64_t count, uint64_t each)
{
    uint64_t offset = ffs_pointer(data, base, field);
    uint64_t size;
    if (offset == 0)
        return NULL;
    data->has_failed |= __builtin_mul_overflow(count, each, &size) || offset > data->bytes.size ||
                        size > data->bytes.size - offset;
    data->reached_size += padded(size);
    return data->has_failed ? NULL : data->bytes.data + offset;
}

struct slice ffs_string(struct ffs_data *data, uint64_t base, const struct ffs_field *field)
{
    uint64_t offset = ffs_pointer(data, base, field);
    struct cursor cursor = cursor_at(data->bytes, offset, false);
    struct slice text = offset ? cursor_string(&cursor) : slice_of("");
    data->has_failed |= cursor.has_failed;
    data->reached_size += offset ? padded(text.size + 1) : 0;
    return text;
}
