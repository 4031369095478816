/* Turns an inspected output into the rows of a case. */
#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "parsers/archive/member_name.h"
#include "parsers/bp/header.h"
#include "schema/bp.h"

static const char *const role_names[] = {
    [BP_TOP] = "top",           [BP_SUBFILE] = "subfile", [BP_STEPS] = "steps",
    [BP_METADATA] = "metadata", [BP_FORMATS] = "formats", [BP_LEFTOVER] = "leftover",
};

static const char *const damage_names[] = {
    [BP_MISSING] = "missing",
    [BP_CUT] = "cut",
    [BP_ZEROED] = "zeroed",
    [BP_UNWRITTEN] = "unwritten",
    [BP_GARBLED] = "garbled",
    [BP_WRONG_LENGTH] = "wrong-length",
    [BP_OUT_OF_RANGE] = "out-of-range",
    [BP_DISPUTED] = "disputed",
    [BP_STALE] = "stale",
    [BP_INCOMPLETE] = "incomplete",
};

static const char *const region_names[] = {
    [BP_FILE] = "file",   [BP_HEADER] = "header", [BP_DATA] = "data",
    [BP_INDEX] = "index", [BP_FOOTER] = "footer",
};

/* ADIOS2 writes each number of its release as one character, so that 2.12 reads "2.<". */
static const char *describe_library(const struct bp_output *output, struct arena *arena)
{
    struct slice text = slice_from(output->signature, strlen(SIGNATURE_PREFIX));
    const char *name = output->dialect.is_adios2 ? "ADIOS2" : "ADIOS";
    if (!slice_starts_with(output->signature, SIGNATURE_PREFIX) || text.size < 5 ||
        text.data[1] != '.')
        return name;
    if (!output->dialect.is_adios2) {
        struct slice release = slice_first(slice_take_word(&text), 8);
        return arena_format(arena, "%s %.*s", name, SLICE_ARGS(release));
    }
    return arena_format(arena, "%s %d.%d.%d", name, text.data[0] - '0', text.data[2] - '0',
                        text.data[4] - '0');
}

static int64_t add_record(struct dump *dump, const struct bp_fault *fault)
{
    int64_t number =
        dump_add_record(dump, known_integer((int64_t)fault->offset), fault->detail, NULL);
    VECTOR_LAST(dump->records)->file = fault->file->path;
    return number;
}

static void record_faults(const struct bp_output *output, struct dump *dump)
{
    VECTOR_FOR_EACH (fault, output->faults) {
        struct bp_fault_row row = {
            .kind = damage_names[fault->damage],
            .region = region_names[fault->region],
            .file = fault->file->path,
            .offset = (int64_t)fault->offset,
            .first_step = fault->first_step ? fault->first_step->number : 0,
            .last_step = fault->last_step ? fault->last_step->number : 0,
            .detail = fault->detail,
            .input_line = add_record(dump, fault),
        };
        VECTOR_ADD(&dump->arena, dump->bp->faults, row);
        struct damage damage = {fault->detail, known_integer(row.offset), .file = row.file,
                                .is_cut = fault->damage == BP_CUT};
        VECTOR_ADD(&dump->arena, dump->damage, damage);
        dump->digest = hash_number(dump->digest, fault->offset);
    }
}

/* A writer has several parts in a step if its buffer fills up. */
static size_t count_writers(const struct bp_step *step, size_t part_count)
{
    uint32_t last_rank = 0;
    VECTOR_FOR_EACH (rank, step->listed_ranks)
        last_rank = *rank > last_rank ? *rank : last_rank;
    bool has_several = step->is_whole && last_rank < step->listed_ranks.count;
    return has_several && last_rank < part_count ? last_rank + 1 : part_count;
}

static void record_steps(const struct bp_output *output, struct dump *dump)
{
    VECTOR_FOR_EACH (item, output->steps) {
        const struct bp_step *step = *item;
        struct bp_step_row row = {
            .step = step->number,
            .is_whole = step->is_whole,
            .time_index = step->time,
            .is_listed = step->is_visible,
            .writers = (int64_t)count_writers(step, step->expected_parts),
            .whole_writers = (int64_t)count_writers(step, step_count_good_parts(step)),
            .lost_ranks = ranks_lost(&dump->arena, step),
            .reason = step->reason,
        };
        VECTOR_ADD(&dump->arena, dump->bp->steps, row);
    }
}

static void record_writers(const struct bp_output *output, struct dump *dump)
{
    struct map positions = {0};
    VECTOR_FOR_EACH (step, output->steps) {
        VECTOR_FOR_EACH (item, (*step)->parts) {
            const struct bp_part *part = *item;
            if (!part->has_rank || part->is_damaged)
                continue;
            uint64_t key = (uint64_t)part->file->number << 32 | part->rank;
            struct bp_writer_row *row = map_get(&positions, key);
            if (!row) {
                row = ARENA_NEW(&dump->arena, struct bp_writer_row);
                *row = (struct bp_writer_row){part->rank, part->file->path, (*step)->number};
                map_put(&positions, &dump->arena, key, row);
                VECTOR_ADD(&dump->arena, dump->bp->writers, row);
            }
            row->steps += row->last_step != (*step)->number;
            row->last_step = (*step)->number;
        }
    }
}

