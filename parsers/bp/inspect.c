/* The whole examination of an output, from its path to its steps and faults. */
#include "base/file.h"
#include "base/hash.h"
#include "base/mapping.h"
#include "parsers/bp/group.h"
#include "parsers/bp/header.h"
#include "parsers/bp/v5.h"

bool part_read_blocks(struct bp_output *output, const struct bp_step *step,
                      const struct bp_part *part)
{
    output->blocks.count = 0;
    if (output->version == 5)
        return v5_read_blocks(output, step, part);
    if (!group_read(output->group, &output->arena, &output->dialect, part->file->bytes,
                    part->offset))
        return false;
    catalogue_blocks(output, part->file);
    return true;
}

static struct error *add_member(struct bp_output *output, const char *name, enum bp_role role,
                                struct bp_file **file)
{
    return output_add_file(output, arena_format(&output->arena, "%s/%s", output->path, name), role,
                           file);
}

/* Only version 4 has headers outside md.idx, and only version 5 has mmd.0. */
static int find_version(const struct bp_output *output, bool has_formats)
{
    VECTOR_FOR_EACH (file, output->files) {
        if (*file != output->top && header_version((*file)->bytes) == 4)
            return 4;
    }
    return has_formats || header_version(output->top->bytes) == 5 ? 5 : 4;
}

static struct error *read_directory(struct bp_output *output)
{
    TRY(add_member(output, "md.idx", BP_STEPS, &output->top));
    TRY(add_member(output, "md.0", BP_METADATA, &output->metadata));
    TRY(locate_subfiles(output));
    TRY(add_member(output, "mmd.0", BP_FORMATS, &output->formats));
    output->version = find_version(output, !output->formats->is_missing);
    if (output->version == 5) {
        v5_read(output);
        return NULL;
    }

    mapping_close(output->formats->bytes);
    output->formats = NULL;
    output->files.count--;
    v4_read(output);
    return NULL;
}

