/*
 * No version has a checksum, so a payload can only be held against its stored minimum and maximum.
 * Writers sometimes store a range that is not the payload's: of memory outside a selection, or
 * before a span was filled. So a variable that never agrees is taken to have no ranges.
 */
#include "parsers/bp/output.h"

enum {
    /* An output with no more payload than this is checked whole. */
    MAX_ROUTINE_BYTES = 256 << 20,
    SAMPLED_STEPS = 8,
    MIN_ZEROED_VALUES = 16,
};

struct range {
    uint64_t minimum;
    uint64_t maximum;
};

/* Inlined for each size and class, so that the loop has no branch. */
static inline __attribute__((always_inline)) struct range
scan(struct slice bytes, size_t size, enum bp_class class, bool is_big_endian)
{
    struct range range = {UINT64_MAX, 0};
    for (size_t at = 0; at + size <= bytes.size; at += size) {
        uint64_t key = bp_key_of_bits(class, size, number_at(bytes.data + at, size, is_big_endian));
        range.minimum = key < range.minimum ? key : range.minimum;
        range.maximum = key > range.maximum ? key : range.maximum;
    }
    return range;
}

static struct range range_of(const struct bp_type *type, struct slice bytes, bool is_big_endian)
{
    if (type->class == BP_REAL)
        return type->size == 8 ? scan(bytes, 8, BP_REAL, is_big_endian)
                               : scan(bytes, 4, BP_REAL, is_big_endian);
    if (type->size >= 4)
        return type->size == 8 ? scan(bytes, 8, type->class, is_big_endian)
                               : scan(bytes, 4, type->class, is_big_endian);
    return type->size == 2 ? scan(bytes, 2, type->class, is_big_endian)
                           : scan(bytes, 1, type->class, is_big_endian);
}

static struct range finite_range_of(const struct bp_type *type, struct slice bytes,
                                    bool is_big_endian)
{
    struct range range = {UINT64_MAX, 0};
    for (size_t at = 0; at + type->size <= bytes.size; at += type->size) {
        uint64_t key = bp_key_at(type, bytes.data + at, is_big_endian);
        if (!bp_key_is_finite(type, key))
            continue;
        range.minimum = key < range.minimum ? key : range.minimum;
        range.maximum = key > range.maximum ? key : range.maximum;
    }
    return range;
}

static bool find_stored_range(const struct bp_output *output, const struct bp_block *block,
                              struct range *range)
{
    const struct bp_type *type = block->variable->type;
    const struct bp_summary *summary = &block->summary;
    if (block->is_compressed || !summary->minimum || !summary->maximum ||
        !bp_type_is_ordered(type) || block->size < type->size)
        return false;
    range->minimum = bp_key_at(type, summary->minimum, output->dialect.is_big_endian);
    range->maximum = bp_key_at(type, summary->maximum, output->dialect.is_big_endian);
    return true;
}

static bool holds(struct range range, uint64_t key)
{
    return key >= range.minimum && key <= range.maximum;
}

static struct slice payload_of(const struct bp_file *file, const struct bp_block *block)
{
    return slice_first(slice_from(file->bytes, block->offset), block->size);
}

static struct payload_check locate_fault(const struct bp_type *type, struct slice bytes,
                                         struct range stored, bool is_big_endian)
{
    for (size_t at = 0; at + type->size <= bytes.size; at += type->size) {
        uint64_t key = bp_key_at(type, bytes.data + at, is_big_endian);
        if (holds(stored, key) || !bp_key_is_finite(type, key))
            continue;
        struct integer zeros = zeros_around(bytes, at + type->size - 1, at, MIN_ZEROED_VALUES);
        return (struct payload_check){PAYLOAD_DISAGREES, at, zeros.known};
    }

    /* Zero is in range, so the sign of damage is that an extreme has gone. */
    static const char zeros[4 * MIN_ZEROED_VALUES];
    const char *run = memmem(bytes.data, bytes.size, zeros, sizeof(zeros));
    return (struct payload_check){PAYLOAD_DISAGREES, run ? (uint64_t)(run - bytes.data) : 0,
                                  run != NULL};
}

struct payload_check payload_check(const struct bp_output *output, const struct bp_file *file,
                                   const struct bp_block *block)
{
    const struct bp_type *type = block->variable->type;
    bool is_big_endian = output->dialect.is_big_endian;
    struct slice bytes = payload_of(file, block);
    struct range stored;
    if (!find_stored_range(output, block, &stored) || bytes.size < block->size)
        return (struct payload_check){PAYLOAD_UNCHECKABLE};

    /* ADIOS 1 leaves out what is not finite. With a NaN, ADIOS2's range depends on the order. */
    struct range found = range_of(type, bytes, is_big_endian);
    bool is_finite = bp_key_is_finite(type, found.minimum) && bp_key_is_finite(type, found.maximum);
    if (!is_finite && memcmp(&found, &stored, sizeof(found)) != 0) {
        found = finite_range_of(type, bytes, is_big_endian);
        bool promises_numbers = bp_key_is_finite(type, stored.minimum) &&
                                bp_key_is_finite(type, stored.maximum) &&
                                stored.minimum <= stored.maximum;
        bool has_numbers = found.minimum <= found.maximum;
        if (!promises_numbers ||
            (has_numbers ? output->dialect.is_adios2 : stored.minimum == stored.maximum))
            return (struct payload_check){PAYLOAD_UNCHECKABLE};
    }
    if (found.minimum == stored.minimum && found.maximum == stored.maximum)
        return (struct payload_check){PAYLOAD_AGREES};

    struct payload_check check = locate_fault(type, bytes, stored, is_big_endian);
    check.offset += block->offset;
    return check;
}

