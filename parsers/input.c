/* Walks one input: a file, or a bundle of them in a directory or an archive. */
#include "parsers/input.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "parsers/archive/unpack.h"
#include "parsers/bp/bp.h"
#include "parsers/formats.h"
#include "parsers/procfs/copies.h"
#include "parsers/text/text.h"

struct walk {
    struct input_reader *reader;
    struct bundle bundle;
    bool is_directory;
    bool is_archive;
    bool has_all_programs; /* so a core need no longer wait */
    bool has_evidence;     /* or has failed, which says more than that there is none */
    size_t passed_over_count;
};

static void walk_release(struct walk *walk)
{
    bundle_release(&walk->bundle);
}

static void fail(struct walk *walk, struct error *error)
{
    walk->has_evidence = true;
    walk->reader->fail(walk->reader->context, error);
}

static struct error *name_error(struct error *error, const char *name)
{
    return error_within(error, "%s", strcmp(name, "-") == 0 ? "standard input" : name);
}

/* For what is in a bundle. Accepts NULL. */
static void pass_over(void *context, const char *name, struct error *error)
{
    struct walk *walk = context;
    if (error && error->kind == ERROR_UNRECOGNISED) {
        formats_explain(walk->reader, name, "passed over: %s", error->message);
        walk->passed_over_count++;
        error_free(error);
    } else if (error) {
        fail(walk, name_error(error, name));
    }
}

static struct error *count_if_read(struct walk *walk, struct error *error)
{
    walk->reader->read_count += !error;
    walk->has_evidence |= !error;
    return error;
}

static bool has_served_core(struct db *db, const char *path)
{
    CLEANUP(query_close)
    struct query files = query_open(db,
                                    "SELECT DISTINCT file FROM dumps JOIN input_records"
                                    " ON dump_id = id WHERE kind = 'core' AND file NOT NULL",
                                    NO_VALUES);
    struct stat wanted, found;
    while (stat(path, &wanted) == 0 && query_next(&files)) {
        if (stat(query_text(&files, 0), &found) == 0 && file_is_same(&wanted, &found))
            return true;
    }
    return false;
}

/* A core finds its copies from /proc by itself, so there is nothing to read here. */
static struct error *accept_proc_copy(struct walk *walk, struct source *source, bool is_member)
{
    if (is_member)
        TRY(bundle_add_text(&walk->bundle, source, MAX_PROC_COPY_SIZE));
    else if (!walk->is_directory && has_served_core(walk->reader->db, source->path))
        return NULL;
    const char *kind = proc_copy_kind(source_head(source));
    return error_unrecognised("is a copy of /proc/PID/%s, which serves only a core of that process "
                              "that has it beside it as '%s'",
                              kind, kind);
}

static struct error *read_plain_file(void *context, struct source *source, bool is_member)
{
    struct walk *walk = context;
    bool is_in_bundle = is_member || walk->is_directory;
    if (is_in_bundle && !walk->has_all_programs && bundle_recognises(source_head(source)) &&
        formats_allow(&walk->reader->options, FORMAT_CORE))
        return bundle_add(&walk->bundle, source, !is_member);
    if (proc_copy_has_name(source->path) && proc_copy_kind(source_head(source)))
        return accept_proc_copy(walk, source, is_member);
    return count_if_read(walk, formats_read(walk->reader, source, !is_in_bundle));
}

static struct error *read_output(void *context, const struct file_tree *tree, const char *path)
{
    struct walk *walk = context;
    return count_if_read(walk, formats_read_output(walk->reader, tree, path));
}

static struct error *read_source(struct walk *walk, struct source *source)
{
    struct unpack_visitor visitor = {
        .read_file = read_plain_file,
        .read_output = read_output,
        .pass_over = pass_over,
        .explain = walk->reader->options.explain,
        .context = walk,
        .limits = walk->reader->options.limits,
        .bundle = &walk->bundle,
    };
    return unpack(&visitor, source, &walk->is_archive);
}

static struct error *read_file(struct walk *walk, const char *path)
{
    CLEANUP(source_close) struct source source;
    TRY(source_open(&source, path));
    return read_source(walk, &source);
}

/* NULL if the file is no part of a BP output. The caller frees it. */
static char *locate_output(const struct walk *walk, const char *path)
{
    const struct input_options *options = &walk->reader->options;
    if (!formats_allow(options, FORMAT_BP))
        return NULL;
    char *output = bp_locate(path);
    bool is_forced = options->format && !walk->is_directory && strcmp(path, "-") != 0 &&
                     file_tree_kind(NULL, path) == FILE_REGULAR;
    if (!output && is_forced)
        output = memory_copy_string(path);

    /* The parser would search a packed file for records, and find those of a member. */
    if (output && strcmp(output, path) == 0 && unpack_recognises_file(path)) {
        free(output);
        return NULL;
    }
    return output;
}

/* Each file of an output leads to it, and it is read once. */
static struct error *read_output_once(struct walk *walk, const char *path)
{
    struct input_reader *reader = walk->reader;
    uint64_t key = hash_slice(0, slice_of(path));
    if (map_get(&reader->outputs, key)) {
        walk->has_evidence = true;
        return NULL;
    }
    map_put(&reader->outputs, &reader->db->arena, key, reader);
    return read_output(walk, NULL, path);
}

