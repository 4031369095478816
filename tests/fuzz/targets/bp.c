/*
 * Diagnosis and recovery of a BP output. The copy must have the whole steps, and no fault.
 * An input is a series of files, each as "\n#file PATH\n" and then its bytes.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/staging.h"
#include "parsers/bp/bp.h"
#include "parsers/bp/output.h"
#include "schema/bp.h"
#include "tests/fuzz/harness.h"

#define FILE_MARK "\n#file "

/* Makes the file's directory. False for a path that is not of the output. */
static bool make_room(struct arena *arena, const char *top, struct slice path)
{
    struct slice directory, name;
    if (!slice_split(path, "/", &directory, &name))
        return slice_equals(path, "out.bp");
    if (slice_contains(name, "/") ||
        !(slice_equals(directory, "out.bp") || slice_equals(directory, "out.bp.dir")))
        return false;
    mkdir(arena_format(arena, "%s/%.*s", top, SLICE_ARGS(directory)), ACCESSPERMS);
    return true;
}

static void write_files(struct arena *arena, const char *top, struct slice input)
{
    while (input.size > 0) {
        struct slice bytes = slice_take_until(&input, FILE_MARK);
        struct slice name = slice_take_until(&bytes, "\n");
        if (!make_room(arena, top, name))
            continue;
        const char *path = arena_format(arena, "%s/%.*s", top, SLICE_ARGS(name));
        CLEANUP(descriptor_close) int file = open(path, O_WRONLY | O_CREAT | O_EXCL, DEFFILEMODE);
        if (file >= 0 && !descriptor_write_all(file, bytes))
            require_no_error(error_from_errno("cannot write %s", path));
    }
}

static struct error *count_whole_steps(void *count, struct dump *dump)
{
    VECTOR_FOR_EACH (step, dump->bp->steps)
        *(size_t *)count += step->is_whole;
    return checking_sink().accept(NULL, dump);
}

/* Several blocks that all disagree with their ranges are a writer's habit, but one is damage. */
static bool has_lone_disagreement(const struct bp_output *output)
{
    VECTOR_FOR_EACH (variable, output->variables) {
        if ((*variable)->agreement_count == 0 && (*variable)->disagreement_count == 1)
            return true;
    }
    return false;
}

static void check_copy(const char *path, bool is_deep, size_t whole_count)
{
    CLEANUP(output_release) struct bp_output copy;
    require_no_error(output_inspect(&copy, path, is_deep));
    if (has_lone_disagreement(&copy))
        return;
    VECTOR_FOR_EACH (fault, copy.faults)
        fail("%s has a fault at %zu: %s", fault->file->path, (size_t)fault->offset, fault->detail);
    if (copy.active.file)
        fail("the copy is marked as unfinished");
    if (copy.steps.count != whole_count)
        fail("the copy has %zu steps, of %zu that are whole", copy.steps.count, whole_count);
}

void fuzz(struct slice input)
{
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(staging_remove) struct staging place = {0};
    const char *temporary = getenv("TMPDIR");
    require_no_error(
        staging_open(&place, arena_format(&arena, "%s/bp", temporary ? temporary : P_tmpdir)));
    write_files(&arena, place.path, input);

    CLEANUP(string_free) char *path = bp_locate(arena_format(&arena, "%s/out.bp", place.path));
    if (!path)
        return;
    bool is_deep = input.size % 3 == 0;
    size_t whole_count = 0;
    error_free(bp_read(NULL, path, is_deep, (struct dump_sink){count_whole_steps, &whole_count}));

    CLEANUP(buffer_release) struct buffer account = {0};
    const char *copy = arena_format(&arena, "%s/copy.bp", place.path);
    struct error *error = bp_recover(&(struct bp_recovery){path, copy, is_deep}, &account);
    if (whole_count == 0) {
        error_free(error);
        return;
    }
    require_no_error(error);
    check_copy(copy, is_deep, whole_count);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_binary(data, size, max_size, seed);
}
