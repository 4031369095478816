/* Real BP outputs that are cut, zeroed and overwritten at random. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/staging.h"
#include "parsers/bp/group.h"
#include "parsers/bp/v5.h"
#include "tests/unit/support.h"

enum {
    /* Fewer bytes can be a valid number, or the two that ADIOS2 leaves unwritten for a local array.
     */
    MIN_STRUCTURAL_CHANGE = 19,
};

static const char *const samples[] = {
    "made/a1_mpi",
    "made/a1_posix",
    "made/a1_bigendian",
    "made/a131_mpi",
    "made/bp3",
    "made/bp4",
    "made/bp4_append",
    "made/bp5",
    "made/bp5_flush",
    "varied/a1-oddities",
    "varied/a1-compressed",
    "varied/a1-striped",
    "varied/a1-two-groups",
    "varied/bp3-oddities",
    "varied/bp3-compressed",
    "varied/bp4-oddities",
    "varied/bp4-compressed",
    "varied/bp5-oddities",
    "varied/bp5-compressed",
    "varied/bp5-no-statistics",
    "varied/bp3-spans",
    "varied/bp4-spans",
    "varied/bp5-of-2.8",
};

enum change_kind {
    CUT,
    ZERO,
    OVERWRITE,
    CHANGE_KINDS,
};

struct change {
    enum change_kind kind;
    const struct bp_file *file;
    uint64_t start;
    uint64_t end;
    struct slice result; /* the whole file */
};

struct trial {
    struct arena arena;
    struct staging staging;
    struct bp_output original;
    const char *path; /* of the copy that is damaged */
    const char *description;
};

static const char *setting(const char *name, const char *usual)
{
    const char *value = getenv(name);
    return value ? value : usual;
}

static void trial_release(struct trial *trial)
{
    output_release(&trial->original);
    staging_remove(&trial->staging);
    arena_release(&trial->arena);
}

static void put_file(struct trial *trial, const struct bp_file *file, struct slice bytes)
{
    char *path =
        arena_format(&trial->arena, "%s%s", trial->path, file->path + strlen(trial->original.path));
    mkdir(arena_format(&trial->arena, "%.*s", (int)(basename(path) - path), path), ACCESSPERMS);
    CLEANUP(descriptor_close) int descriptor = open(path, O_WRONLY | O_CREAT, DEFFILEMODE);
    assert_true(descriptor_write_all(descriptor, bytes));
    assert_int_equal(ftruncate(descriptor, (off_t)bytes.size), 0);
}

static void trial_open(struct trial *trial, const char *sample)
{
    const char *samples_path = setting("BP_SAMPLES", "build/bp");
    const char *temporary = setting("TMPDIR", P_tmpdir);
    *trial = (struct trial){0};
    assert_no_error(output_inspect(
        &trial->original, arena_format(&trial->arena, "%s/%s/out.bp", samples_path, sample), true));
    assert_int_equal(trial->original.faults.count, 0);
    assert_no_error(
        staging_open(&trial->staging, arena_format(&trial->arena, "%s/bp-test", temporary)));
    trial->path = arena_format(&trial->arena, "%s/out.bp", trial->staging.path);
    VECTOR_FOR_EACH (file, trial->original.files)
        put_file(trial, *file, (*file)->bytes);
}

static struct change make_change(const struct trial *trial, uint64_t *seed, struct buffer *bytes)
{
    struct change change = {(enum change_kind)random_below(seed, CHANGE_KINDS)};
    change.file = trial->original.files.items[random_below(seed, trial->original.files.count)];
    uint64_t size = change.file->bytes.size;
    change.start = random_below(seed, size);
    change.end = change.start + 1 + random_below(seed, (size_t)2 << random_below(seed, 11));
    change.end = change.kind == CUT || change.end > size ? size : change.end;

    buffer_add_slice(bytes,
                     slice_first(change.file->bytes, change.kind == CUT ? change.start : size));
    for (uint64_t i = change.start; change.kind != CUT && i < change.end; i++)
        bytes->data[i] = (char)(change.kind == ZERO ? 0 : random_below(seed, UINT8_MAX + 1));
    change.result = buffer_slice(bytes);
    return change;
}

static uint64_t count_changed(const struct change *change, uint64_t start, uint64_t end)
{
    uint64_t count = 0;
    for (uint64_t i = start > change->start ? start : change->start; i < end && i < change->end;
         i++)
        count += change->kind == CUT || change->result.data[i] != change->file->bytes.data[i];
    return count;
}

