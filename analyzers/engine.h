/* Runs rules over a case. */
#pragma once

#include "analyzers/rule.h"
#include "schema/db.h"

/*
 * Clears earlier findings and makes the tables of analyzers/views, which are temporary. Call it
 * once on a connection, after the last input has been read.
 */
MUST_CHECK struct error *engine_prepare(struct db *db);

/* A column of the rule's result that means nothing, or NULL. The caller frees it. */
char *engine_find_ignored_column(struct db *db, const struct rule *rule);

/* Adds the rule's findings, and its row in rule_runs. An error starts with "path:line: ". */
MUST_CHECK struct error *engine_run_rule(struct db *db, const struct rule *rule);