/* It deals with failures. What it returns says why the file is no evidence. */
static struct error *read_path(struct walk *walk, const char *path)
{
    CLEANUP(string_free) char *output = locate_output(walk, path);
    struct error *error = output ? read_output_once(walk, output) : NULL;
    if (output && !(error && error->kind == ERROR_UNRECOGNISED)) {
        pass_over(walk, output, error);
        return NULL;
    }

    /* It may be evidence of another kind that only has the name. */
    struct error *other = read_file(walk, path);
    if (other && other->kind == ERROR_UNRECOGNISED) {
        error_free(error ? other : NULL);
        return error ? error : other;
    }
    error_free(error);
    pass_over(walk, path, other);
    return NULL;
}

static void visit_file(void *context, const char *path, struct error *error)
{
    struct walk *walk = context;
    struct input_reader *reader = walk->reader;
    if (error)
        fail(walk, error);
    else if (!reader->is_excluded || !reader->is_excluded(reader->context, path))
        pass_over(walk, path, read_path(walk, path));
}

static struct error *read_bundled_file(struct walk *walk, const struct bundled_file *file)
{
    if (!file->is_spooled)
        return read_file(walk, file->name);

    CLEANUP(file_range_unmap) struct slice bytes;
    TRY(file_range_map(file->range, false, &bytes));
    CLEANUP(source_close) struct source source;
    source_open_bytes(&source, file->name, bytes);
    source.modified = file->modified;
    source.fault = file->fault ? memory_copy_string(file->fault) : NULL;
    return read_plain_file(walk, &source, true);
}

/* Programs are there to serve the cores. Only if there are none can they be inputs themselves. */
static void read_bundled_files(struct walk *walk)
{
    struct input_reader *reader = walk->reader;
    struct bundle *bundle = &walk->bundle;
    bool wants_programs = reader->core.accepts_programs && bundle->cores.count == 0;
    for (size_t i = 0; !wants_programs && i < bundle->programs.count; i++) {
        formats_explain(reader, bundle->programs.items[i]->name,
                        "taken for a program, library or debug file, by its ELF header");
        walk->passed_over_count++;
    }

    bundled_files files = wants_programs ? bundle->programs : bundle->cores;
    bundled_files_sort(files);
    walk->has_all_programs = true;
    reader->core.search.bundle = bundle;
    VECTOR_FOR_EACH (file, files)
        pass_over(walk, (*file)->name, read_bundled_file(walk, *file));
    reader->core.search.bundle = NULL;
}

static struct error *explain_no_evidence(const struct walk *walk)
{
    CLEANUP(buffer_release) struct buffer tried = {0};
    if (walk->reader->options.format)
        buffer_add(&tried, walk->reader->options.format);
    else
        formats_add_names(&tried);

    size_t count = walk->passed_over_count;
    return error_new(
        "the %s holds no dump, BP output or saved case (%zu other %s passed over); tried %s",
        walk->is_directory ? "directory" : "archive", count, count == 1 ? "file" : "files",
        tried.data);
}

/* `error` is what reading the input itself gave. */
static void finish(struct walk *walk, const char *name, struct error *error)
{
    bool is_bundle = walk->is_directory || walk->is_archive;
    if (is_bundle)
        read_bundled_files(walk);
    if (!error && is_bundle && !walk->has_evidence)
        error = explain_no_evidence(walk);
    if (error)
        fail(walk, name_error(error, name));
}

void input_read(struct input_reader *reader, const char *path)
{
    CLEANUP(walk_release) struct walk walk = {reader};
    CLEANUP(string_free) char *output = locate_output(&walk, path);
    walk.is_directory = !output && strcmp(path, "-") != 0 && file_is_directory(path);
    if (walk.is_directory)
        file_walk(path, visit_file, &walk);
    finish(&walk, path, walk.is_directory ? NULL : read_path(&walk, path));
}

static void keep_first_error(void *context, struct error *error)
{
    struct error **first = context;
    if (*first)
        error_free(error);
    else
        *first = error;
}

struct error *input_read_bytes(struct db *db, const char *name, struct slice bytes)
{
    struct error *first = NULL;
    struct input_reader reader = {db, .fail = keep_first_error, .context = &first};
    CLEANUP(walk_release) struct walk walk = {&reader};
    CLEANUP(source_close) struct source source;
    source_open_bytes(&source, name, bytes);
    finish(&walk, name, read_source(&walk, &source));
    return first;
}

static struct error *ignore_dump(UNUSED void *context, UNUSED struct dump *dump)
{
    return NULL;
}

bool input_may_be_evidence(const char *path)
{
    CLEANUP(string_free) char *output = bp_locate(path);
    if (output)
        return true;

    CLEANUP(source_close) struct source source;
    struct error *error = source_open(&source, path);
    struct slice head = source_head(&source);
    if (!error && formats_is_own_report(head))
        return false;
    if (!error && !formats_recognise(head) && !unpack_recognises(head))
        error =
            text_read(&source, &(struct text_options){0}, (struct dump_sink){ignore_dump, NULL});

    bool is_other = error && error->kind == ERROR_UNRECOGNISED;
    error_free(error);
    return !is_other;
}
