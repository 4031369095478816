/* Turns a citation into a row of `evidence`. */
#pragma once

#include "analyzers/citation.h"
#include "schema/db.h"

/* With no `text`, the input's own is quoted. */
void evidence_store(struct db *db, int64_t finding_id, struct citation citation, const char *text);
