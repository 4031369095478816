/* The files that a rule's test names as its input. They must lie under the rule's own directory. */
#pragma once

#include "parsers/core/core.h"

/* `name` is of a file or directory, relative to the rule's. */
MUST_CHECK struct error *fixture_read(struct db *db, const char *rule_path, const char *name,
                                      const struct core_options *options);
