/* Where a comment goes, from the options and the CI's variables: all that differs by service. */
#pragma once

#include "cli/options.h"

struct target {
    struct arena arena;
    const char *service; /* "GitHub" or "GitLab" */
    const char *name;    /* for messages: "owner/name#7" */
    const char *job;
    const char *job_url; /* NULL if unknown */

    const char *token;
    string_list headers;
    const char *user_url;
    const char *list_url;
    const char *create_url;
    const char *comment_url_start; /* a comment's id follows */
    const char *edit_method;

    /* JSON paths: of an account's name, and of that of a comment's author. */
    const char *user_path;
    const char *author_path;
    const char *author;          /* as --author gives it, or NULL */
    const char *fallback_author; /* for a token that may not ask who it is, or NULL */
    const char *needed_right;
    size_t max_body_size;
};

/* The job is set even if the rest cannot be. */
MUST_CHECK struct error *target_find(struct target *target, const struct post_options *options);

/* Checks the token, which a dry run has no need of, and sets the headers. */
MUST_CHECK struct error *target_authorise(struct target *target,
                                          const struct post_options *options);

void target_release(struct target *target);
