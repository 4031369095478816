#include "parsers/archive/revisit.h"

#include "base/hash.h"
#include "base/memory.h"
#include "parsers/archive/member_name.h"
#include "parsers/bp/bp.h"

void revisit_release(struct revisit *revisit)
{
    VECTOR_FOR_EACH (tree, revisit->trees)
        file_tree_free(tree);
    bundle_release(&revisit->bundle);
}

static struct error *keep_file(void *context, struct source *source, UNUSED bool is_member)
{
    struct revisit *revisit = context;
    if (!bundle_recognises(source_head(source)))
        return NULL;
    return bundle_add(&revisit->bundle, source, false);
}

static void keep_tree(void *context, struct file_tree *tree)
{
    struct revisit *revisit = context;
    VECTOR_ADD(&revisit->bundle.arena, revisit->trees, tree);
}

/* The first fault is kept, to explain a member that is not found. */
static void keep_fault(void *context, const char *name, struct error *error)
{
    struct revisit *revisit = context;
    if (error && error->kind != ERROR_UNRECOGNISED && !revisit->fault)
        revisit->fault = arena_format(&revisit->bundle.arena, "%s: %s", name, error->message);
    error_free(error);
}

struct error *revisit_file(struct revisit *revisit, const char *name)
{
    /* The name may come from a case, and be that of a pipe or a device. */
    struct arena *arena = &revisit->bundle.arena;
    const char *path = member_name_file(arena, name);
    if (!path)
        return error_unrecognised("it is gone");
    uint64_t key = hash_slice(0, slice_of(path));
    if (map_get(&revisit->unpacked, key))
        return NULL;

    CLEANUP(source_close) struct source source;
    TRY(source_open(&source, path));
    map_put(&revisit->unpacked, arena, key, revisit);
    struct unpack_visitor visitor = {
        .read_file = keep_file,
        .keep_tree = keep_tree,
        .pass_over = keep_fault,
        .context = revisit,
        .limits = revisit->limits,
        .bundle = &revisit->bundle,
    };
    bool is_archive;
    keep_fault(revisit, path, unpack(&visitor, &source, &is_archive));
    return NULL;
}

struct error *revisit_explain_absence(const struct revisit *revisit)
{
    return revisit->fault ? error_new("%s", revisit->fault) : error_unrecognised("it is gone");
}

/* Whether `name` is `outer`, or is inside that archive. */
static bool is_within(const char *name, const char *outer, struct slice *rest)
{
    *rest = slice_of(name);
    return slice_take_prefix(rest, outer) && (rest->size == 0 || slice_take_prefix(rest, "!"));
}

static bool locate(struct revisit *revisit, const struct file_tree *tree, const char *path,
                   struct found_output *output)
{
    CLEANUP(string_free) char *found = bp_locate_in(tree, path);
    if (found)
        *output = (struct found_output){tree, arena_copy(&revisit->bundle.arena, slice_of(found))};
    return found != NULL;
}

static struct error *find_only_output(struct revisit *revisit, const char *archive,
                                      struct found_output *output)
{
    struct arena *arena = &revisit->bundle.arena;
    struct found_output only = {0};
    VECTOR_FOR_EACH (tree, revisit->trees) {
        struct slice rest;
        if (!is_within((*tree)->name, archive, &rest))
            continue;
        VECTOR_FOR_EACH (file, (*tree)->files) {
            struct found_output next = only;
            locate(revisit, *tree, (*file)->path, &next);
            if (only.path && (next.tree != only.tree || strcmp(next.path, only.path) != 0))
                return error_new("holds several BP outputs: name one, such as '%s'",
                                 file_tree_name(only.tree, arena, only.path));
            only = next;
        }
    }
    if (!only.path)
        return revisit_explain_absence(revisit);
    *output = only;
    return NULL;
}

struct error *revisit_output(struct revisit *revisit, const char *name, struct found_output *output)
{
    bool is_on_disk = locate(revisit, NULL, name, output);
    if (is_on_disk && !unpack_recognises_file(name))
        return NULL;

    TRY(revisit_file(revisit, name));
    VECTOR_FOR_EACH (tree, revisit->trees) {
        struct slice rest;
        if (is_within(name, (*tree)->name, &rest) &&
            locate(revisit, *tree, rest.size > 0 ? rest.data : ".", output))
            return NULL;
    }
    return find_only_output(revisit, name, output);
}
