/* Why a rule has fired on a case, or has not. */
#pragma once

#include "analyzers/rule.h"
#include "base/buffer.h"
#include "schema/db.h"

/* The rule has been run on the case. `width` is that of the terminal, or 0. */
void explanation_add(struct buffer *out, struct db *db, const struct rule *rule, size_t width);
