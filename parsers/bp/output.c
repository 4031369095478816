#include "parsers/bp/output.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* Past this, a file is noise, and more places would tell nobody anything. */
    MAX_FAULTS = 100000
};

static struct bp_file *add_file(struct bp_output *output, const char *path, enum bp_role role)
{
    struct bp_file *file = ARENA_NEW(&output->arena, struct bp_file);
    *file = (struct bp_file){file_tree_name(output->tree, &output->arena, path), role,
                             .bytes = slice_of(""), .is_member = output->tree != NULL,
                             .is_missing = true};
    VECTOR_ADD(&output->arena, output->files, file);
    return file;
}

struct error *output_add_file(struct bp_output *output, const char *path, enum bp_role role,
                              struct bp_file **file)
{
    *file = add_file(output, path, role);
    (*file)->is_missing = file_tree_kind(output->tree, path) == FILE_ABSENT;
    if (!output->tree)
        (*file)->seal = seal_take_at(path);
    return (*file)->is_missing ? NULL : file_tree_map(output->tree, path, &(*file)->bytes);
}

struct bp_file *output_subfile(struct bp_output *output, uint32_t number)
{
    struct bp_file *file = map_get(&output->subfiles, number);
    if (file)
        return file;

    bool is_directory = output->top->role != BP_TOP;
    file = add_file(output, subfile_path(&output->arena, output->path, is_directory, number),
                    BP_SUBFILE);
    file->number = number;
    map_put(&output->subfiles, &output->arena, number, file);
    output_add_missing_file(output, file);
    return file;
}

struct bp_step *output_step(struct bp_output *output, uint32_t time)
{
    struct bp_step *step = map_get(&output->steps_by_time, time);
    if (!step) {
        step = ARENA_NEW(&output->arena, struct bp_step);
        step->time = time;
        map_put(&output->steps_by_time, &output->arena, time, step);
        VECTOR_ADD(&output->arena, output->steps, step);
    }
    return step;
}

static int compare_steps(const void *first, const void *second)
{
    const struct bp_step *a = *(struct bp_step *const *)first;
    const struct bp_step *b = *(struct bp_step *const *)second;
    return (a->time > b->time) - (a->time < b->time);
}

void output_sort_steps(struct bp_output *output)
{
    if (output->steps.count > 0)
        qsort(output->steps.items, output->steps.count, sizeof(struct bp_step *), compare_steps);
    for (size_t i = 0; i < output->steps.count; i++)
        output->steps.items[i]->number = (uint32_t)i + 1;
}

void output_add_fault(struct bp_output *output, struct bp_fault fault)
{
    if (output->faults.count < MAX_FAULTS)
        VECTOR_ADD(&output->arena, output->faults, fault);
}

void output_add_missing_file(struct bp_output *output, const struct bp_file *file)
{
    bool holds_steps = file->role == BP_SUBFILE || output->version == 5;
    struct bp_fault fault = {BP_MISSING, BP_FILE, file, .last_time = holds_steps ? UINT32_MAX : 0};
    fault.detail = file->is_missing ? "the file is missing" : "the file is empty";

    bool is_first_subfile =
        file->role == BP_SUBFILE && file->number == 0 && output->top->role == BP_TOP;
    const char *other =
        is_first_subfile && file->is_missing ? locate_misnamed_subfile(output) : NULL;
    if (other) {
        fault.detail = arena_format(&output->arena,
                                    "the file is missing, but %s is there: when an output is "
                                    "renamed, its subfiles must be too",
                                    other);
    }
    output_add_fault(output, fault);
}

struct bp_variable *output_variable(struct bp_output *output, uint64_t key)
{
    struct bp_variable *variable = map_get(&output->variables_by_key, key);
    if (!variable) {
        variable = ARENA_NEW(&output->arena, struct bp_variable);
        variable->key = key;
        variable->position = output->variables.count;
        map_put(&output->variables_by_key, &output->arena, key, variable);
        VECTOR_ADD(&output->arena, output->variables, variable);
    }
    return variable;
}

