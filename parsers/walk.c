#include "parsers/walk.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "parsers/archive/unpack.h"
#include "parsers/bp/bp.h"
#include "parsers/formats.h"
#include "parsers/procfs/copies.h"

/* The reading of one file, with all that is packed in it. */
struct visit {
    struct walk *walk;
    struct delivery delivery;
    struct walk_tally tally;
};

static struct visit visit_start(struct walk *walk)
{
    return (struct visit){walk, {walk->reader}};
}

static void add_tally(struct walk_tally *sum, struct walk_tally more)
{
    sum->is_archive |= more.is_archive;
    sum->has_evidence |= more.has_evidence;
    sum->read_count += more.read_count;
    sum->passed_over_count += more.passed_over_count;
}

static void visit_end(struct visit *visit)
{
    delivery_finish(&visit->delivery);
    add_tally(&visit->walk->tally, visit->tally);
}

static void fail(struct visit *visit, struct error *error)
{
    visit->tally.has_evidence = true;
    delivery_fail(&visit->delivery, error);
}

static struct error *name_error(struct error *error, const char *name)
{
    return error_within(error, "%s", strcmp(name, "-") == 0 ? "standard input" : name);
}

/* For what is in a bundle. Accepts NULL. */
static void pass_over(void *context, const char *name, struct error *error)
{
    struct visit *visit = context;
    if (error && error->kind == ERROR_UNRECOGNISED) {
        formats_explain(visit->delivery.reader, name, "passed over: %s", error->message);
        visit->tally.passed_over_count++;
        error_free(error);
    } else if (error) {
        fail(visit, name_error(error, name));
    }
}

static struct error *count_if_read(struct visit *visit, struct error *error)
{
    visit->tally.read_count += !error;
    visit->tally.has_evidence |= !error;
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
static struct error *accept_proc_copy(struct visit *visit, struct source *source, bool is_member)
{
    if (is_member)
        TRY(bundle_add_text(&visit->walk->bundle, source, MAX_PROC_COPY_SIZE));
    else if (!visit->walk->is_directory &&
             has_served_core(delivery_case(&visit->delivery), source->path))
        return NULL;
    const char *kind = proc_copy_kind(source_head(source));
    return error_unrecognised("is a copy of /proc/PID/%s, which serves only a core of that process "
                              "that has it beside it as '%s'",
                              kind, kind);
}

static struct error *read_plain_file(void *context, struct source *source, bool is_member)
{
    struct visit *visit = context;
    bool is_in_bundle = is_member || visit->walk->is_directory;
    if (is_in_bundle && !visit->delivery.programs && bundle_recognises(source_head(source)) &&
        formats_allow(&visit->delivery.reader->options, FORMAT_CORE))
        return bundle_add(&visit->walk->bundle, source, !is_member);
    if (proc_copy_has_name(source->path) && proc_copy_kind(source_head(source)))
        return accept_proc_copy(visit, source, is_member);
    visit->delivery.expects_many |= is_member;
    return count_if_read(visit, formats_read(&visit->delivery, source, !is_in_bundle));
}

static struct error *read_output(void *context, const struct file_tree *tree, const char *path)
{
    struct visit *visit = context;
    return count_if_read(visit, formats_read_output(&visit->delivery, tree, path));
}

static struct error *read_source(struct visit *visit, struct source *source)
{
    struct unpack_visitor visitor = {
        .read_file = read_plain_file,
        .read_output = read_output,
        .pass_over = pass_over,
        .explain = visit->delivery.reader->options.explain,
        .context = visit,
        .limits = visit->delivery.reader->options.limits,
        .bundle = &visit->walk->bundle,
    };
    return unpack(&visitor, source, &visit->tally.is_archive);
}

static struct error *read_file(struct visit *visit, const char *path)
{
    CLEANUP(source_close) struct source source;
    TRY(source_open(&source, path));
    return read_source(visit, &source);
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
static struct error *read_output_once(struct visit *visit, const char *path)
{
    struct input_reader *reader = visit->delivery.reader;
    struct db *db = delivery_case(&visit->delivery);
    uint64_t key = hash_slice(0, slice_of(path));
    if (map_get(&reader->outputs, key)) {
        visit->tally.has_evidence = true;
        return NULL;
    }
    map_put(&reader->outputs, &db->arena, key, reader);
    return read_output(visit, NULL, path);
}

/* It deals with failures. What it returns says why the file is no evidence. */
static struct error *read_path(struct visit *visit, const char *path)
{
    CLEANUP(string_free) char *output = locate_output(visit->walk, path);
    struct error *error = output ? read_output_once(visit, output) : NULL;
    if (output && !(error && error->kind == ERROR_UNRECOGNISED)) {
        pass_over(visit, output, error);
        return NULL;
    }

