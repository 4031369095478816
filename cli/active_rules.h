/* The rules in force: the built-in ones and the user's own, as the options change them. */
#pragma once

#include "analyzers/rule_set.h"
#include "cli/options.h"
#include "schema/db.h"

/*
 * Applies --rules, --disable and --set. A wrong rule file is named on stderr, left out, and sets
 * `had_trouble`. An error means that the command should not go on.
 */
MUST_CHECK struct error *active_rules_load(struct rule_set *rules, const struct options *options,
                                           bool *had_trouble);

/* Runs a rule on a prepared case, and says on stderr what is wrong with it. False if it failed. */
bool active_rules_run(struct db *db, const struct rule *rule);
