/* A core, behind the interface in schema/image.h. */
#include "parsers/core/process.h"

#define VSYSCALL_PAGE 0xffffffffff600000

static struct slice bytes_at(void *process, uint64_t address)
{
    return memory_at(process, address);
}

/* A core does not say whether a file was mapped privately, but these never are. */
static bool is_shared_memory(const char *path)
{
    static const char *const starts[] = {"/dev/", "/SYSV", "/memfd:", "anon_inode:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (slice_starts_with(slice_of(path), starts[i]))
            return true;
    }
    return false;
}

static enum sharing sharing_at(const struct process *process, const struct module *module,
                               uint64_t address, bool is_writable)
{
    const struct file_mapping *file = memory_file_mapping_at(process, address);
    if (file && !(module && slice_starts_with(slice_of(file->path), module->path)))
        return is_shared_memory(file->path) ? SHARING_SHARED : SHARING_UNKNOWN;
    if (module && !is_writable)
        return SHARING_CONSTANT;

    /* The kernel keeps the time in a read-only page that belongs to no file. */
    bool is_listed = process->file_mappings.count > 0 && process->has_all_notes;
    return is_listed && is_writable ? SHARING_PRIVATE : SHARING_UNKNOWN;
}

bool image_is_private(const struct process *process, uint64_t address)
{
    return sharing_at(process, memory_module_at(process, address), address, true) ==
           SHARING_PRIVATE;
}

/* gcore writes no segment for the unchanged part of a file. */
static uint32_t permissions_at(const struct process *process, const struct module *module,
                               uint64_t address)
{
    const struct elf_segment *segment = memory_segment_at(process, address);
    if (segment)
        return segment->flags;
    if (module && module->file) {
        VECTOR_FOR_EACH (linked, module->file->headers.segments) {
            uint64_t start = (module->bias + linked->address) & -(uint64_t)SMALLEST_PAGE;
            if (linked->type == PT_LOAD && address >= start &&
                address < module->bias + linked->address + linked->memory_size)
                return linked->flags;
        }
    }
    return 0;
}

static struct region region_at(void *context, uint64_t address)
{
    const struct process *process = context;
    const struct module *module = memory_module_at(process, address);
    const struct elf_segment *vdso =
        memory_segment_at(process, notes_auxiliary_value(process, AT_SYSINFO_EHDR));
    uint32_t permissions = permissions_at(process, module, address);
    return (struct region){
        .is_readable = permissions & PF_R,
        .is_writable = permissions & PF_W,
        .is_executable = permissions & PF_X,
        .is_vdso = (vdso && vdso == memory_segment_at(process, address)) ||
                   address - VSYSCALL_PAGE < SMALLEST_PAGE,
        .is_unverified = module && !module->is_verified && !(permissions & PF_W) &&
                         memory_dumped_at(process, address).size == 0,
        .sharing = sharing_at(process, module, address, permissions & PF_W),
    };
}

static struct integer offset_of(void *process, uint64_t address)
{
    return memory_offset_in_core(process, address);
}

static const char *symbol_at(void *process, struct arena *arena, uint64_t address)
{
    return memory_symbol_at(process, arena, address);
}

static struct location *location_at(void *process, struct dump *dump, uint64_t address)
{
    struct code_address code = {address, .has_unwind_rules = true};
    return &locations_at(process, dump, code)->locations[0];
}

static struct image_thread thread_at(void *context, size_t index)
{
    const struct process *process = context;
    const struct process_thread *thread = &process->threads.items[index];
    return (struct image_thread){thread->row, thread->registers.values[process->architecture->pc],
                                 thread->call.number, thread->call.arguments[0]};
}

static bool read_register(void *context, size_t index, const char *name, uint64_t *value)
{
    const struct process *process = context;
    const struct architecture *architecture = process->architecture;
    const struct process_thread *thread = &process->threads.items[index];
    for (int i = 0; i < architecture->register_count; i++) {
        const char *other = architecture->register_names[i];
        if (other && strcmp(other, name) == 0) {
            *value = thread->registers.values[i];
            return true;
        }
    }
    if (strcmp(name, "tpidr_el0") == 0) {
        *value = (uint64_t)thread->thread_pointer.value;
        return thread->thread_pointer.known;
    }
    return architecture->read_control &&
           architecture->read_control(process, &thread->vector_notes, name, value);
}

static bool read_vector(void *context, size_t index, unsigned number, unsigned part,
                        uint64_t *value)
{
    const struct process *process = context;
    struct cursor field = process->architecture->find_vector(
        process, &process->threads.items[index].vector_notes, number, part);
    *value = cursor_number(&field, 8);
    return !field.has_failed;
}

static const char *name_system_call(void *process, uint64_t number)
{
    return system_call_name(process, number);
}

struct image image_of(struct process *process)
{
    return (struct image){
        .context = process,
        .architecture = process->architecture->name,
        .is_big_endian = process->headers.is_big_endian,
        .thread_count = process->threads.count,
        .bytes_at = bytes_at,
        .region_at = region_at,
        .offset_of = offset_of,
        .symbol_at = symbol_at,
        .location_at = location_at,
        .thread_at = thread_at,
        .read_register = read_register,
        .read_vector = read_vector,
        .name_system_call = name_system_call,
    };
}
