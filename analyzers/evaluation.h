/*
 * The rows that a rule's query gives. A rule that is not built in may be a stranger's, and SQLite
 * cannot be stopped inside one function or while it plans. So such a rule runs in a child process,
 * which the kernel holds to the rule's budget.
 */
#pragma once

#include "analyzers/rule.h"
#include "base/isolate.h"
#include "schema/db.h"

struct cell {
    int type; /* SQLITE_NULL, SQLITE_INTEGER and so on */
    int64_t integer;
    const char *text; /* NULL for NULL */
};

struct rule_result {
    /* The first table under `applies-to`, and under `needs`, that is empty. Otherwise NULL. */
    const char *lacking_subject;
    const char *unmet_need;
    bool has_names; /* that it looks for, or it looks for none */

    VECTOR(const char *) columns;
    VECTOR(struct cell *) rows; /* none if a table was empty, or the rule is disabled */
};

/* Zeroed, it is ready to use. */
struct evaluation {
    const struct rule_result *result;
    struct arena arena;
    struct isolation isolation;
};

/* An error starts with "path:line:column: ". */
MUST_CHECK struct error *evaluation_run(struct evaluation *evaluation, struct db *db,
                                        const struct rule *rule);
void evaluation_release(struct evaluation *evaluation);
