/* Runs rules over a case. */
#pragma once

#include "analyzers/name_lists.h"
#include "analyzers/rule.h"
#include "schema/db.h"

/*
 * Clears earlier findings and makes the tables of analyzers/views, which are temporary. Call it
 * after the last input has been read, and again if more are. `more_names` may be NULL.
 */
MUST_CHECK struct error *engine_prepare(struct db *db, const name_lists *more_names);

/* Takes back what engine_run_rule() added. No other finding may follow from the rule's. */
void engine_forget_rule(struct db *db, const struct rule *rule);

/*
 * Adds the rule's findings, and its row in rule_runs. An error starts with "path:line:column: ". So
 * does a warning, of a slip that does not stop the rule; `warning` may be NULL.
 */
MUST_CHECK struct error *engine_run_rule(struct db *db, const struct rule *rule,
                                         struct error **warning);

/* Whether a query gives the same rows before engine_prepare() and the rules as after them. */
bool engine_is_needless_for(struct db *db, const char *sql);
