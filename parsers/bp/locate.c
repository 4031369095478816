/* Which files make up an output. Its top file may be empty or gone, so the layout counts too. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/mapping.h"
#include "base/memory.h"
#include "parsers/bp/header.h"

enum {
    /* More gaps in the numbers mean a stray file, and not so many lost ones. */
    MAX_MISSING_COUNT = 10000
};

static struct slice without_slashes(const char *path)
{
    struct slice text = slice_of(path);
    while (text.size > 1 && slice_drop_suffix(&text, "/"))
        continue;
    return text;
}

static struct slice last_name(struct slice path)
{
    struct slice name;
    return slice_split_last(path, "/", NULL, &name) ? name : path;
}

static const char *subfile_stem(struct arena *arena, struct slice output_path, bool is_directory)
{
    if (is_directory)
        return "data.";
    return arena_format(arena, "%.*s.", SLICE_ARGS(last_name(output_path)));
}

const char *subfile_path(struct arena *arena, const char *output_path, bool is_directory,
                         uint32_t number)
{
    return arena_format(arena, "%s%s/%s%" PRIu32, output_path, is_directory ? "" : ".dir",
                        subfile_stem(arena, slice_of(output_path), is_directory), number);
}

static bool take_subfile_number(struct slice name, const char *stem, uint32_t *number)
{
    int64_t value;
    if (!slice_take_prefix(&name, stem) || (name.size > 1 && name.data[0] == '0') ||
        !slice_take_decimal(&name, &value) || name.size > 0 || value >= UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    return true;
}

typedef VECTOR(uint32_t) number_list;

/* Stops at `limit` of them. On failure errno says why. */
static bool list_subfiles(const struct file_tree *tree, struct arena *arena,
                          struct slice output_path, bool is_directory, size_t limit,
                          number_list *numbers)
{
    const char *stem = subfile_stem(arena, output_path, is_directory);
    const char *path =
        arena_format(arena, "%.*s%s", SLICE_ARGS(output_path), is_directory ? "" : ".dir");
    CLEANUP(file_listing_close) struct file_listing listing;
    if (!file_listing_open(&listing, tree, path))
        return false;
    for (const char *name; numbers->count < limit && (name = file_listing_next(&listing));) {
        uint32_t number;
        if (take_subfile_number(slice_of(name), stem, &number))
            VECTOR_ADD(arena, *numbers, number);
    }
    if (numbers->count > 0)
        qsort(numbers->items, numbers->count, sizeof(uint32_t), compare_numbers);
    return true;
}

struct error *locate_subfiles(struct bp_output *output)
{
    struct arena *arena = &output->arena;
    bool is_directory = output->top->role != BP_TOP;
    number_list numbers = {0};
    if (!list_subfiles(output->tree, arena, slice_of(output->path), is_directory, SIZE_MAX,
                       &numbers) &&
        errno != ENOENT)
        return error_from_errno("cannot list its subfiles");

    VECTOR_FOR_EACH (number, numbers) {
        struct bp_file *file;
        TRY(output_add_file(output, subfile_path(arena, output->path, is_directory, *number),
                            BP_SUBFILE, &file));
        file->number = *number;
        map_put(&output->subfiles, arena, *number, file);
        if (file->is_missing)
            output_add_missing_file(output, file);
    }
    return NULL;
}

void locate_missing_subfiles(struct bp_output *output)
{
    uint32_t next = 0;
    size_t count = output->files.count;
    for (size_t i = 0; i < count; i++) {
        const struct bp_file *file = output->files.items[i];
        bool holds_data = output->version == 5 ? file->bytes.size > 0 : file->parts.count > 0;
        if (file->role != BP_SUBFILE || !holds_data || file->number > count + MAX_MISSING_COUNT)
            continue;
        for (; next <= file->number; next++)
            output_subfile(output, next);
    }
    output_subfile(output, 0);
}

const char *locate_misnamed_subfile(struct bp_output *output)
{
    struct arena *arena = &output->arena;
    CLEANUP(file_listing_close) struct file_listing listing;
    file_listing_open(&listing, output->tree, arena_format(arena, "%s.dir", output->path));
    for (const char *name; (name = file_listing_next(&listing));) {
        struct slice stem = slice_of(name);
        if (slice_drop_suffix(&stem, ".0"))
            return arena_copy(arena, slice_of(name));
    }
    return NULL;
}

static bool has_subfiles(const struct file_tree *tree, struct arena *arena,
                         struct slice output_path, bool is_directory)
{
    number_list numbers = {0};
    return list_subfiles(tree, arena, output_path, is_directory, 1, &numbers) && numbers.count > 0;
}

static bool test_file(const struct file_tree *tree, const char *path,
                      bool (*test)(struct slice bytes))
{
    struct slice bytes;
    struct error *error = file_tree_map(tree, path, &bytes);
    if (error) {
        error_free(error);
        return false;
    }
    bool passes = test(bytes);
    mapping_close(bytes);
    return passes;
}

static bool has_header(struct slice bytes)
{
    return header_version(bytes) != 0;
}

static bool has_bp_suffix(struct slice path)
{
    if (path.size > 0 && is_digit(path.data[path.size - 1]))
        path.size--;
    return slice_drop_suffix(&path, ".bp");
}

static bool is_output_directory(const struct file_tree *tree, struct arena *arena,
                                struct slice path)
{
    static const char *const names[] = {"md.idx", "md.0", "mmd.0", "data.0"};

    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *member = arena_format(arena, "%.*s/%s", SLICE_ARGS(path), names[i]);
        if (test_file(tree, member, has_header))
            return true;
        count += file_tree_kind(tree, member) != FILE_ABSENT;
    }
    return count >= (has_bp_suffix(path) ? 1 : 2);
}

