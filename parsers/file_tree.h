/*
 * Files by their paths, for a format that has several: those on disk, or members kept from one
 * archive. A NULL tree is the disk. In an archive "." is the top, and a path is only ever a key.
 */
#pragma once

#include <dirent.h>

#include "base/arena.h"
#include "base/map.h"
#include "parsers/spool.h"

enum file_kind {
    FILE_ABSENT,
    FILE_REGULAR,
    FILE_DIRECTORY,
    FILE_OTHER, /* or one that we may not look at */
};

struct tree_node {
    const char *path;
    enum file_kind kind;
    struct file_range range;
    VECTOR(const char *) names; /* of the files in a directory */
};

struct file_tree {
    const char *name; /* the archive's */
    bool is_partial;  /* members were lost, so a file that is absent may have been there */
    struct arena arena;
    struct spool spool;
    struct map nodes; /* by the hash of their paths */
    VECTOR(struct tree_node *) files;
};

struct file_tree *file_tree_new(const char *name);
void file_tree_free(struct file_tree **tree);

/* It takes the place of an earlier file of that path. One that cannot be read whole is left out. */
MUST_CHECK struct error *file_tree_add(struct file_tree *tree, const char *path,
                                       struct source *source);

/* Gives a file a second path. Nothing happens if the tree lacks the file. */
void file_tree_link(struct file_tree *tree, const char *path, const char *target);

/* What a user knows the file as: its path, or ARCHIVE!MEMBER. */
const char *file_tree_name(const struct file_tree *tree, struct arena *arena, const char *path);

enum file_kind file_tree_kind(const struct file_tree *tree, const char *path);

/* As mapping_open(). */
MUST_CHECK struct error *file_tree_map(const struct file_tree *tree, const char *path,
                                       struct slice *bytes);

struct file_listing {
    DIR *on_disk;
    const struct tree_node *node;
    size_t position;
};

/* On failure errno says why. Close the listing whatever the outcome. */
bool file_listing_open(struct file_listing *listing, const struct file_tree *tree,
                       const char *directory);
void file_listing_close(struct file_listing *listing);

/* The next name that is not a directory's, or NULL. It is valid until the next call. */
const char *file_listing_next(struct file_listing *listing);
