/*
 * A rule file: a header of "-- key: value" lines, one query, and tests. docs/rules.md has the
 * format. This reads the comments; SQLite reads the query when the rule is run.
 */
#pragma once

#include "base/arena.h"
#include "base/embedded.h"
#include "base/error.h"
#include "schema/grades.h"

struct rule_parameter {
    const char *name;
    const char *value;
    const char *default_value;
};

/* What a rule that is not built in may use. */
struct rule_budget {
    double seconds;
    size_t mebibytes;
    size_t rows;
};

#define RULE_DEFAULT_BUDGET ((struct rule_budget){10, 256, 100000})

/* A name or path in a rule's comments, with its place in the text for error messages. */
struct rule_reference {
    const char *name;
    const char *place;
};

typedef VECTOR(struct rule_reference) reference_list;

/* What some finding of a test must look like. NULL matches anything. */
struct expectation {
    const char *message; /* a regular expression */
    const char *severity;
    const char *confidence;
};

struct rule_test {
    const char *name;
    const char *place;
    int line;
    bool expects_none;
    VECTOR(struct expectation) expectations;
    bool gives_rows; /* the input is INSERT statements, and not a dump's text */
    VECTOR(struct slice) input_lines;
    reference_list fixtures;
};

struct rule {
    const char *path;
    const char *text; /* the whole file, which is also the query's SQL */
    bool is_built_in;
    bool is_disabled;
    bool is_standing; /* from the user's own directory; one on the command line replaces it */
    struct rule_budget budget;

    const char *id;
    const char *id_place;
    const char *title;
    enum severity severity;
    bool is_late; /* "after: *" */
    const char *advice;
    const char *false_positives;
    const char *query; /* where it starts in `text` */
    reference_list applies_to;
    reference_list needs;
    reference_list looks_for;
    reference_list after;
    VECTOR(struct rule_parameter) parameters;
    VECTOR(struct rule_test) tests;
};

/* The rule lives in the arena. An error starts with "path:line:column: ". */
MUST_CHECK struct error *rule_parse(struct arena *arena, const char *path, struct slice text,
                                    struct rule **rule);

/* Its tests are most of its text, and are left unread until rule_read_tests(). */
MUST_CHECK struct error *rule_parse_built_in(struct arena *arena, const struct embedded_file *file,
                                             struct rule **rule);
MUST_CHECK struct error *rule_read_tests(struct arena *arena, struct rule *rule);

/* Whether `name` is the rule's id or its family. */
bool rule_matches(const struct rule *rule, struct slice name);

struct rule_parameter *rule_find_parameter(const struct rule *rule, struct slice name);

/* Places an error in the rule's text. NULL is the start of the query. */
MUST_CHECK struct error *rule_error_at(const struct rule *rule, const char *place,
                                       struct error *error);

/* Whether this can be a rule's id. */
MUST_CHECK struct error *rule_check_id(struct slice id);
