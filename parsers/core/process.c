/* Opening an ELF file as a process. */
#include "parsers/core/process.h"

#include <stdlib.h>

#include "base/hash.h"

static const struct architecture *const architectures[] = {
    &arch_x86_64, &arch_aarch64, &arch_ppc64, &arch_ppc64le, &arch_riscv64,
};

static const char *machine_name(struct arena *arena, unsigned machine)
{
    static const struct {
        unsigned machine;
        const char *name;
    } names[] = {
        {EM_386, "x86"},         {EM_X86_64, "x86-64"},       {EM_ARM, "Arm"},
        {EM_AARCH64, "aarch64"}, {EM_PPC, "PowerPC"},         {EM_PPC64, "ppc64"},
        {EM_S390, "s390"},       {EM_MIPS, "MIPS"},           {EM_SPARCV9, "SPARC"},
        {EM_RISCV, "RISC-V"},    {EM_LOONGARCH, "LoongArch"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].machine == machine)
            return names[i].name;
    }
    return arena_format(arena, "machine %u", machine);
}

static struct error *find_architecture(struct process *process)
{
    const struct elf_headers *headers = &process->headers;
    for (size_t i = 0; headers->is_64_bit && i < COUNT_OF(architectures); i++) {
        if (architectures[i]->machine == headers->machine &&
            architectures[i]->is_big_endian == headers->is_big_endian)
            process->architecture = architectures[i];
    }
    if (process->architecture)
        return NULL;

    struct error *error = error_new(
        "is a %d-bit ELF %s for %s; only 64-bit x86-64, aarch64, ppc64 and riscv64 are read",
        headers->is_64_bit ? 64 : 32, process_is_core(process) ? "core dump" : "file",
        machine_name(&process->arena, headers->machine));
    if (!process_is_core(process))
        error->kind = ERROR_UNRECOGNISED;
    return error;
}

static int compare_segments(const void *first, const void *second)
{
    const struct elf_segment *a = first;
    const struct elf_segment *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

static void sort_segments(struct process *process)
{
    VECTOR_FOR_EACH (segment, process->headers.segments) {
        if (segment->type == PT_LOAD && segment->memory_size > 0)
            VECTOR_ADD(&process->arena, process->segments, *segment);
    }
    if (process->segments.count > 0)
        qsort(process->segments.items, process->segments.count, sizeof(struct elf_segment),
              compare_segments);
}

struct error *process_open(struct process *process, const char *path, struct slice bytes)
{
    *process = (struct process){.path = path, .bytes = bytes};
    const struct elf_headers *headers = &process->headers;
    if (!elf_read_headers(&process->arena, bytes, &process->headers))
        return error_new("is cut short inside its ELF header");
    if (headers->type != ET_CORE && headers->type != ET_EXEC && headers->type != ET_DYN)
        return error_unrecognised("is an ELF file, but no core dump, program or library");
    TRY(find_architecture(process));

    if (process_is_core(process) && headers->system != ELFOSABI_NONE &&
        headers->system != ELFOSABI_LINUX) {
        return error_new("is a core dump from %s; only Linux's are read",
                         headers->system == ELFOSABI_FREEBSD ? "FreeBSD" : "another system");
    }
    sort_segments(process);
    if (process_is_core(process))
        notes_read(process);
    return NULL;
}

void process_close(struct process *process)
{
    VECTOR_FOR_EACH (module, process->modules)
        module_close(*module);
    VECTOR_FOR_EACH (bytes, process->bundled_bytes)
        file_range_unmap(bytes);
    arena_release(&process->arena);
    *process = (struct process){0};
}

bool process_is_core(const struct process *process)
{
    return process->headers.type == ET_CORE;
}

uint64_t process_fingerprint(const struct process *process)
{
    static const size_t sample_size = 16 << 10;
    static const size_t max_samples = 64;

    uint64_t hash = hash_slice(process->bytes.size, slice_first(process->bytes, sample_size));
    const struct elf_segment *notes = elf_find_segment(&process->headers, PT_NOTE);
    if (notes)
        hash = hash_slice(hash, elf_segment_bytes(process->bytes, notes));

    for (size_t i = 0; i < process->segments.count && i < max_samples; i++) {
        struct slice bytes = elf_segment_bytes(process->bytes, &process->segments.items[i]);
        hash = hash_slice(hash, slice_first(bytes, sample_size));
    }
    return hash;
}
