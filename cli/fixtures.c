#include "cli/fixtures.h"

#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "parsers/bp/bp.h"
#include "parsers/input.h"

struct reading {
    const char *directory;
    struct error *error; /* the first */
};

static void keep_error(void *context, struct error *error)
{
    struct reading *reading = context;
    reading->error = error_prefer(reading->error, error);
}

/* It says nothing of what is outside, not even whether it exists. */
static void check_file(void *context, const char *path, struct error *error)
{
    struct reading *reading = context;
    error_free(error);
    if (access(path, F_OK) != 0 || !file_is_inside(path, reading->directory))
        keep_error(reading,
                   error_new("%s: there is no such fixture under the rule's own directory", path));
}

static void check_with_output(void *context, const char *path, struct error *error)
{
    struct reading *reading = context;
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(string_free) char *output = bp_locate(path);
    check_file(reading, path, error);
    if (output && access(output, F_OK) == 0)
        file_walk(output, check_file, reading);
    if (output && file_is_directory(arena_format(&arena, "%s.dir", output)))
        file_walk(arena_format(&arena, "%s.dir", output), check_file, reading);
}

struct error *fixture_read(struct db *db, const char *rule_path, const char *name,
                           const struct core_options *options)
{
    CLEANUP(arena_release) struct arena arena = {0};
    const char *prefix = arena_copy(
        &arena, slice_first(slice_of(rule_path), (size_t)(basename(rule_path) - rule_path)));
    const char *path = name;
    if (name[0] != '/')
        path = arena_format(&arena, "%s%s", *prefix ? prefix : "./", name);
    struct reading reading = {arena_format(&arena, "%s.", prefix)};
    check_file(&reading, path, NULL);
    if (!reading.error)
        file_walk(path, check_with_output, &reading);

    struct input_reader reader = {db, .core = *options, .fail = keep_error, .context = &reading};
    if (!reading.error)
        input_read(&reader, path);
    return reading.error;
}