void payload_glance(struct bp_output *output, struct bp_part *part, const struct bp_block *block)
{
    const struct bp_type *type = block->variable->type;
    struct slice bytes = payload_of(part->file, block);
    struct range stored;
    part->payload_size += bytes.size;
    if (!find_stored_range(output, block, &stored) || bytes.size < block->size)
        return;
    part->checkable_size += bytes.size;

    bool is_big_endian = output->dialect.is_big_endian;
    if (!holds(stored, bp_key_at(type, bytes.data, is_big_endian)) ||
        !holds(stored, bp_key_at(type, bytes.data + bytes.size - type->size, is_big_endian)))
        part->is_suspect = true;
}

struct doubt {
    struct bp_part *part;
    const struct bp_variable *variable;
    struct payload_check check;
    uint64_t size;
    bool has_zero_range;
};

typedef VECTOR(struct doubt) doubt_list;

static void check_part(struct bp_output *output, const struct bp_step *step, struct bp_part *part,
                       doubt_list *doubts)
{
    part_read_blocks(output, step, part);
    VECTOR_FOR_EACH (block, output->blocks) {
        struct range stored;
        if (!find_stored_range(output, block, &stored))
            continue;

        struct bp_variable *variable = block->variable;
        uint64_t zero = bp_key_of_bits(variable->type->class, variable->type->size, 0);
        bool has_zero_range = stored.minimum == zero && stored.maximum == zero;
        struct payload_check check = payload_check(output, part->file, block);
        if (check.verdict == PAYLOAD_AGREES) {
            output->payloads.checked += block->size;
            variable->agreement_count += !has_zero_range;
        } else if (check.verdict == PAYLOAD_DISAGREES) {
            variable->disagreement_count++;
            VECTOR_ADD(&output->arena, *doubts,
                       (struct doubt){part, variable, check, block->size, has_zero_range});
        }
    }
}

static bool is_damage(const struct doubt *doubt)
{
    const struct bp_variable *variable = doubt->variable;
    if (variable->agreement_count > 0)
        return true;
    return !doubt->has_zero_range && (doubt->check.is_zeroed || variable->disagreement_count == 1);
}

static void settle_doubt(struct bp_output *output, const struct doubt *doubt)
{
    if (!is_damage(doubt))
        return;

    struct bp_part *part = doubt->part;
    output->payloads.checked += doubt->size;
    if (part->is_damaged)
        return;
    part->is_damaged = true;
    const char *detail = arena_format(
        &output->arena, "%s of %s disagree with their stored minimum and maximum",
        doubt->check.is_zeroed ? "zeros among the values" : "the values", doubt->variable->name);
    output_add_fault(output, (struct bp_fault){doubt->check.is_zeroed ? BP_ZEROED : BP_OUT_OF_RANGE,
                                               BP_DATA, part->file, doubt->check.offset, detail,
                                               part->time, part->time});
}

/* Returns how much could be checked. Some steps are sampled, to show which ranges are of use. */
static uint64_t survey(struct bp_output *output)
{
    uint64_t checkable = 0;
    size_t stride = 1 + output->steps.count / SAMPLED_STEPS;
    for (size_t i = 0; i < output->steps.count; i++) {
        const struct bp_step *step = output->steps.items[i];
        VECTOR_FOR_EACH (item, step->parts) {
            struct bp_part *part = *item;
            if (part->is_damaged)
                continue;
            output->payloads.all += part->payload_size;
            checkable += part->checkable_size;
            part->is_suspect |= item == step->parts.items && i % stride == 0 &&
                                part->checkable_size <= MAX_ROUTINE_BYTES / SAMPLED_STEPS;
        }
    }
    return checkable;
}

void payloads_check(struct bp_output *output, bool is_deep)
{
    bool checks_all = survey(output) <= MAX_ROUTINE_BYTES || is_deep;
    doubt_list doubts = {0};
    VECTOR_FOR_EACH (step, output->steps) {
        VECTOR_FOR_EACH (item, (*step)->parts) {
            struct bp_part *part = *item;
            if (!part->is_damaged && (checks_all || part->is_suspect))
                check_part(output, *step, part, &doubts);
            else if (!part->is_damaged)
                output->payloads.skipped += part->checkable_size;
        }
    }
    VECTOR_FOR_EACH (doubt, doubts)
        settle_doubt(output, doubt);
}