static const char *kind_of(const struct bp_variable *variable)
{
    const struct bp_dimensions *dimensions = &variable->dimensions;
    const char *kind = dimensions->count > 0 ? "local array" : "value";
    for (size_t i = 0; i < dimensions->count; i++) {
        uint64_t size = bp_dimension(dimensions, dimensions->shape, i);
        if (size >= BP_LOCAL_VALUE)
            return size == BP_JOINED ? "joined array" : "local value";
        kind = size > 0 ? "global array" : kind;
    }
    return variable->is_local_value ? "local value" : kind;
}

static void record_variables(const struct bp_output *output, struct dump *dump)
{
    VECTOR_FOR_EACH (item, output->variables) {
        const struct bp_variable *variable = *item;
        if (variable->block_count + variable->lost_block_count == 0)
            continue;
        struct bp_variable_row row = {
            .name = variable->name,
            .type = variable->type->name,
            .kind = kind_of(variable),
            .minimum = as_text(NULL),
            .maximum = as_text(NULL),
            .blocks = (int64_t)variable->block_count,
            .is_compressed = variable->is_compressed,
        };
        if (strcmp(row.kind, "value") == 0 || strcmp(row.kind, "global array") == 0) {
            CLEANUP(buffer_release) struct buffer shape = {0};
            dimensions_add_list(&shape, variable, &variable->dimensions,
                                variable->dimensions.shape);
            row.shape = arena_copy(&dump->arena, buffer_slice(&shape));
        }
        if (variable->has_range) {
            row.minimum = bp_key_as_value(variable->type, variable->minimum);
            row.maximum = bp_key_as_value(variable->type, variable->maximum);
        }
        VECTOR_ADD(&dump->arena, dump->bp->variables, row);
    }
}

static void record_output(const struct bp_output *output, struct dump *dump)
{
    struct bp_rows *rows = dump->bp;
    const struct bp_payload_totals *payloads = &output->payloads;
    *rows = (struct bp_rows){
        .fingerprint = (int64_t)output_fingerprint(output),
        .version = output->version,
        .is_big_endian = output->dialect.is_big_endian,
        .payload_bytes = (int64_t)payloads->all,
        .checked_bytes = (int64_t)payloads->checked,
        .uncheckable_bytes = (int64_t)(payloads->all - payloads->checked - payloads->skipped),
        .active_line = output->active.file ? add_record(dump, &output->active) : 0,
    };
    VECTOR_FOR_EACH (item, output->files) {
        const struct bp_file *file = *item;
        struct bp_file_row row = {
            file->path, role_names[file->role], {!file->is_missing, (int64_t)file->bytes.size}};
        VECTOR_ADD(&dump->arena, rows->files, row);
    }
    VECTOR_FOR_EACH (attribute, output->attributes) {
        const struct bp_step *step = map_get(&output->steps_by_time, attribute->time);
        struct bp_attribute_row row = {attribute->name,
                                       attribute->type ? attribute->type->name : NULL,
                                       attribute->text, step ? step->number : 0};
        VECTOR_ADD(&dump->arena, rows->attributes, row);
    }
    record_steps(output, dump);
    record_writers(output, dump);
    record_variables(output, dump);
    record_faults(output, dump);
}

/* The top file may be gone, so it is its directory that is resolved. */
static const char *absolute_path(const struct bp_output *output, struct arena *arena)
{
    if (output->tree)
        return member_name_absolute(arena, output->name);

    const char *name = output->top->role == BP_TOP ? basename(output->path) : "";
    const char *directory =
        *name ? arena_format(arena, "%.*s.", (int)(name - output->path), output->path)
              : output->path;
    CLEANUP(string_free) char *resolved = file_real_path(directory);
    return resolved ? arena_format(arena, "%s%s%s", resolved, *name ? "/" : "", name)
                    : output->path;
}

struct error *bp_read(const struct file_tree *tree, const char *path, bool is_deep,
                      struct dump_sink sink)
{
    CLEANUP(output_release) struct bp_output output;
    TRY(output_inspect_in(&output, tree, path, is_deep));

    struct bp_rows rows;
    CLEANUP(dump_release)
    struct dump dump = {.path = output.name, .kind = "bp", .threads_complete = true, .bp = &rows};
    dump.runtime = describe_library(&output, &dump.arena);
    dump.full_path = absolute_path(&output, &dump.arena);
    dump.digest = hash_slice(output_fingerprint(&output) + output.payloads.checked,
                             slice_of(dump.full_path ? dump.full_path : dump.path));
    record_output(&output, &dump);
    TRY(output_check_unchanged(&output));
    return sink.accept(sink.context, &dump);
}
