/* Turns the rows of a rule's query into findings in the case. */
#pragma once

#include "analyzers/rule.h"
#include "schema/db.h"

/* Whether a column with this name means something in a rule's result. */
bool findings_reads_column(const char *name);

/* Runs the query to its end, and only then stores what it found. */
MUST_CHECK struct error *findings_collect(const struct rule *rule, struct query *rows);
