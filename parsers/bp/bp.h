/*
 * The parser for ADIOS's BP outputs, versions 1 to 5, and their recovery. It trusts neither footer
 * nor index, and never writes to its input. docs/bp.md says what is checked, and how.
 */
#pragma once

#include "parsers/archive/allowance.h"
#include "parsers/file_tree.h"
#include "schema/dump.h"

/*
 * The output that `path` is, or is a part of: its top file, which need not exist, or its directory.
 * NULL if there is none. The caller frees it.
 */
char *bp_locate(const char *path);
char *bp_locate_in(const struct file_tree *tree, const char *path);

/*
 * For an archive, whose members go by only once: whether one is named as a part of an output is,
 * and whether it could be the top file of one.
 */
bool bp_names_part(const char *path);
bool bp_may_be_top(const char *path, struct slice head);

/* Whether a file at `path`, which need not exist, would be in a directory of that output's. */
bool bp_holds(const char *output, const char *path);

/* Whether these first bytes are those of a BP file. */
bool bp_recognises_head(struct slice head);
/* The same, or those of a top file that has only an index. */
bool bp_recognises_start(struct slice head);

/* `path` is what bp_locate_in() gave. With `is_deep`, every payload is checked. */
MUST_CHECK struct error *bp_read(const struct file_tree *tree, const char *path, bool is_deep,
                                 struct dump_sink sink);

/* Gives the connection the table `bp_blocks`, which reads the outputs again when it is used. */
void bp_serve(struct db *db, struct unpack_limits limits);

struct bp_recovery {
    const char *input;
    const char *target; /* may be NULL for a dry run */
    bool is_deep;
    bool is_dry_run;
    /* Called now and then. Returning false abandons the recovery. May be NULL. */
    bool (*progress)(uint64_t done, uint64_t total);
    const struct file_tree *tree; /* that holds the input; NULL for the disk */
};

/* `account` gets lines that say what is kept and what is dropped, even if none can be kept. */
MUST_CHECK struct error *bp_recover(const struct bp_recovery *recovery, struct buffer *account);
