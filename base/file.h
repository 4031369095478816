/* Whole files, file identity, and writing that never leaves half a file behind. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

/* For CLEANUP on a descriptor, which may be -1. */
void descriptor_close(int *descriptor);

/* On failure errno says why. */
bool descriptor_write_all(int descriptor, struct slice contents);

bool file_is_same(const struct stat *a, const struct stat *b);
bool file_is_directory(const char *path);

/* Whether a file of this name, which need not exist, would be somewhere under that directory. */
bool file_is_inside(const char *path, const char *directory);

/* A private file in that directory that has no name, or -1, and then errno says why. */
int file_open_nameless(const char *directory);

/* Moves a file or directory, and fails if the new name is taken. On failure errno says why. */
bool file_move(const char *from, const char *to);

MUST_CHECK struct error *file_read(const char *path, size_t max_size, struct buffer *contents);

/* Makes a file with these contents, and fails if the name is taken. */
MUST_CHECK struct error *file_create(const char *path, struct slice contents);

/* Makes or replaces a file. It follows a link, and simply writes to a device or pipe. */
MUST_CHECK struct error *file_replace(const char *path, struct slice contents);

/* Called with a regular file and NULL, or with a path and the error that it gave. */
typedef void file_visitor(void *context, const char *path, struct error *error);

/* Visits the regular files under a directory in name order, following no link to a directory. */
void file_walk(const char *directory, file_visitor *visit, void *context);
