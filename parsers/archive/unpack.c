#include "parsers/archive/unpack.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/memory.h"
#include "parsers/archive/decompress.h"
#include "parsers/archive/members.h"
#include "parsers/bp/bp.h"

enum {
    MAX_NAMED_FAULTS = 100
};

struct unpacking {
    const struct unpack_visitor *visitor;
    struct allowance allowance;
    uint64_t depth;
    bool is_archive;
    uint64_t fault_count;
};

static struct error *unpack_source(struct unpacking *unpacking, struct source *source);

static void explain(const struct unpack_visitor *visitor, const char *name, const char *archive,
                    const char *compression)
{
    if (!visitor->explain)
        return;
    CLEANUP(buffer_release) struct buffer remark = {0};
    if (archive)
        buffer_add_format(&remark, "taken for a %s archive, by its first bytes", archive);
    else
        buffer_add_format(&remark, "taken for %s data, by its first bytes", compression);
    visitor->explain(visitor->context, name, remark.data);
}

/* What follows from a refusal is not worth saying, nor is each of a million broken members. */
static void pass_over(struct unpacking *unpacking, const char *name, struct error *error)
{
    if (!error)
        return;
    bool is_fault = error->kind != ERROR_UNRECOGNISED;
    if (unpacking->allowance.refusal || (is_fault && ++unpacking->fault_count > MAX_NAMED_FAULTS))
        error_free(error);
    else
        unpacking->visitor->pass_over(unpacking->visitor->context, name, error);
}

/* A reader sees only that the data ends, so the source's own fault is the better message. */
static struct error *prefer_fault(const struct source *source, struct error *error)
{
    return error_prefer(source_check(source), error);
}

static struct error *add_to_tree(struct unpacking *unpacking, struct file_tree *tree,
                                 const char *path, struct source *source)
{
    unpacking->allowance.expects_zeros = true;
    struct error *error = file_tree_add(tree, path, source);
    unpacking->allowance.expects_zeros = false;
    return error;
}

static void hand_over_tree(const struct unpack_visitor *visitor, struct file_tree **tree)
{
    if (!visitor->keep_tree || (*tree)->files.count == 0)
        return;
    visitor->keep_tree(visitor->context, *tree);
    *tree = NULL;
}

/* A BP file from a pipe or a compressed file is a tree of one file. */
static struct error *read_lone_output(struct unpacking *unpacking, struct source *source)
{
    const struct unpack_visitor *visitor = unpacking->visitor;
    CLEANUP(file_tree_free) struct file_tree *tree = file_tree_new(source->path);
    TRY(add_to_tree(unpacking, tree, ".", source));
    if (visitor->read_output)
        TRY(visitor->read_output(visitor->context, tree, "."));
    hand_over_tree(visitor, &tree);
    return NULL;
}

static struct error *read_plain(struct unpacking *unpacking, struct source *source)
{
    const struct unpack_visitor *visitor = unpacking->visitor;
    struct slice head = source_head(source);
    bool is_in_place = source->can_reopen || source->bytes.data;
    if (!is_in_place && !bundle_recognises(head) && bp_recognises_start(head))
        return read_lone_output(unpacking, source);

    unpacking->allowance.expects_zeros = bundle_recognises(head);
    struct error *error = visitor->read_file(visitor->context, source, unpacking->is_archive);
    unpacking->allowance.expects_zeros = false;
    return error;
}

/* The checksum comes last, after the padding that ends a tar. */
static void read_to_end(struct source *source)
{
    char block[BUFSIZ];
    for (size_t size = 1; size > 0;)
        error_free(source_read(source, block, sizeof(block), &size));
}

// NOLINTBEGIN(misc-no-recursion): archives nest, to a depth that the allowance bounds
static struct error *read_compressed(struct unpacking *unpacking, struct source *source)
{
    CLEANUP(source_close) struct source unpacked;
    TRY(decompress_open(&unpacked, source, &unpacking->allowance));
    struct error *error = unpack_source(unpacking, &unpacked);
    if (!members_recognise(source_head(&unpacked)))
        return error ? prefer_fault(&unpacked, error) : NULL;
    if (error || unpacked.fault)
        return error;
    read_to_end(&unpacked);
    return source_check(&unpacked);
}

static struct error *read_member(struct unpacking *unpacking, struct members *members,
                                 struct file_tree *tree)
{
    CLEANUP(source_close) struct source source;
    TRY(members_open_file(members, &source));
    struct slice head = source_head(&source);
    bool is_other_kind = unpack_recognises(head) || bundle_recognises(head);
    if (bp_names_part(members->path) || (!is_other_kind && bp_may_be_top(members->path, head)))
        return add_to_tree(unpacking, tree, members->path, &source);
    return prefer_fault(&source, unpack_source(unpacking, &source));
}

