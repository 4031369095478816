/* Descriptions of the tables, functions and rules, made from their sources. */
#pragma once

#include "analyzers/rule_set.h"
#include "base/buffer.h"
#include "schema/db.h"

/* docs/reference.md. `db` is a prepared case. */
void reference_add_all(struct buffer *out, struct db *db, const struct rule_set *rules);
