/* An open input, read once from start to end. Its first bytes can be looked at beforehand. */
#pragma once

#include <time.h>

#include "base/error.h"
#include "base/seal.h"
#include "base/slice.h"

enum {
    SOURCE_HEAD_SIZE = 4096
};

/* What supplies the bytes of a source that is not a file. */
struct source_filter {
    struct error *(*read)(void *context, char *into, size_t room, size_t *size);
    void (*close)(void *context);
    void *context;
};

struct source {
    const char *path; /* "-" for standard input */
    int descriptor;
    bool can_reopen;    /* a regular file with a name */
    struct slice bytes; /* all of it, if there is no descriptor or filter */
    struct source_filter filter;
    struct timespec modified; /* zero if unknown */
    uint64_t file_size;       /* 0 unless it is a regular file */
    struct seal seal;
    uint64_t size_read;
    char *fault; /* why it ended early, if it did */
    char head[SOURCE_HEAD_SIZE];
    size_t head_size;
    size_t head_used;
};

/* Close the source whatever the outcome. Errors here do not name the file. */
MUST_CHECK struct error *source_open(struct source *source, const char *path);
/* The bytes must outlive the source. */
void source_open_bytes(struct source *source, const char *name, struct slice bytes);
void source_close(struct source *source);

/* The last step in opening a source. */
MUST_CHECK struct error *source_fill_head(struct source *source);

struct slice source_head(const struct source *source);

/* `size` is 0 at the end of the input, and on an error, which every later call gives again. */
MUST_CHECK struct error *source_read(struct source *source, char *into, size_t room, size_t *size);

/* The fault, if there has been one. */
MUST_CHECK struct error *source_check(const struct source *source);

/* Reading checks this. It is for those who map the file or seek in it instead. */
MUST_CHECK struct error *source_check_unchanged(const struct source *source);
