/* The formats of saved cases, and the steps that lead from each to the next. See docs/case.md. */
#pragma once

#include "schema/db.h"

/* The format that we write, and the latest that we read. */
int migration_latest_format(void);

/* Refuses a format that no steps lead on from. */
MUST_CHECK struct error *migration_check_format(int64_t format);

/*
 * Brings the copy of a case, in an open transaction, from its format to the latest. `model` is an
 * empty case. The indexes that it has are dropped, and are the caller's to make again.
 */
MUST_CHECK struct error *migration_run(struct db *db, struct db *model);

/* For tests: other steps, ended by NULL, in the place of ours. NULL brings ours back. */
void migration_use_steps(const char *const *steps);
