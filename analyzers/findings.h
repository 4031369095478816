/* Turns the rows of a rule's query into findings. docs/rules.md describes the columns. */
#pragma once

#include "analyzers/evaluation.h"

/* Stores all of the findings, or none. */
MUST_CHECK struct error *findings_collect(struct db *db, const struct rule *rule,
                                          const struct rule_result *result);

/* Points out a column that means nothing. */
MUST_CHECK struct error *findings_check_columns(const struct rule *rule,
                                                const struct rule_result *result);
