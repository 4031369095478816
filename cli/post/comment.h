/*
 * Keeps one comment for a job. Ours has the job's marker as its first line, and our account as its
 * author: anyone can copy the marker.
 */
#pragma once

#include "cli/post/api.h"

struct comment {
    const char *marker;
    bool is_resolution; /* it is worth an edit, but no new comment */
    /* Adds all that follows the marker's line, in at most so many bytes. */
    struct error *(*write)(void *context, size_t max_size, struct buffer *out);
    void *context;
};

enum posting {
    POSTING_CREATED,
    POSTING_EDITED,
    POSTING_UNCHANGED,
    POSTING_NOT_NEEDED,
    POSTING_FORBIDDEN,
};

MUST_CHECK struct error *comment_compose(const struct comment *comment, const struct target *target,
                                         size_t max_size, struct buffer *body);

/* `posting` is set with an error too. */
MUST_CHECK struct error *comment_post(const struct comment *comment, struct api *api,
                                      enum posting *posting);
