/* A stack as indented lines of escaped text, with its recursion folded. */
#pragma once

#include "base/buffer.h"
#include "schema/db.h"

void stack_add_lines(struct buffer *out, struct db *db, int64_t stack_id, size_t limit);
