/* Copies the dumps of one case into another. */
#pragma once

#include "schema/db.h"

/*
 * Adds each dump of `source` that `target` lacks, all or nothing. Findings are not copied: they
 * depend on all the dumps together, and on the rules in force.
 */
MUST_CHECK struct error *merge_case(struct db *target, struct db *source);
