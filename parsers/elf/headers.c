#include "parsers/elf/headers.h"

enum {
    NOTE_ALIGNMENT = 4,
    MAX_BUILD_ID_SIZE = 64,
};

static struct elf_segment read_segment(struct cursor *table)
{
    struct elf_segment segment;
    segment.type = (uint32_t)cursor_number(table, 4);
    segment.flags = (uint32_t)cursor_number(table, 4);
    segment.offset = cursor_number(table, 8);
    segment.address = cursor_number(table, 8);
    cursor_number(table, 8); /* the physical address */
    segment.file_size = cursor_number(table, 8);
    segment.memory_size = cursor_number(table, 8);
    segment.alignment = cursor_number(table, 8);
    return segment;
}

/* A count that does not fit in the header is in the first section's header. */
static uint64_t large_segment_count(struct slice bytes, const struct elf_headers *headers)
{
    struct cursor section = cursor_at(bytes, headers->sections_offset, headers->is_big_endian);
    cursor_bytes(&section, offsetof(Elf64_Shdr, sh_info));
    uint64_t count = cursor_number(&section, 4);
    return section.has_failed ? PN_XNUM : count;
}

bool elf_read_headers(struct arena *arena, struct slice bytes, struct elf_headers *headers)
{
    *headers = (struct elf_headers){0};
    if (bytes.size < sizeof(Elf64_Ehdr) || !slice_starts_with(bytes, ELFMAG))
        return false;
    headers->is_64_bit = bytes.data[EI_CLASS] == ELFCLASS64;
    headers->is_big_endian = bytes.data[EI_DATA] == ELFDATA2MSB;
    headers->system = (uint8_t)bytes.data[EI_OSABI];

    struct cursor header = cursor_at(bytes, EI_NIDENT, headers->is_big_endian);
    headers->type = (unsigned)cursor_number(&header, 2);
    headers->machine = (unsigned)cursor_number(&header, 2);
    if (!headers->is_64_bit)
        return true;

    cursor_number(&header, 4); /* the version */
    headers->entry = cursor_number(&header, 8);
    uint64_t segments_offset = cursor_number(&header, 8);
    headers->sections_offset = cursor_number(&header, 8);

    header = cursor_at(bytes, offsetof(Elf64_Ehdr, e_phnum), headers->is_big_endian);
    uint64_t count = cursor_number(&header, 2);
    if (count == PN_XNUM)
        count = large_segment_count(bytes, headers);

    struct cursor table = cursor_at(bytes, segments_offset, headers->is_big_endian);
    for (; count > 0 && table.rest.size >= sizeof(Elf64_Phdr); count--)
        VECTOR_ADD(arena, headers->segments, read_segment(&table));
    headers->has_all_segments = count == 0;
    return true;
}

const struct elf_segment *elf_find_segment(const struct elf_headers *headers, uint32_t type)
{
    VECTOR_FOR_EACH (segment, headers->segments) {
        if (segment->type == type)
            return segment;
    }
    return NULL;
}

struct slice elf_segment_bytes(struct slice bytes, const struct elf_segment *segment)
{
    return slice_first(slice_from(bytes, segment->offset), segment->file_size);
}

static struct slice take_padded(struct cursor *notes, uint64_t size)
{
    struct slice bytes = cursor_bytes(notes, size);
    notes->rest = slice_from(notes->rest, -size % NOTE_ALIGNMENT);
    return bytes;
}

bool elf_next_note(struct cursor *notes, struct elf_note *note)
{
    if (notes->rest.size == 0)
        return false;
    uint64_t owner_size = cursor_number(notes, 4);
    uint64_t size = cursor_number(notes, 4);
    note->type = (uint32_t)cursor_number(notes, 4);
    note->owner = take_padded(notes, owner_size);
    note->owner.size = strnlen(note->owner.data, note->owner.size);
    note->contents = take_padded(notes, size);
    return !notes->has_failed;
}

const char *elf_build_id_text(struct arena *arena, struct slice bytes)
{
    static const char digits[] = "0123456789abcdef";
    if (bytes.size < 2 || bytes.size > MAX_BUILD_ID_SIZE)
        return NULL;

    char *text = arena_allocate(arena, 2 * bytes.size + 1, 1);
    for (size_t i = 0; i < bytes.size; i++) {
        text[2 * i] = digits[(uint8_t)bytes.data[i] >> 4];
        text[2 * i + 1] = digits[(uint8_t)bytes.data[i] & 0xf];
    }
    return text;
}

const char *elf_build_id(struct arena *arena, struct slice bytes, const struct elf_headers *headers)
{
    VECTOR_FOR_EACH (segment, headers->segments) {
        if (segment->type != PT_NOTE)
            continue;
        struct cursor notes = {elf_segment_bytes(bytes, segment), headers->is_big_endian};
        for (struct elf_note note; elf_next_note(&notes, &note);) {
            if (note.type == NT_GNU_BUILD_ID && slice_equals(note.owner, "GNU"))
                return elf_build_id_text(arena, note.contents);
        }
    }
    return NULL;
}
