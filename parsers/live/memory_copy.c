/*
 * Which memory of a held process is copied. The live part of each stack always is. So is all its
 * private data if that fits the limit; where it does not, just what the registers point at. Code
 * and constants are left to the files.
 */
#include <stdlib.h>
#include <sys/uio.h>

#include "parsers/live/snapshot.h"

enum {
    PAGE = 4096,
    RED_ZONE = 512,               /* what a function may use below its stack pointer */
    FREE_STACK_SIZE = 256 * 1024, /* more than this counts against the limit */
    MAX_STACK_SIZE = 16 << 20,
    MAX_GUARD_SIZE = 1 << 20,       /* how far a stack pointer can have run over */
    THREAD_BLOCK_REACH = 32 * 1024, /* from the thread pointer to errno and the descriptor */
};

struct range {
    uint64_t start;
    uint64_t end;
    size_t mapping;
};

enum treatment {
    TREATMENT_NONE,
    TREATMENT_STACK,
    TREATMENT_WHOLE,
};

struct plan {
    struct arena arena;
    proc_mappings mappings;
    enum treatment *treatments; /* one for each mapping */
    VECTOR(struct range) ranges;
    uint64_t room;
};

static void plan_release(struct plan *plan)
{
    arena_release(&plan->arena);
}

/* The first mapping that ends after the address, or the count of mappings. */
static size_t find_mapping(const struct plan *plan, uint64_t address)
{
    size_t low = 0;
    for (size_t high = plan->mappings.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (plan->mappings.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Reading a device's memory can act on the device. */
static bool is_safe_to_read(const struct proc_mapping *mapping)
{
    struct slice name = slice_of(mapping->name);
    bool is_device = slice_starts_with(name, "/dev/") && !slice_starts_with(name, "/dev/shm/") &&
                     !slice_starts_with(name, "/dev/zero");
    return mapping->is_readable && !is_device && !slice_starts_with(name, "[vvar");
}

static void add_range(struct plan *plan, size_t index, uint64_t start, uint64_t end)
{
    const struct proc_mapping *mapping = &plan->mappings.items[index];
    start = start > mapping->start ? start & -(uint64_t)PAGE : mapping->start;
    end = end < mapping->end ? (end + PAGE - 1) & -(uint64_t)PAGE : mapping->end;
    if (start < end && is_safe_to_read(mapping))
        VECTOR_ADD(&plan->arena, plan->ranges, (struct range){start, end, index});
}

static bool take_room(struct plan *plan, uint64_t size)
{
    if (size > plan->room)
        return false;
    plan->room -= size;
    return true;
}

static void add_stack(struct plan *plan, uint64_t pointer)
{
    size_t index = find_mapping(plan, pointer);
    if (index < plan->mappings.count && !plan->mappings.items[index].is_readable)
        index++;
    if (index >= plan->mappings.count ||
        plan->mappings.items[index].start > pointer + MAX_GUARD_SIZE)
        return;

    const struct proc_mapping *mapping = &plan->mappings.items[index];
    uint64_t size =
        mapping->end - pointer < MAX_STACK_SIZE ? mapping->end - pointer : MAX_STACK_SIZE;
    if (size > FREE_STACK_SIZE && !take_room(plan, size - FREE_STACK_SIZE))
        size = FREE_STACK_SIZE;
    add_range(plan, index, pointer - RED_ZONE, pointer + size);

    /* A fiber's stack, or a signal handler's, may lie among other data. */
    bool is_among_data = mapping->is_file || strcmp(mapping->name, "[heap]") == 0 ||
                         (index > 0 && mapping[-1].is_file && mapping[-1].end == mapping->start);
    if (!is_among_data || strcmp(mapping->name, "[stack]") == 0)
        plan->treatments[index] = TREATMENT_STACK;
}

/* The loader makes some data read-only once it has filled that in. */
static bool is_private_data(const struct plan *plan, size_t index)
{
    const struct proc_mapping *mapping = &plan->mappings.items[index];
    if (mapping->is_shared || !is_safe_to_read(mapping))
        return false;
    if (mapping->is_writable || !mapping->is_file)
        return true;
    return !mapping->is_executable && index + 1 < plan->mappings.count && mapping[1].is_writable &&
           strcmp(mapping[1].name, mapping->name) == 0;
}

static int compare_sizes(const void *first, const void *second)
{
    const struct range *a = first;
    const struct range *b = second;
    return (a->end - a->start > b->end - b->start) - (a->end - a->start < b->end - b->start);
}

/* Smallest first, so that one huge heap does not crowd out the variables. */
static void add_data(struct plan *plan)
{
    VECTOR(struct range) candidates = {0};
    for (size_t i = 0; i < plan->mappings.count; i++) {
        const struct proc_mapping *mapping = &plan->mappings.items[i];
        if (mapping->is_file && mapping->file_offset == 0 && !mapping->is_shared)
            add_range(plan, i, mapping->start, mapping->start + PAGE); /* it has the build ID */
        if (strcmp(mapping->name, "[vdso]") == 0)
            add_range(plan, i, mapping->start, mapping->end);
        else if (plan->treatments[i] == TREATMENT_NONE && is_private_data(plan, i))
            VECTOR_ADD(&plan->arena, candidates, (struct range){mapping->start, mapping->end, i});
    }
    if (candidates.count > 0)
        qsort(candidates.items, candidates.count, sizeof(struct range), compare_sizes);
    VECTOR_FOR_EACH (whole, candidates) {
        if (!take_room(plan, whole->end - whole->start))
            break;
        VECTOR_ADD(&plan->arena, plan->ranges, *whole);
        plan->treatments[whole->mapping] = TREATMENT_WHOLE;
    }
}

static void add_surroundings(struct plan *plan, uint64_t address, uint64_t reach, size_t own_stack)
{
    size_t index = find_mapping(plan, address);
    if (index == plan->mappings.count || index == own_stack ||
        plan->treatments[index] == TREATMENT_WHOLE)
        return;
    const struct proc_mapping *mapping = &plan->mappings.items[index];
    bool can_differ_from_file = mapping->is_writable || !mapping->is_file;
    if (address >= mapping->start && can_differ_from_file)
        add_range(plan, index, address > reach ? address - reach : 0, address + reach);
}

/* A lock that a thread waits for is in one of its registers, wherever the lock lies. */
static void add_targets(struct plan *plan, const struct live_thread *thread)
{
    static const uint64_t object_reach = 256;

    const struct architecture *architecture = host_architecture();
    uint64_t pointer = thread->registers.values[architecture->stack_pointer];
    size_t own_stack = find_mapping(plan, pointer);
    if (own_stack < plan->mappings.count &&
        plan->mappings.items[own_stack].end - pointer > FREE_STACK_SIZE)
        own_stack = plan->mappings.count;

    for (int i = 0; i < architecture->register_count; i++)
        add_surroundings(plan, thread->registers.values[i], object_reach, own_stack);
    add_surroundings(plan, thread->sleep.arguments[0], object_reach, own_stack);
    add_surroundings(plan, (uint64_t)thread->thread_pointer.value, THREAD_BLOCK_REACH, own_stack);
}

static int compare_starts(const void *first, const void *second)
{
    const struct range *a = first;
    const struct range *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

/* Returns their total size. */
static size_t join_ranges(struct plan *plan)
{
    if (plan->ranges.count > 0)
        qsort(plan->ranges.items, plan->ranges.count, sizeof(struct range), compare_starts);
    size_t count = 0;
    VECTOR_FOR_EACH (range, plan->ranges) {
        struct range *last = count > 0 ? &plan->ranges.items[count - 1] : NULL;
        if (last && last->mapping == range->mapping && range->start <= last->end)
            last->end = range->end > last->end ? range->end : last->end;
        else
            plan->ranges.items[count++] = *range;
    }
    plan->ranges.count = count;

    size_t size = 0;
    VECTOR_FOR_EACH (range, plan->ranges)
        size += range->end - range->start;
    return size;
}

static void start_segment(struct snapshot *snapshot, const struct proc_mapping *mapping,
                          uint64_t address)
{
    struct elf_segment segment = {
        .type = PT_LOAD,
        .flags = (mapping->is_readable ? PF_R : 0) | (mapping->is_writable ? PF_W : 0) |
                 (mapping->is_executable ? PF_X : 0),
        .address = address,
        .memory_size = mapping->end - address,
    };
    VECTOR_ADD(&snapshot->arena, snapshot->segments, segment);
}

/* A segment holds bytes only from its start, so a range inside a mapping splits that. */
static void copy_range(struct snapshot *snapshot, const struct range *range, size_t offset)
{
    struct elf_segment *segment = VECTOR_LAST(snapshot->segments);
    if (segment->address < range->start) {
        segment->memory_size = range->start - segment->address;
        start_segment(snapshot, &snapshot->mappings.items[range->mapping], range->start);
        segment = VECTOR_LAST(snapshot->segments);
    }

    size_t size = range->end - range->start;
    struct iovec here = {snapshot->memory.data + offset, size};
    struct iovec there = {(void *)range->start, size}; /* NOLINT(performance-no-int-to-ptr) */
    ssize_t copied = process_vm_readv(snapshot->task.thread, &here, 1, &there, 1, 0);
    segment->offset = offset;
    segment->file_size = copied > 0 ? (uint64_t)copied : 0;
}

/* Getting fresh pages takes longer than filling them, so that is done while the process runs. */
void memory_prepare_copy(struct snapshot *snapshot)
{
    uint64_t resident = (uint64_t)snapshot->status.resident_kilobytes.value * 1024;
    size_t size = resident < snapshot->options.max_copy ? resident : snapshot->options.max_copy;
    buffer_add_repeated(&snapshot->memory, '\0', size);
    buffer_truncate(&snapshot->memory, 0);
}

void memory_copy(struct snapshot *snapshot)
{
    CLEANUP(plan_release)
    struct plan plan = {.mappings = snapshot->mappings, .room = snapshot->options.max_copy};
    plan.treatments = arena_allocate(&plan.arena, plan.mappings.count + 1, sizeof(enum treatment));
    int stack_pointer = host_architecture()->stack_pointer;
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if (register_is_known(&(*thread)->registers, stack_pointer))
            add_stack(&plan, (*thread)->registers.values[stack_pointer]);
    }
    add_data(&plan);
    VECTOR_FOR_EACH (thread, snapshot->threads)
        add_targets(&plan, *thread);
    buffer_extend(&snapshot->memory, join_ranges(&plan));

    size_t next = 0;
    size_t offset = 0;
    for (size_t i = 0; i < plan.mappings.count; i++) {
        start_segment(snapshot, &plan.mappings.items[i], plan.mappings.items[i].start);
        for (; next < plan.ranges.count && plan.ranges.items[next].mapping == i; next++) {
            copy_range(snapshot, &plan.ranges.items[next], offset);
            offset += plan.ranges.items[next].end - plan.ranges.items[next].start;
        }
    }
}