static bool is_member_name(struct slice name)
{
    uint32_t number;
    return slice_equals(name, "md.idx") || slice_equals(name, "md.0") ||
           slice_equals(name, "mmd.0") || slice_equals(name, "profiling.json") ||
           take_subfile_number(name, "data.", &number);
}

/* Empty if the file is in no output's directory. */
static struct slice find_owner(const struct file_tree *tree, struct arena *arena, struct slice path)
{
    struct slice name = last_name(path);
    struct slice directory = slice_of(".");
    slice_split_last(path, "/", &directory, NULL);
    if (is_member_name(name) && is_output_directory(tree, arena, directory))
        return directory;

    uint32_t number;
    bool is_subfile = slice_drop_suffix(&directory, ".dir") &&
                      take_subfile_number(name, subfile_stem(arena, directory, false), &number);
    return slice_first(directory, is_subfile ? directory.size : 0);
}

/* So that the parser can say what a file with this suffix really is. */
static bool is_plain_output(const struct file_tree *tree, const char *path, struct slice text)
{
    return file_tree_kind(tree, path) == FILE_REGULAR &&
           (has_bp_suffix(text) || test_file(tree, path, v3_recognises));
}

static struct slice find_output(const struct file_tree *tree, struct arena *arena, const char *path)
{
    struct slice text = without_slashes(path);
    struct slice none = slice_of("");
    enum file_kind kind = file_tree_kind(tree, path);
    if (kind == FILE_DIRECTORY) {
        if (is_output_directory(tree, arena, text))
            return text;
        return slice_drop_suffix(&text, ".dir") && has_subfiles(tree, arena, text, false) ? text
                                                                                          : none;
    }

    struct slice owner = kind != FILE_ABSENT ? find_owner(tree, arena, text) : none;
    if (owner.size > 0)
        return owner;
    return has_subfiles(tree, arena, text, false) || is_plain_output(tree, path, text) ? text
                                                                                       : none;
}

char *bp_locate_in(const struct file_tree *tree, const char *path)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct slice found =
        !tree && strcmp(path, "-") == 0 ? slice_of("") : find_output(tree, &arena, path);
    return found.size > 0 ? memory_copy_string(arena_copy(&arena, found)) : NULL;
}

char *bp_locate(const char *path)
{
    return bp_locate_in(NULL, path);
}

bool bp_names_part(const char *path)
{
    struct slice name = last_name(slice_of(path));
    struct slice directory, ending;
    uint32_t number;
    return is_member_name(name) ||
           (slice_split_last(slice_of(path), "/", &directory, NULL) &&
            slice_drop_suffix(&directory, ".dir") && slice_split_last(name, ".", NULL, &ending) &&
            take_subfile_number(ending, "", &number));
}

bool bp_may_be_top(const char *path, struct slice head)
{
    return head.size == 0 || has_bp_suffix(slice_of(path)) || bp_recognises_start(head);
}

bool bp_holds(const char *output, const char *path)
{
    CLEANUP(arena_release) struct arena arena = {0};
    return file_is_inside(path, output) ||
           file_is_inside(path, arena_format(&arena, "%s.dir", output));
}
