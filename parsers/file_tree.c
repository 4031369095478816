#include "parsers/file_tree.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/mapping.h"
#include "base/memory.h"

struct file_tree *file_tree_new(const char *name)
{
    struct file_tree *tree = memory_zeroed(1, sizeof(*tree));
    tree->name = arena_copy(&tree->arena, slice_of(name));
    return tree;
}

void file_tree_free(struct file_tree **tree)
{
    if (!*tree)
        return;
    spool_close(&(*tree)->spool);
    arena_release(&(*tree)->arena);
    free(*tree);
    *tree = NULL;
}

static struct slice from_top(struct slice path)
{
    slice_take_prefix(&path, "./");
    return path;
}

static struct tree_node *find_node(const struct file_tree *tree, struct slice path)
{
    return map_get(&tree->nodes, hash_slice(0, from_top(path)));
}

static struct tree_node *add_node(struct file_tree *tree, struct slice path, enum file_kind kind)
{
    struct tree_node *node = ARENA_NEW(&tree->arena, struct tree_node);
    *node = (struct tree_node){arena_copy(&tree->arena, path), kind};
    map_put(&tree->nodes, &tree->arena, hash_slice(0, from_top(path)), node);
    return node;
}

/* Only a file's own directory gets a node, so that a deep path costs no more than a flat one. */
static void put_file(struct file_tree *tree, struct slice path, struct file_range range)
{
    struct tree_node *file = find_node(tree, path);
    if (file && file->kind == FILE_REGULAR) {
        file->range = range;
        return;
    }
    file = add_node(tree, path, FILE_REGULAR);
    file->range = range;
    VECTOR_ADD(&tree->arena, tree->files, file);

    struct slice parent = slice_of(".");
    slice_split_last(path, "/", &parent, NULL);
    struct tree_node *directory = find_node(tree, parent);
    if (!directory)
        directory = add_node(tree, parent, FILE_DIRECTORY);
    VECTOR_ADD(&tree->arena, directory->names, basename(file->path));
}

struct error *file_tree_add(struct file_tree *tree, const char *path, struct source *source)
{
    struct file_range range = {0};
    if (source->head_size > 0)
        TRY(spool_add(&tree->spool, source, &range));
    TRY(source_check(source));
    put_file(tree, slice_of(path), range);
    return NULL;
}

void file_tree_link(struct file_tree *tree, const char *path, const char *target)
{
    const struct tree_node *file = find_node(tree, slice_of(target));
    if (file && file->kind == FILE_REGULAR)
        put_file(tree, slice_of(path), file->range);
}

const char *file_tree_name(const struct file_tree *tree, struct arena *arena, const char *path)
{
    if (!tree || strcmp(path, ".") == 0)
        return arena_copy(arena, slice_of(tree ? tree->name : path));
    return arena_format(arena, "%s!%s", tree->name, from_top(slice_of(path)).data);
}

enum file_kind file_tree_kind(const struct file_tree *tree, const char *path)
{
    if (tree) {
        const struct tree_node *node = find_node(tree, slice_of(path));
        return node ? node->kind : FILE_ABSENT;
    }

    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ? FILE_ABSENT : FILE_OTHER;
    if (S_ISDIR(status.st_mode))
        return FILE_DIRECTORY;
    return S_ISREG(status.st_mode) ? FILE_REGULAR : FILE_OTHER;
}

struct error *file_tree_map(const struct file_tree *tree, const char *path, struct slice *bytes)
{
    if (!tree)
        return mapping_open(path, bytes);
    const struct tree_node *node = find_node(tree, slice_of(path));
    if (!node || node->kind != FILE_REGULAR)
        return error_new("%s is not a regular file", path);
    return mapping_open_part(node->range.descriptor, node->range.offset, node->range.size, path,
                             bytes);
}

bool file_listing_open(struct file_listing *listing, const struct file_tree *tree,
                       const char *directory)
{
    *listing = (struct file_listing){0};
    if (!tree) {
        listing->on_disk = opendir(directory);
        return listing->on_disk != NULL;
    }
    listing->node = find_node(tree, slice_of(directory));
    errno = ENOENT;
    return listing->node != NULL;
}

void file_listing_close(struct file_listing *listing)
{
    if (listing->on_disk)
        closedir(listing->on_disk);
    *listing = (struct file_listing){0};
}

const char *file_listing_next(struct file_listing *listing)
{
    const struct tree_node *node = listing->node;
    if (node && listing->position < node->names.count)
        return node->names.items[listing->position++];

    for (const struct dirent *entry; listing->on_disk && (entry = readdir(listing->on_disk));) {
        if (entry->d_type != DT_DIR)
            return entry->d_name;
    }
    return NULL;
}