static void visit_member(struct unpacking *unpacking, struct members *members,
                         struct file_tree *tree)
{
    if (members->kind == MEMBER_HARD_LINK)
        file_tree_link(tree, members->path, members->target.data);
    if (members->kind == MEMBER_HARD_LINK || members->kind == MEMBER_SYMBOLIC_LINK)
        bundle_add_link(unpacking->visitor->bundle, members->path, members->target.data);
    if (members->kind == MEMBER_SYMBOLIC_LINK) {
        tree->is_partial |= bp_names_part(members->path);
        pass_over(unpacking, members->name.data,
                  error_unrecognised("is a link, and those in archives are not followed"));
    }
    if (members->kind != MEMBER_FILE)
        return;

    struct error *error = read_member(unpacking, members, tree);
    tree->is_partial |= error && error->kind != ERROR_UNRECOGNISED;
    pass_over(unpacking, members->name.data, error);
}

/* It was kept for its name, and is evidence of another kind, if any. */
static struct error *read_impostor(struct unpacking *unpacking, const struct tree_node *file,
                                   const char *name)
{
    CLEANUP(file_range_unmap) struct slice bytes;
    TRY(file_range_map(file->range, false, &bytes));
    CLEANUP(source_close) struct source source;
    source_open_bytes(&source, name, bytes);
    return unpack_source(unpacking, &source);
}

/* False if it is no BP output after all. Its faults are told even after a refusal. */
static bool read_output(const struct unpack_visitor *visitor, const struct file_tree *tree,
                        const char *path)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct error *error =
        visitor->read_output ? visitor->read_output(visitor->context, tree, path) : NULL;
    bool is_output = !error || error->kind != ERROR_UNRECOGNISED;
    if (error && is_output)
        visitor->pass_over(visitor->context, file_tree_name(tree, &arena, path), error);
    else
        error_free(error);
    return is_output;
}

/* Each file of an output leads to it, and it is read once. */
static void read_tree(struct unpacking *unpacking, const struct file_tree *tree)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct map outputs = {0};
    VECTOR_FOR_EACH (file, tree->files) {
        CLEANUP(string_free) char *output = bp_locate_in(tree, (*file)->path);
        if (output) {
            uint64_t key = hash_slice(0, slice_of(output));
            bool is_known = map_get(&outputs, key) != NULL;
            map_put(&outputs, &arena, key, *file);
            if (is_known || read_output(unpacking->visitor, tree, output))
                continue;
        }
        const char *name = file_tree_name(tree, &arena, (*file)->path);
        pass_over(unpacking, name, read_impostor(unpacking, *file, name));
    }
}

static struct error *read_archive(struct unpacking *unpacking, struct source *source)
{
    unpacking->is_archive = true;
    CLEANUP(members_close) struct members members;
    TRY(members_open(&members, source, &unpacking->allowance));

    CLEANUP(file_tree_free) struct file_tree *tree = file_tree_new(source->path);
    do {
        struct error *error = members_next(&members);
        if (!error)
            visit_member(unpacking, &members, tree);
        tree->is_partial |= error != NULL;
        pass_over(unpacking, source->path, error);
    } while (members.kind != MEMBER_END);

    tree->is_partial |= unpacking->allowance.refusal != NULL;
    read_tree(unpacking, tree);
    hand_over_tree(unpacking->visitor, &tree);
    return NULL;
}

static struct error *unpack_source(struct unpacking *unpacking, struct source *source)
{
    const char *archive = members_recognise(source_head(source));
    const char *compression = decompress_recognise(source_head(source));
    if (!archive && !compression)
        return read_plain(unpacking, source);

    TRY(allowance_check_depth(&unpacking->allowance, unpacking->depth));
    explain(unpacking->visitor, source->path, archive, compression);
    unpacking->depth++;
    struct error *error =
        archive ? read_archive(unpacking, source) : read_compressed(unpacking, source);
    unpacking->depth--;
    return error;
}
// NOLINTEND(misc-no-recursion)

bool unpack_recognises(struct slice head)
{
    return members_recognise(head) || decompress_recognise(head);
}

bool unpack_recognises_file(const char *path)
{
    if (file_tree_kind(NULL, path) != FILE_REGULAR)
        return false;
    CLEANUP(source_close) struct source source;
    error_free(source_open(&source, path));
    return unpack_recognises(source_head(&source));
}

struct error *unpack(const struct unpack_visitor *visitor, struct source *source, bool *is_archive)
{
    struct unpacking unpacking = {visitor};
    allowance_init(&unpacking.allowance, visitor->limits, source);
    struct error *error = unpack_source(&unpacking, source);
    *is_archive = unpacking.is_archive;
    /* A zip file is read behind the source's back. */
    if (unpacking.is_archive && !source->fault)
        error = error_prefer(source_check_unchanged(source), error);

    if (unpacking.allowance.refusal) {
        error_free(error);
        error = error_new("%s", unpacking.allowance.refusal);
    } else if (!error && unpacking.fault_count > MAX_NAMED_FAULTS) {
        error = error_new("%" PRIu64 " more of its members could not be read",
                          unpacking.fault_count - MAX_NAMED_FAULTS);
    }
    allowance_release(&unpacking.allowance);
    return error;
}
