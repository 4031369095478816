/* Reads a data file's process groups in order, trusting no index, and searches on after damage. */
#include <inttypes.h>

#include "parsers/bp/group.h"
#include "parsers/bp/index.h"

enum {
    /* Text can look like the start of a group. Trying those may cost this much per byte of file. */
    SEARCH_EFFORT = 4,
};

/* As a group's end: none has just been read, so none can have reserved room after itself. */
static const uint64_t no_group = UINT64_MAX;

struct walker {
    struct bp_output *output;
    struct bp_file *file;
    struct group *group;
    uint64_t effort_left;
    bool is_striped;
};

static bool read_group_at(struct walker *walker, uint64_t offset)
{
    struct bp_output *output = walker->output;
    return group_read(walker->group, &output->arena, &output->dialect, walker->file->bytes, offset);
}

static void check_lengths(struct walker *walker)
{
    struct bp_output *output = walker->output;
    const struct group *group = walker->group;
    struct bp_fault fault = {BP_WRONG_LENGTH,           BP_DATA,    walker->file, group->offset,
                             .first_time = group->time, group->time};
    if (!group_has_right_length(group, &output->dialect, walker->file->bytes.size)) {
        fault.detail = arena_format(
            &output->arena, "a process group of %" PRIu64 " bytes gives its length as %" PRIu64,
            group->end - group->offset, group->declared_size);
        output_add_fault(output, fault);
    }
    VECTOR_FOR_EACH (record, group->records) {
        if (!record->has_wrong_length)
            continue;
        fault.offset = record->offset;
        fault.detail = "the length of a variable's record is wrong";
        output_add_fault(output, fault);
    }
}

static void add_part(struct walker *walker)
{
    struct bp_output *output = walker->output;
    struct bp_file *file = walker->file;
    const struct group *group = walker->group;
    struct bp_part part = {file, group->offset, group->end - group->offset, group->time};
    part.follows_gap = file->gaps.count > 0 && VECTOR_LAST(file->gaps)->end == group->offset &&
                       !VECTOR_LAST(file->gaps)->is_padding;
    part.is_suspect = part.follows_gap;
    walker->is_striped = group->is_striped;

    check_lengths(walker);
    catalogue_blocks(output, file);
    index_tally(output, 1);
    VECTOR_FOR_EACH (block, output->blocks) {
        const struct bp_variable *variable = block->variable;
        output_count_block(output, &part, block);
        part.needs_index |= block->needs_index;
        if (is_placeless(&output->dialect, variable->type)) {
            output_step(output, part.time)->text_digest +=
                block_hash(variable->key, 0, variable->type, &block->summary);
            part.block_count--;
        } else {
            part.digest +=
                block_hash(variable->key, block->offset, variable->type, &block->summary);
        }
    }
    VECTOR_FOR_EACH (attribute, group->attributes)
        catalogue_attribute(output, attribute, group->time, false);
    VECTOR_ADD(&output->arena, file->parts, part);
}

/* An ADIOS2 writer that put nothing in a step leaves only the end of a group. */
static uint64_t skip_stubs(const struct walker *walker, uint64_t offset)
{
    const struct bp_dialect *dialect = &walker->output->dialect;
    for (;;) {
        struct cursor stub = cursor_at(walker->file->bytes, offset, dialect->is_big_endian);
        struct slice rest = stub.rest;
        uint64_t length = cursor_number(&stub, 8);
        if (dialect->has_tags && slice_starts_with(slice_from(rest, 12), "PGI]"))
            offset += 16;
        else if (!dialect->has_tags && length <= 12 && cursor_number(&stub, 4) == (uint32_t)-4)
            offset += 12;
        else
            return offset;
    }
}

/* Reads the group that follows the last one, wherever that one's writer would have put it. */
static bool read_next_group(struct walker *walker, uint64_t *offset, uint64_t limit)
{
    const struct bp_dialect *dialect = &walker->output->dialect;
    uint64_t reserved_end = walker->group->offset + walker->group->declared_size;
    bool has_reserve = !dialect->has_exact_lengths && walker->group->end == *offset &&
                       reserved_end > *offset && reserved_end <= walker->file->bytes.size;
    if (read_group_at(walker, *offset))
        return true;

    uint64_t next = dialect->is_adios2 ? skip_stubs(walker, *offset) : *offset;
    if (has_reserve && !walker->group->has_header && *offset != limit &&
        !index_starts_at(dialect, walker->file->bytes, *offset))
        next = reserved_end;
    if (next == *offset)
        return false;
    *offset = next;
    return read_group_at(walker, next);
}

