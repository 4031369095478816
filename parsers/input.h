/* Recognises what an input is, by its content, and adds it to a case. */
#pragma once

#include "base/map.h"
#include "parsers/archive/allowance.h"
#include "parsers/core/core.h"

/* Zeroed, it has the defaults. */
struct input_options {
    const char *format; /* the only one to read */
    bool is_deep;       /* every payload of a BP output is checked */
    uint64_t max_line_size;
    uint64_t jobs; /* how many threads may work at once */
    struct unpack_limits limits;

    /* Told what each file was taken for, and why. May be NULL. */
    void (*explain)(void *context, const char *path, const char *remark);
};

/* The reading of one or more inputs. The caller fills in the first part, and zeroes the rest. */
struct input_reader {
    struct db *db;
    struct input_options options;
    struct core_options core;
    /* Takes over an error that names the input, or a file or member in it. */
    void (*fail)(void *context, struct error *error);
    /* Whether a file in a directory is to be left alone. May be NULL. */
    bool (*is_excluded)(void *context, const char *path);
    /* Told of each file that is done. May be NULL. */
    void (*progress)(size_t done, size_t total);
    void *context;

    size_t read_count;
    struct map outputs; /* the BP outputs met so far, by the hash of their paths */
};

/* `path` is a file, a directory, or "-". All in it that can be read is, whatever else fails. */
void input_read(struct input_reader *reader, const char *path);

/* It sorts the paths, so the case depends neither on their order nor on the number of jobs. */
void input_read_all(struct input_reader *reader, const char **paths, size_t count);

/* For bytes that are already in memory. It gives the first error. */
MUST_CHECK struct error *input_read_bytes(struct db *db, const char *name, struct slice bytes);

/* Whether a file holds a dump or a case, or is of a kind that could, such as an archive. */
bool input_may_be_evidence(const char *path);