/* In version 5 that is the writers' metadata. Before, it is all of a group but values and
 * attributes. */
static bool is_structure_hit(struct bp_output *output, const struct bp_step *step,
                             const struct change *change)
{
    uint64_t count = 0;
    VECTOR_FOR_EACH (item, step->parts) {
        const struct bp_part *part = *item;
        if (change->file != (step->v5 ? output->metadata : part->file))
            continue;
        assert_true(part_read_blocks(output, step, part));
        uint64_t start = part->offset;
        for (size_t i = 0; !step->v5 && i < output->blocks.count; i++) {
            const struct record *record = &output->group->records.items[i];
            const struct bp_dimensions *dimensions = &record->set.summary.dimensions;
            uint64_t end = record->payload_offset;
            if (dimensions->count > 0)
                end = (uint64_t)(dimensions->counts - part->file->bytes.data) +
                      (size_t)dimensions->count * SET_DIMENSION_SIZE;
            count += count_changed(change, start, end);
            start = record->payload_offset + record->payload_size;
        }
        if (step->v5 || change->kind == CUT)
            count += count_changed(change, start, part->offset + part->size);
    }
    return count >= (change->kind == CUT ? 1 : MIN_STRUCTURAL_CHANGE);
}

/* Of each block's variable and dimensions, and then of its values or else of its place. */
static uint64_t hash_step(struct bp_output *output, const struct bp_step *step, bool with_values)
{
    uint64_t hash = 0;
    VECTOR_FOR_EACH (part, step->parts) {
        assert_true(part_read_blocks(output, step, *part));
        VECTOR_FOR_EACH (block, output->blocks) {
            const struct bp_variable *variable = block->variable;
            struct slice payload =
                slice_first(slice_from((*part)->file->bytes, block->offset), block->size);
            hash = hash_slice(hash, slice_of(variable->name));
            if (with_values)
                hash = block_hash(hash_slice(hash, payload), 0, variable->type, &block->summary);
            else
                hash = block_hash(hash, block->offset, variable->type,
                                  &(struct bp_summary){block->summary.dimensions});
        }
    }
    return hash;
}

static bool may_be_whole(struct trial *trial, struct bp_output *damaged, const struct bp_step *step,
                         const struct change *change)
{
    struct bp_output *original = &trial->original;
    const struct bp_step *before = map_get(&original->steps_by_time, step->time);
    if (!before || before->parts.count != step->parts.count)
        return false;
    if (!is_structure_hit(original, before, change))
        return true;
    /* Version 5's metadata also holds values and unused room. */
    return step->v5 && change->kind != CUT &&
           hash_step(original, before, false) == hash_step(damaged, step, false);
}

/* The step in one part of which all of the change lies, or NULL. */
static const struct bp_step *find_only_step_hit(const struct bp_output *output,
                                                const struct change *change)
{
    VECTOR_FOR_EACH (step, output->steps) {
        VECTOR_FOR_EACH (item, (*step)->parts) {
            const struct bp_part *part = *item;
            if (change->kind != CUT &&
                change->file == ((*step)->v5 ? output->metadata : part->file) &&
                change->start >= part->offset && change->end <= part->offset + part->size)
                return *step;
        }
    }
    return NULL;
}

static void check_others_survive(struct trial *trial, const struct bp_output *damaged,
                                 const struct change *change)
{
    const struct bp_step *hit = find_only_step_hit(&trial->original, change);
    VECTOR_FOR_EACH (before, trial->original.steps) {
        const struct bp_step *step = map_get(&damaged->steps_by_time, (*before)->time);
        if (hit && *before != hit && !(step && step->is_whole))
            fail_msg("%s: step %u is lost, though it was not hit", trial->description,
                     (*before)->number);
    }
}

static void check_copy(struct trial *trial, struct bp_output *damaged, size_t whole_count)
{
    CLEANUP(staging_remove) struct staging place = {0};
    assert_no_error(staging_open(&place, trial->path));
    const char *target = arena_format(&trial->arena, "%s/copy.bp", place.path);
    CLEANUP(buffer_release) struct buffer account = {0};
    struct error *error = bp_recover(&(struct bp_recovery){trial->path, target}, &account);
    if (whole_count == 0) {
        assert_error(error, "step");
        return;
    }
    assert_no_error(error);

    CLEANUP(output_release) struct bp_output copy;
    assert_no_error(output_inspect(&copy, target, true));
    if (copy.faults.count > 0 || copy.active.file || copy.steps.count != whole_count)
        fail_msg("%s: the copy is not healthy", trial->description);
    struct bp_step **next = copy.steps.items;
    VECTOR_FOR_EACH (step, damaged->steps) {
        if ((*step)->is_whole && hash_step(damaged, *step, true) != hash_step(&copy, *next++, true))
            fail_msg("%s: step %u has changed in the copy", trial->description, (*step)->number);
    }
}

