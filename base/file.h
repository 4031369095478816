/* Descriptors, paths, the identity of files, and reading whole files and directories. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

/* For CLEANUP on a descriptor, which may be -1. */
void descriptor_close(int *descriptor);

/* On failure errno says why. */
bool descriptor_write_all(int descriptor, struct slice contents);
bool descriptor_write_at(int descriptor, struct slice bytes, uint64_t offset);

/*
 * Each locks a file that is open for writing, until it is closed. The first waits for its turn, and
 * the second fails with EAGAIN. Any other failure means that the file system has no locks.
 */
bool descriptor_lock(int descriptor);
bool descriptor_try_lock(int descriptor);

bool file_is_same(const struct stat *a, const struct stat *b);
/* The same file, with the same size and time. */
bool file_is_same_version(const struct stat *a, const struct stat *b);
bool file_is_directory(const char *path);

/* The directory that a file of this name would be in. The caller frees it. */
char *file_directory_of(const char *path);

/* realpath(), but NULL never means a lack of memory. The caller frees it. */
char *file_real_path(const char *path);

/* Whether a file of this name, which need not exist, would be somewhere under that directory. */
bool file_is_inside(const char *path, const char *directory);

/* For reading, or -1. Nothing else is opened, since merely opening a pipe can have effects. */
int file_open_regular(const char *path);

/* A private file in that directory that has no name, or -1, and then errno says why. */
int file_open_nameless(const char *directory);

MUST_CHECK struct error *file_read(const char *path, size_t max_size, struct buffer *contents);

/* Called with a regular file and NULL, or with a path and the error that it gave. */
typedef void file_visitor(void *context, const char *path, struct error *error);

/* Visits the regular files under a directory in name order, following no link to a directory. */
void file_walk(const char *directory, file_visitor *visit, void *context);
