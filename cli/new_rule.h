/* Starting a rule file. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

struct new_rule {
    const char *id;
    const char *path;
};

/* `name` is an id, perhaps after a directory and before ".sql". */
MUST_CHECK struct error *new_rule_name(struct arena *arena, const char *name,
                                       struct new_rule *rule);

void new_rule_add_template(struct buffer *out, const char *id);

/* It never replaces a file. */
MUST_CHECK struct error *new_rule_save(const char *path, struct slice text);
