/*
 * A recovery in hand: what is kept of an inspected output, and where it goes. The copy has the
 * input's version and its division into subfiles. Its steps count from 1, with no gaps.
 */
#pragma once

#include "base/pen.h"
#include "base/staging.h"
#include "parsers/bp/sink.h"

struct kept_part {
    const struct bp_part *part;
    const struct kept_step *step;
    uint64_t offset; /* of its data in the copy, once that is written */
};

struct kept_step {
    const struct bp_step *step;
    uint32_t time; /* in the copy */
    VECTOR(struct kept_part) parts;
    /* Those that got their values since the kept step before. Versions 1 to 4. */
    VECTOR(const struct bp_attribute *) attributes;
    /* Version 5: each writer's block of attributes, if the step must carry those of others. */
    struct slice *attribute_blocks;
};

struct kept_file {
    const struct bp_file *file;
    VECTOR(struct kept_part *) parts; /* by step */
};

struct recovery {
    struct bp_output *output;
    const char *target;
    VECTOR(struct kept_step) steps;
    VECTOR(struct kept_file *) files; /* those that hold data */
    bool has_lost_attributes;
    bool has_cut_attribute;

    struct staging staging;
    const char *directory; /* in it, for the subfiles or for all files; NULL for a single file */
    const char *top;       /* in it: what becomes the target */
    struct progress progress;
};

static inline struct pen pen_for(const struct recovery *recovery, struct buffer *buffer)
{
    return (struct pen){buffer, recovery->output->dialect.is_big_endian};
}

/* recovery_plan.c */
void recovery_plan(struct recovery *recovery);

/* recovery_account.c */
void recovery_add_account(const struct recovery *recovery, struct buffer *account);

/* recovery.c: opens the copy of one of the input's files, and closes it. */
void recovery_open(struct recovery *recovery, const struct bp_file *file, struct sink *sink);
MUST_CHECK struct error *recovery_close(const struct recovery *recovery, struct sink *sink);
/* A file beside the copy that is gone once it is closed. */
void recovery_open_scratch(struct recovery *recovery, struct sink *sink);

/* Each writes all files. The one that readers open comes last. */
MUST_CHECK struct error *v3_write(struct recovery *recovery);
MUST_CHECK struct error *v4_write(struct recovery *recovery);
MUST_CHECK struct error *v5_write(struct recovery *recovery);