static void check_change(struct trial *trial, const struct change *change)
{
    CLEANUP(output_release) struct bp_output damaged;
    struct error *error = output_inspect(&damaged, trial->path, false);
    if (error) {
        /* Too little is left to tell what it is. */
        assert_true(change->kind == CUT && change->start < STRIPE_UNIT);
        error_free(error);
        return;
    }

    size_t whole_count = 0;
    VECTOR_FOR_EACH (step, damaged.steps) {
        whole_count += (*step)->is_whole;
        if ((*step)->is_whole && !may_be_whole(trial, &damaged, *step, change))
            fail_msg("%s: step %u is called whole", trial->description, (*step)->number);
    }
    if (whole_count < trial->original.steps.count && damaged.faults.count == 0 &&
        !damaged.active.file)
        fail_msg("%s: steps are lost, with no fault to show", trial->description);
    check_others_survive(trial, &damaged, change);
    check_copy(trial, &damaged, whole_count);
}

TEST(no_step_whose_structure_was_hit_is_whole_and_the_rest_are_recovered)
{
    static const char *const verbs[] = {"cut", "zeroed", "overwritten"};

    long rounds = strtol(setting("BP_ROUNDS", "60"), NULL, 10);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        CLEANUP(trial_release) struct trial trial;
        trial_open(&trial, samples[i]);
        uint64_t seed = i + 1;
        for (long round = 0; round < rounds; round++) {
            CLEANUP(buffer_release) struct buffer bytes = {0};
            struct change change = make_change(&trial, &seed, &bytes);
            trial.description =
                arena_format(&trial.arena, "%s %s from %zu to %zu", change.file->path,
                             verbs[change.kind], (size_t)change.start, (size_t)change.end);
            put_file(&trial, change.file, change.result);
            check_change(&trial, &change);
            put_file(&trial, change.file, change.file->bytes);
        }
    }
}

static void assert_nothing_starts_with(struct arena *arena, const char *path)
{
    glob_t found;
    assert_int_equal(glob(arena_format(arena, "%s*", path), 0, NULL, &found), GLOB_NOMATCH);
}

static const char *file_to_shrink;

static bool shrink_file(UNUSED uint64_t done, UNUSED uint64_t total)
{
    return truncate(file_to_shrink, 100) == 0;
}

TEST(a_file_that_shrinks_during_a_recovery_gives_a_message_and_no_output)
{
    CLEANUP(trial_release) struct trial trial;
    trial_open(&trial, "made/a1_mpi");
    file_to_shrink = trial.path;
    const char *target = arena_format(&trial.arena, "%s/copy.bp", trial.staging.path);
    CLEANUP(buffer_release) struct buffer account = {0};
    assert_error(
        bp_recover(&(struct bp_recovery){trial.path, target, .progress = shrink_file}, &account),
        "shrank while it was being read");
    assert_nothing_starts_with(&trial.arena, target);
}

static bool give_up(UNUSED uint64_t done, UNUSED uint64_t total)
{
    return false;
}

TEST(an_abandoned_recovery_leaves_nothing)
{
    CLEANUP(trial_release) struct trial trial;
    trial_open(&trial, "made/a1_mpi");
    const char *target = arena_format(&trial.arena, "%s/copy.bp", trial.staging.path);
    CLEANUP(buffer_release) struct buffer account = {0};
    assert_error(
        bp_recover(&(struct bp_recovery){trial.path, target, .progress = give_up}, &account),
        "interrupted");
    assert_nothing_starts_with(&trial.arena, target);
}

int run_bp_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_step_whose_structure_was_hit_is_whole_and_the_rest_are_recovered),
        cmocka_unit_test(a_file_that_shrinks_during_a_recovery_gives_a_message_and_no_output),
        cmocka_unit_test(an_abandoned_recovery_leaves_nothing),
    };
    return cmocka_run_group_tests_name("bp", tests, NULL, NULL);
}
