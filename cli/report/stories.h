/* The findings as the reports for people tell them. All text is raw, and each format escapes it. */
#pragma once

#include "cli/options.h"
#include "schema/db.h"

struct quotation {
    const char *place; /* file:line or file@offset */
    const char *text;
};

struct finding {
    int64_t id;
    size_t depth; /* 0 for a cause */
    enum severity severity;
    const char *rule;
    const char *grades; /* "deadlock, proved, in 2 dumps" */
    const char *message;
    const char *signature;
    const char *known_as;
    VECTOR(struct quotation) evidence;
    size_t further_evidence;
    string_list roles; /* "victims: a and b", where the message names none of them */
};

struct story {
    VECTOR(struct finding) findings; /* the cause first */
    enum severity severity;          /* the gravest */
    const char *advice;              /* NULL if there is none */
};

struct stories {
    struct arena arena;
    VECTOR(struct story) list;
};

void stories_read(struct stories *stories, struct db *db);
void stories_release(struct stories *stories);

/* These add lines of text, which are escaped as for a terminal and never start in column one. */
void finding_add_evidence(struct buffer *out, const struct finding *finding);
/* The distinct stacks of its threads, culprits first. */
void story_add_stacks(struct buffer *out, struct db *db, const struct story *story);
