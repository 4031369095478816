/*
 * The file header, segments and notes of 64-bit ELF. These are read here and not by libelf, because
 * they come from files that are cut short and from single pages of a process's memory.
 */
#pragma once

#include <elf.h>

#include "base/arena.h"
#include "base/cursor.h"

struct elf_segment {
    uint32_t type;
    uint32_t flags;
    uint64_t offset;
    uint64_t address;
    uint64_t file_size;
    uint64_t memory_size;
    uint64_t alignment;
};

struct elf_headers {
    bool is_64_bit;
    bool is_big_endian;
    unsigned system; /* ELFOSABI_... */
    unsigned type;
    unsigned machine;
    uint64_t entry;
    uint64_t sections_offset;
    VECTOR(struct elf_segment) segments;
    bool has_all_segments;
};

/* False if `bytes` do not start with an ELF header. Of 32-bit ELF, only its kind is read. */
bool elf_read_headers(struct arena *arena, struct slice bytes, struct elf_headers *headers);

/* The first segment of this type, or NULL. */
const struct elf_segment *elf_find_segment(const struct elf_headers *headers, uint32_t type);

/* As much of a segment's contents as `bytes` hold. */
struct slice elf_segment_bytes(struct slice bytes, const struct elf_segment *segment);

struct elf_note {
    struct slice owner;
    uint32_t type;
    struct slice contents;
};

/* False at the end of the notes; `has_failed` tells whether that end is clean. */
bool elf_next_note(struct cursor *notes, struct elf_note *note);

/* In hexadecimal, or NULL. */
const char *elf_build_id(struct arena *arena, struct slice bytes,
                         const struct elf_headers *headers);
const char *elf_build_id_text(struct arena *arena, struct slice bytes);