/* For a group that could not be read. */
static void charge_effort(struct walker *walker)
{
    const struct group *group = walker->group;
    uint64_t effort = group->has_header ? group->end - group->offset + group->searched_size : 0;
    walker->effort_left -= effort < walker->effort_left ? effort : walker->effort_left;
}

static uint64_t find_next_group(struct walker *walker, uint64_t offset, uint64_t limit)
{
    const struct bp_dialect *dialect = &walker->output->dialect;
    do {
        charge_effort(walker);
        if (walker->effort_left == 0)
            return limit;
        offset = group_search(dialect, walker->file->bytes, offset + 1, limit);
    } while (offset < limit && !read_group_at(walker, offset));
    return offset;
}

/* A group can be torn inside a payload, and fail to parse only after that. */
static void look_for_earlier_fault(struct walker *walker, struct bp_fault *fault)
{
    struct bp_output *output = walker->output;
    VECTOR_FOR_EACH (record, walker->group->records) {
        struct bp_variable variable = {.type = record->set.type};
        struct bp_block block = {&variable, record->set.summary, record->payload_offset,
                                 record->payload_size, record->set.is_compressed};
        struct payload_check check = payload_check(output, walker->file, &block);
        if (check.verdict == PAYLOAD_DISAGREES && check.offset < fault->offset) {
            fault->offset = check.offset;
            return;
        }
    }
}

/* From the failure to read a group, and before the search for the next one. */
static struct bp_gap begin_gap(struct walker *walker)
{
    const struct group *group = walker->group;
    struct slice bytes = walker->file->bytes;
    struct bp_gap gap = {
        {BP_GARBLED, BP_DATA, walker->file, group->bad_record,
         group->has_header ? "a record of a process group cannot be read"
                           : "no process group starts here"},
        .start = group->offset,
        .time = {group->has_header, group->time},
    };

    struct integer zeros = zeros_around(bytes, group->bad_byte, group->offset, MIN_ZEROED_BYTES);
    if (zeros.known) {
        gap.fault.damage = BP_ZEROED;
        gap.fault.offset = (uint64_t)zeros.value;
        gap.fault.detail = "zeros stand in place of a process group's records";
    } else if (group->has_run_out &&
               (!group->has_header || group->declared_size >= bytes.size - group->offset - 8)) {
        gap.fault.damage = BP_CUT;
    }
    if (group->has_header && gap.fault.damage != BP_CUT)
        look_for_earlier_fault(walker, &gap.fault);
    return gap;
}

static void end_gap(struct walker *walker, struct bp_gap *gap, uint64_t end)
{
    struct bp_file *file = walker->file;
    struct bp_fault *fault = &gap->fault;
    struct slice bytes = slice_from(slice_first(file->bytes, end), gap->start);
    gap->end = end;
    gap->is_striped = walker->is_striped;
    gap->is_padding = walker->is_striped && !gap->time.known && end % STRIPE_UNIT == 0;

    if (!gap->time.known && index_shows_in(&walker->output->dialect, bytes)) {
        struct cursor head = {bytes, walker->output->dialect.is_big_endian};
        fault->damage = BP_UNWRITTEN;
        fault->offset = gap->start;
        fault->detail = arena_format(
            &walker->output->arena,
            "no process group was written here: an old index shows through, and reads as a "
            "length of %" PRIu64,
            cursor_number(&head, 8));
    } else if (!gap->time.known && end < file->bytes.size && slice_is_zeros(bytes)) {
        fault->damage = BP_UNWRITTEN;
        fault->detail = "only zeros are where a process group should be";
    } else if (fault->damage == BP_CUT && end == file->bytes.size) {
        fault->offset = end;
        fault->detail = "the file ends inside a process group";
    } else if (fault->damage == BP_CUT) {
        fault->damage = BP_GARBLED;
    }

    if (walker->effort_left == 0)
        fault->detail =
            "so much here only looks like process groups that the rest was not searched";
    if (file->parts.count > 0 && !gap->is_padding)
        VECTOR_LAST(file->parts)->is_suspect = true;
    VECTOR_ADD(&walker->output->arena, file->gaps, *gap);
}

uint64_t walk_file(struct bp_output *output, struct bp_file *file, uint64_t start, uint64_t limit)
{
    struct walker walker = {output, file, output->group, SEARCH_EFFORT * file->bytes.size};
    output->group->end = no_group;
    uint64_t offset = start;
    while (offset < file->bytes.size) {
        if (read_next_group(&walker, &offset, limit)) {
            add_part(&walker);
            offset = walker.group->end;
            continue;
        }
        if (offset >= limit)
            break;

        struct bp_gap gap = begin_gap(&walker);
        offset = find_next_group(&walker, offset, limit);
        end_gap(&walker, &gap, offset);
        output->group->end = no_group;
    }
    return offset;
}
