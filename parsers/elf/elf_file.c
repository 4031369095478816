#include "parsers/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <zlib.h>

#include "base/file.h"

static struct elf_file *adopt(struct arena *arena, Elf *elf, const char *path)
{
    struct elf_file *file = ARENA_NEW(arena, struct elf_file);
    file->path = path ? arena_copy(arena, slice_of(path)) : NULL;
    file->elf = elf;
    file->bytes.data = elf_rawfile(elf, &file->bytes.size);

    const struct elf_headers *headers = &file->headers;
    if (!file->bytes.data || !elf_read_headers(arena, file->bytes, &file->headers) ||
        !headers->is_64_bit || headers->type == ET_CORE) {
        elf_end(elf);
        return NULL;
    }
    file->build_id = elf_build_id(arena, file->bytes, headers);

    /* A file from dwz has sections and no segments. */
    if (headers->segments.count == 0)
        file->build_id = elf_file_find_build_id(arena, file);
    return file;
}

struct elf_file *elf_file_open(struct arena *arena, const char *path)
{
    /* The path may come from a core, and merely opening a device can have effects. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return NULL;

    elf_version(EV_CURRENT);
    CLEANUP(descriptor_close) int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (!elf)
        return NULL;
    struct elf_file *file = adopt(arena, elf, path);
    if (file)
        elf_cntl(elf, ELF_C_FDDONE);
    return file;
}

struct elf_file *elf_file_from_bytes(struct arena *arena, struct slice bytes)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(arena_copy(arena, bytes), bytes.size);
    return elf ? adopt(arena, elf, NULL) : NULL;
}

void elf_file_close(struct elf_file *file)
{
    if (file)
        elf_end(file->elf);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name)
{
    size_t names;
    if (!file || elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(file->elf, names, header.sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}

const char *elf_file_find_build_id(struct arena *arena, const struct elf_file *file)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &bytes);
    return size > 0 ? elf_build_id_text(arena, (struct slice){bytes, (size_t)size}) : NULL;
}

uint32_t elf_file_checksum(const struct elf_file *file)
{
    return (uint32_t)crc32_z(0, (const Bytef *)file->bytes.data, file->bytes.size);
}

bool elf_file_shared_debug_link(struct arena *arena, const struct elf_file *file,
                                struct shared_debug_link *link)
{
    const Elf_Data *section = elf_rawdata(elf_file_section(file, ".gnu_debugaltlink"), NULL);
    if (!section || !section->d_buf)
        return false;
    struct cursor fields = {{section->d_buf, section->d_size}};
    link->path = arena_copy(arena, cursor_string(&fields));
    link->build_id = elf_build_id_text(arena, fields.rest);
    return !fields.has_failed && link->build_id;
}

struct slice elf_file_bytes_at(const struct elf_file *file, uint64_t address, bool *is_writable)
{
    VECTOR_FOR_EACH (segment, file->headers.segments) {
        if (segment->type == PT_LOAD && address - segment->address < segment->file_size) {
            if (is_writable)
                *is_writable = (segment->flags & PF_W) != 0;
            return slice_from(elf_segment_bytes(file->bytes, segment), address - segment->address);
        }
    }
    return slice_of("");
}

/* .eh_frame_hdr holds a sorted table of function starts, which libdw does not give out. */
bool elf_file_function_start(const struct elf_file *file, uint64_t address, uint64_t *start)
{
    static const char usual_encodings[] = "\x01\x1b\x03\x3b";
    enum {
        COUNT_OFFSET = 8,
        ENTRY_SIZE = 8,
    };

    const struct elf_segment *segment = elf_find_segment(&file->headers, PT_GNU_EH_FRAME);
    struct slice bytes = segment ? elf_segment_bytes(file->bytes, segment) : slice_of("");
    if (!segment || !slice_starts_with(bytes, usual_encodings))
        return false;

    struct cursor table = cursor_at(bytes, COUNT_OFFSET, file->headers.is_big_endian);
    uint64_t high = cursor_number(&table, 4);
    uint64_t low = 0;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        struct cursor entry = cursor_at(table.rest, middle * ENTRY_SIZE, table.is_big_endian);
        uint64_t candidate = segment->address + (uint64_t)sign_extend(cursor_number(&entry, 4), 32);
        if (entry.has_failed || candidate > address) {
            high = middle;
        } else {
            *start = candidate;
            low = middle + 1;
        }
    }
    return low > 0;
}

struct wanted_slot {
    const char *name; /* or NULL, and then these two: */
    uint32_t type;
    uint64_t value;
};

static bool is_wanted(const struct elf_file *file, const GElf_Rela *relocation,
                      struct wanted_slot wanted)
{
    Elf_Scn *symbols = wanted.name || GELF_R_TYPE(relocation->r_info) == wanted.type
                           ? elf_file_section(file, ".dynsym")
                           : NULL;
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!symbols || !gelf_getshdr(symbols, &header) ||
        !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return false;

    if (!wanted.name) {
        bool is_own = GELF_R_SYM(relocation->r_info) == 0 || symbol.st_shndx != SHN_UNDEF;
        return is_own && symbol.st_value + (uint64_t)relocation->r_addend == wanted.value;
    }
    const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
    return name && strcmp(name, wanted.name) == 0;
}

static uint64_t find_slot(const struct elf_file *file, struct wanted_slot wanted)
{
    static const char *const sections[] = {".rela.plt", ".rela.dyn"};

    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        Elf_Data *data = elf_getdata(elf_file_section(file, sections[i]), NULL);
        GElf_Rela relocation;
        for (int index = 0; gelf_getrela(data, index, &relocation); index++) {
            bool could_match = !wanted.name || GELF_R_SYM(relocation.r_info) != 0;
            if (could_match && is_wanted(file, &relocation, wanted))
                return relocation.r_offset;
        }
    }
    return 0;
}

uint64_t elf_file_import_slot(const struct elf_file *file, const char *name)
{
    return find_slot(file, (struct wanted_slot){.name = name});
}

uint64_t elf_file_own_slot(const struct elf_file *file, uint32_t type, uint64_t value)
{
    return find_slot(file, (struct wanted_slot){.type = type, .value = value});
}