static size_t first_step_from(const struct bp_output *output, uint64_t time)
{
    size_t low = 0;
    for (size_t high = output->steps.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (output->steps.items[middle]->time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A fault has the times that it can have hit. They are narrowed to the steps that are not whole. */
static void narrow_faults(struct bp_output *output, int64_t *cover)
{
    size_t count = output->steps.count;
    size_t *next_lost = arena_allocate(&output->arena, count + 1, sizeof(size_t));
    size_t *lost_before = arena_allocate(&output->arena, count + 1, sizeof(size_t));
    next_lost[count] = count;
    for (size_t i = count; i-- > 0;)
        next_lost[i] = output->steps.items[i]->is_whole ? next_lost[i + 1] : i;
    for (size_t i = 0; i < count; i++)
        lost_before[i + 1] = output->steps.items[i]->is_whole ? lost_before[i] : i;

    VECTOR_FOR_EACH (fault, output->faults) {
        size_t first = first_step_from(output, fault->first_time);
        size_t end = fault->last_time ? first_step_from(output, (uint64_t)fault->last_time + 1) : 0;
        if (next_lost[first] < end && fault->damage != BP_WRONG_LENGTH) {
            fault->first_step = output->steps.items[next_lost[first]];
            fault->last_step = output->steps.items[lost_before[end]];
            cover[first]++;
            cover[end]--;
        } else if (first + 1 == end && fault->first_time == fault->last_time) {
            fault->first_step = fault->last_step = output->steps.items[first];
        }
    }
}

static void add_unexplained(struct bp_output *output, const struct bp_step *step)
{
    struct bp_fault fault = {
        BP_INCOMPLETE,      BP_DATA, output->top, output->top->bytes.size, step->reason,
        .first_step = step, step};
    if (output->version < 5 && step->parts.count > 0) {
        const struct bp_part *last = *VECTOR_LAST(step->parts);
        fault.file = last->file;
        fault.offset = last->offset + last->size;
    }
    output_add_fault(output, fault);
}

/* Each step that is lost, or that the readers do not list, gets some fault that accounts for it. */
static void account_for_steps(struct bp_output *output)
{
    int64_t *cover = arena_allocate(&output->arena, output->steps.count + 1, sizeof(int64_t));
    narrow_faults(output, cover);
    bool is_index_bad = output->active.file != NULL;
    VECTOR_FOR_EACH (fault, output->faults) {
        /* A cut in the data takes with it the index that came after. */
        is_index_bad |= fault->file->role != BP_SUBFILE &&
                        (fault->region != BP_DATA || fault->damage == BP_CUT);
    }

    int64_t depth = 0;
    for (size_t i = 0; i < output->steps.count; i++) {
        const struct bp_step *step = output->steps.items[i];
        depth += cover[i];
        bool is_explained =
            depth > 0 || (is_index_bad && (output->version == 5 || output->active.file));
        if (!step->is_whole && !is_explained) {
            add_unexplained(output, step);
        } else if (step->is_whole && !step->is_visible && !is_index_bad) {
            output_add_fault(output, (struct bp_fault){BP_MISSING, BP_INDEX, output->top,
                                                       output->top->bytes.size,
                                                       "the index lacks steps that the data has",
                                                       .first_step = step, step});
            is_index_bad = true;
        }
    }
}

static void settle_v5_steps(struct bp_output *output)
{
    VECTOR_FOR_EACH (item, output->steps) {
        struct bp_step *step = *item;
        if (!step->reason && step_count_good_parts(step) < step->expected_parts)
            step->reason = "some writers' data is damaged";
        step->is_whole = !step->reason;
    }
}

/* A file that was lost on its way here says nothing about the job that wrote the output. */
static struct error *check_all_unpacked(const struct bp_output *output)
{
    const struct file_tree *tree = output->tree;
    bool is_alone = tree && file_tree_kind(tree, ".") == FILE_REGULAR;
    VECTOR_FOR_EACH (file, output->files) {
        if ((*file)->is_missing && is_alone)
            return error_new("is one file of a BP output that has several: give them all, as they "
                             "are or in one archive");
        if ((*file)->is_missing && tree && tree->is_partial)
            return error_new("lacks %s, which may be among what could not be unpacked, so it was "
                             "not diagnosed",
                             (*file)->path);
    }
    return NULL;
}

struct error *output_inspect(struct bp_output *output, const char *path, bool is_deep)
{
    return output_inspect_in(output, NULL, path, is_deep);
}

struct error *output_inspect_in(struct bp_output *output, const struct file_tree *tree,
                                const char *path, bool is_deep)
{
    *output = (struct bp_output){.tree = tree};
    output->name = file_tree_name(tree, &output->arena, path);
    output->path = arena_copy(&output->arena, slice_of(path));
    output->group = ARENA_NEW(&output->arena, struct group);
    mapping_take_loss();
    TRY(file_tree_kind(tree, path) == FILE_DIRECTORY ? read_directory(output) : v3_read(output));

    if (output->version == 5) {
        payloads_check(output, is_deep);
        settle_v5_steps(output);
    } else {
        steps_gather(output);
        if (output->version == 4)
            header_find_activity(output);
        payloads_check(output, is_deep);
        steps_settle(output);
        ranks_assign(output);
    }
    account_for_steps(output);
    TRY(check_all_unpacked(output));
    return output_check_unchanged(output);
}

struct error *output_check_unchanged(const struct bp_output *output)
{
    VECTOR_FOR_EACH (file, output->files)
        TRY(error_within(seal_check_at(&(*file)->seal, (*file)->path), "%s", (*file)->path));
    return mapping_take_loss() ? error_new("a file shrank, or could not be read from its disk")
                               : NULL;
}

void output_release(struct bp_output *output)
{
    VECTOR_FOR_EACH (file, output->files)
        mapping_close((*file)->bytes);
    arena_release(&output->arena);
    *output = (struct bp_output){0};
}

uint64_t output_fingerprint(const struct bp_output *output)
{
    static const size_t sample_size = 4096;

    uint64_t hash = 0;
    VECTOR_FOR_EACH (file, output->files) {
        struct slice bytes = (*file)->bytes;
        hash = hash_slice(hash_number(hash, bytes.size), slice_first(bytes, sample_size));
        if (bytes.size > sample_size)
            hash = hash_slice(hash, slice_from(bytes, bytes.size - sample_size));
    }
    return hash;
}
