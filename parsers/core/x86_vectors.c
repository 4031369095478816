/* The registers that the instructions FXSAVE and XSAVE store, as a core's notes hold them. */
#include "parsers/core/process.h"

enum {
    MXCSR_OFFSET = 24,
    XMM_OFFSET = 160,
    ENABLED_OFFSET = 464, /* a bit for each component that the processor has */
    IN_USE_OFFSET = 512,  /* and for each that is not all zeros */
    YMM_OFFSET = 576,
    YMM_END = 832,
    MASKS_SIZE = 64,
    ZMM_HALVES_SIZE = 512,
    ZMM_REST_SIZE = 1024,
    /* Intel leaves room here for MPX, whether it has that or not, and AMD leaves none. */
    INTEL_GAP = 256,
    LOW_VECTORS = 16,
};

enum component {
    COMPONENT_YMM = 2,
    COMPONENT_MASKS = 5,
    COMPONENT_ZMM_HALVES = 6,
    COMPONENT_ZMM_REST = 7,
};

static const struct cursor absent = {.has_failed = true};

static bool has_bit(struct slice area, uint64_t offset, enum component component)
{
    struct cursor bits = cursor_at(area, offset, false);
    return cursor_number(&bits, 8) >> component & 1;
}

static struct cursor field_of(struct slice area, enum component component, uint64_t offset)
{
    static const char zeros[8];

    if (!has_bit(area, ENABLED_OFFSET, component) || offset + sizeof(zeros) > area.size)
        return absent;
    if (!has_bit(area, IN_USE_OFFSET, component))
        return (struct cursor){{zeros, sizeof(zeros)}};
    return cursor_at(area, offset, false);
}

/*
 * Only the note's size tells the two layouts apart. gdb before version 14 reads AMD's as if it were
 * Intel's and writes the wrong bytes, and nothing shows which gdb it was.
 */
static struct cursor avx512_field(const struct process *process, struct slice area,
                                  enum component component, uint64_t offset)
{
    size_t intel_size = YMM_END + INTEL_GAP + MASKS_SIZE + ZMM_HALVES_SIZE + ZMM_REST_SIZE;
    bool is_intel = area.size >= intel_size;
    if (is_intel && process->writer == WRITER_DEBUGGER)
        return absent;
    return field_of(area, component, offset + (is_intel ? YMM_END + INTEL_GAP : YMM_END));
}

struct cursor x86_find_vector(const struct process *process, const struct vector_notes *notes,
                              unsigned number, unsigned part)
{
    struct slice area = notes->extended;
    if (number >= LOW_VECTORS)
        return avx512_field(process, area, COMPONENT_ZMM_REST,
                            MASKS_SIZE + ZMM_HALVES_SIZE + 64 * (number - LOW_VECTORS) + 8 * part);
    if (part >= 4)
        return avx512_field(process, area, COMPONENT_ZMM_HALVES,
                            MASKS_SIZE + 32 * number + 8 * (part - 4));
    if (part >= 2)
        return field_of(area, COMPONENT_YMM, YMM_OFFSET + 16 * number + 8 * (part - 2));
    return cursor_at(notes->floats, XMM_OFFSET + 16 * number + 8 * part, false);
}

bool x86_read_control(const struct process *process, const struct vector_notes *notes,
                      const char *name, uint64_t *value)
{
    struct cursor field = absent;
    bool is_mxcsr = strcmp(name, "mxcsr") == 0;
    if (is_mxcsr)
        field = cursor_at(notes->floats, MXCSR_OFFSET, false);
    else if (name[0] == 'k' && name[1] >= '0' && name[1] <= '7')
        field =
            avx512_field(process, notes->extended, COMPONENT_MASKS, 8 * (uint64_t)(name[1] - '0'));
    *value = cursor_number(&field, is_mxcsr ? 4 : 8);
    return !field.has_failed;
}
