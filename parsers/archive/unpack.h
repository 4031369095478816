/*
 * Takes the archives and compression off an input, and hands on the files inside. Nothing is
 * written under any name: members are read as they stream by, or are copied to a spool.
 */
#pragma once

#include "parsers/archive/allowance.h"
#include "parsers/bundle.h"
#include "parsers/file_tree.h"

/* The errors that these functions return or are given do not name the file. */
struct unpack_visitor {
    /* A file that is not packed, and not part of a BP output. */
    struct error *(*read_file)(void *context, struct source *source, bool is_member);

    /* `path` is what bp_locate_in() gave. May be NULL, if the trees are kept. */
    struct error *(*read_output)(void *context, const struct file_tree *tree, const char *path);

    /* Takes over the BP files of one archive, which are otherwise dropped. May be NULL. */
    void (*keep_tree)(void *context, struct file_tree *tree);

    /* Takes over what went wrong with a member, or ERROR_UNRECOGNISED if it is no evidence. */
    void (*pass_over)(void *context, const char *name, struct error *error);

    /* May be NULL. */
    void (*explain)(void *context, const char *name, const char *remark);

    void *context;
    struct unpack_limits limits;
    struct bundle *bundle; /* is told of links */
};

/* Whether a file that starts so is compressed or an archive. */
bool unpack_recognises(struct slice head);
bool unpack_recognises_file(const char *path);

/* A source that is not packed is handed on as it is. `is_archive` is set if it had members. */
MUST_CHECK struct error *unpack(const struct unpack_visitor *visitor, struct source *source,
                                bool *is_archive);
