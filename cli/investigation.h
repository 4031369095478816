/* The way from a command line to an analysed case, and from a result to its destination. */
#pragma once

#include "analyzers/rule_set.h"
#include "cli/options.h"
#include "schema/case_file.h"

struct investigation {
    const struct options *options;
    struct rule_set rules;
    struct db db;
    struct case_file file;
    size_t unread_count; /* inputs that could not be read; `unread_inputs` has the messages */
    bool has_failed_rule;
};

/*
 * Reads the operands as inputs, and runs the rules. What goes wrong is said on stderr. False if
 * there is nothing to report on. Release the investigation whatever the outcome.
 */
bool investigation_open(struct investigation *investigation, const struct options *options);

/* Saves the case if --db was given, and writes the result. False if anything has gone wrong. */
bool investigation_finish(struct investigation *investigation, struct slice result);

void investigation_release(struct investigation *investigation);