    /* It may be evidence of another kind that only has the name. */
    struct error *other = read_file(visit, path);
    if (other && other->kind == ERROR_UNRECOGNISED)
        return error_prefer(error, other);
    error_free(error);
    pass_over(visit, path, other);
    return NULL;
}

void walk_start(struct walk *walk, struct input_reader *reader, const char *path)
{
    *walk = (struct walk){reader, path};
    if (strcmp(path, "-") == 0 || !file_is_directory(path))
        return;
    CLEANUP(string_free) char *output = locate_output(walk, path);
    walk->is_directory = !output;
    walk->bundle.is_shared = walk->is_directory;
}

static struct error *read_bundled_file(struct visit *visit, const struct bundled_file *file)
{
    if (!file->is_spooled)
        return read_file(visit, file->name);

    CLEANUP(file_range_unmap) struct slice bytes;
    TRY(file_range_map(file->range, false, &bytes));
    CLEANUP(source_close) struct source source;
    source_open_bytes(&source, file->name, bytes);
    source.modified = file->modified;
    source.fault = file->fault ? memory_copy_string(file->fault) : NULL;
    return read_plain_file(visit, &source, true);
}

static void read_set_aside(struct visit *visit, const struct bundled_file *file)
{
    visit->delivery.programs = &visit->walk->bundle;
    pass_over(visit, file->name, read_bundled_file(visit, file));
}

/* Programs are there to serve the cores. Only if there are none can they be inputs themselves. */
bundled_files walk_files_set_aside(struct walk *walk)
{
    struct bundle *bundle = &walk->bundle;
    bool wants_programs = walk->reader->core.accepts_programs && bundle->cores.count == 0;
    for (size_t i = 0; !wants_programs && i < bundle->programs.count; i++) {
        formats_explain(walk->reader, bundle->programs.items[i]->name,
                        "taken for a program, library or debug file, by its ELF header");
        walk->tally.passed_over_count++;
    }

    bundled_files files = wants_programs ? bundle->programs : bundle->cores;
    bundled_files_sort(files);
    return files;
}

void walk_visit_set_aside(struct walk *walk, const struct bundled_file *file)
{
    CLEANUP(visit_end) struct visit visit = visit_start(walk);
    read_set_aside(&visit, file);
}

/* No other visit adds to the bundle of an archive, so its cores need not wait for our turn. */
static void read_own_cores(struct visit *visit)
{
    bundled_files files = walk_files_set_aside(visit->walk);
    VECTOR_FOR_EACH (file, files)
        read_set_aside(visit, *file);
}

void walk_visit(struct walk *walk, const char *path)
{
    CLEANUP(visit_end) struct visit visit = visit_start(walk);
    struct error *error = read_path(&visit, path);
    if (walk->is_directory)
        pass_over(&visit, path, error);
    else
        walk->error = error;
    if (!walk->defers_cores)
        read_own_cores(&visit);
}

void walk_visit_bytes(struct walk *walk, struct slice bytes)
{
    CLEANUP(visit_end) struct visit visit = visit_start(walk);
    CLEANUP(source_close) struct source source;
    source_open_bytes(&source, walk->name, bytes);
    walk->error = read_source(&visit, &source);
    read_own_cores(&visit);
}

void walk_fail(struct walk *walk, struct error *error)
{
    CLEANUP(visit_end) struct visit visit = visit_start(walk);
    fail(&visit, error);
}

static struct error *explain_no_evidence(const struct walk *walk)
{
    CLEANUP(buffer_release) struct buffer tried = {0};
    if (walk->reader->options.format)
        buffer_add(&tried, walk->reader->options.format);
    else
        formats_add_names(&tried);

    size_t count = walk->tally.passed_over_count;
    return error_new(
        "the %s holds no dump, BP output or saved case (%zu other %s passed over); tried %s",
        walk->is_directory ? "directory" : "archive", count, count == 1 ? "file" : "files",
        tried.data);
}

void walk_finish(struct walk *walk)
{
    struct error *error = walk->error;
    bool is_bundle = walk->is_directory || walk->tally.is_archive;
    if (!error && is_bundle && !walk->tally.has_evidence)
        error = explain_no_evidence(walk);
    if (error)
        walk_fail(walk, name_error(error, walk->name));
    walk->reader->read_count += walk->tally.read_count;
    bundle_release(&walk->bundle);
}