void output_widen_range(const struct bp_output *output, const struct bp_block *block)
{
    struct bp_variable *variable = block->variable;
    const struct bp_summary *summary = &block->summary;
    const char *low = summary->value.size ? summary->value.data : summary->minimum;
    const char *high = summary->value.size ? summary->value.data : summary->maximum;
    if (!low || !high || !bp_type_is_ordered(variable->type) ||
        (summary->value.size == 0 && block->size == 0))
        return;

    uint64_t minimum = bp_key_at(variable->type, low, output->dialect.is_big_endian);
    uint64_t maximum = bp_key_at(variable->type, high, output->dialect.is_big_endian);
    if (minimum > maximum)
        return;
    if (!variable->has_range || minimum < variable->minimum)
        variable->minimum = minimum;
    if (!variable->has_range || maximum > variable->maximum)
        variable->maximum = maximum;
    variable->has_range = true;
}

/* 0 unless it is part of a global array. ADIOS 1 gives its dimension for time a size of 0. */
static float share_of(const struct bp_dimensions *dimensions)
{
    double held = 1;
    double all = 0;
    for (size_t i = 0; i < dimensions->count; i++) {
        uint64_t size = bp_dimension(dimensions, dimensions->shape, i);
        if (size >= BP_LOCAL_VALUE)
            return 0;
        held *= (double)bp_dimension(dimensions, dimensions->counts, i);
        if (size > 0)
            all = (all > 0 ? all : 1) * (double)size;
    }
    return all > 0 && held <= all ? (float)(held / all) : 0;
}

void output_count_block(struct bp_output *output, struct bp_part *part,
                        const struct bp_block *block)
{
    struct bp_variable *variable = block->variable;
    variable->dimensions = block->summary.dimensions;
    variable->is_compressed |= block->is_compressed;
    output_widen_range(output, block);
    if (!part) {
        variable->lost_block_count++;
        return;
    }

    variable->block_count++;
    part->block_count++;
    if (block->summary.value.size > 0)
        return;
    if (!part->shared || part->shared == variable) {
        float share = share_of(&block->summary.dimensions);
        part->share += share;
        part->shared = part->share > 0 ? variable : NULL;
    }
    payload_glance(output, part, block);
}

struct bp_attribute *output_latest_attribute(const struct bp_output *output, uint64_t name_hash)
{
    const size_t *position = map_get(&output->latest_attributes, name_hash);
    return position ? &output->attributes.items[*position] : NULL;
}

void output_add_attribute(struct bp_output *output, uint64_t name_hash,
                          struct bp_attribute attribute)
{
    size_t *position = ARENA_NEW(&output->arena, size_t);
    *position = output->attributes.count;
    map_put(&output->latest_attributes, &output->arena, name_hash, position);
    VECTOR_ADD(&output->arena, output->attributes, attribute);
}

/* ADIOS 1 counts time as a dimension of a global array, but only in its list of counts. */
void dimensions_add_list(struct buffer *out, const struct bp_variable *variable,
                         const struct bp_dimensions *dimensions, const char *list)
{
    size_t count = dimensions->count;
    size_t first = 0;
    if (count > 1 && bp_dimension(dimensions, dimensions->shape, 0) > 0 &&
        bp_dimension(dimensions, dimensions->shape, count - 1) == 0) {
        count--;
        first = list == dimensions->counts && !variable->is_column_major;
    }

    buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        size_t index = first + (variable->is_column_major ? count - 1 - i : i);
        buffer_add_format(out, "%s%" PRIu64, i > 0 ? "," : "",
                          bp_dimension(dimensions, list, index));
    }
    buffer_add_char(out, ']');
}

struct integer zeros_around(struct slice bytes, uint64_t offset, uint64_t floor, size_t length)
{
    if (offset >= bytes.size || bytes.data[offset] != 0)
        return (struct integer){0};
    uint64_t start = offset;
    while (start > floor && bytes.data[start - 1] == 0)
        start--;
    uint64_t end = offset;
    while (end < bytes.size && end - start < length && bytes.data[end] == 0)
        end++;
    return (struct integer){end - start >= length, (int64_t)start};
}

int compare_numbers(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

const char *attribute_text(struct bp_output *output, struct buffer *text)
{
    if (text->size >= MAX_ATTRIBUTE_TEXT) {
        buffer_truncate(text, MAX_ATTRIBUTE_TEXT);
        buffer_add(text, "...");
    }
    return arena_copy(&output->arena, buffer_slice(text));
}
