/* The rules in force for one run. A zeroed set is empty and ready to use. */
#pragma once

#include "analyzers/name_lists.h"
#include "analyzers/rule.h"

struct rule_set {
    struct arena arena;
    VECTOR(struct rule *) rules;
    name_lists names; /* the user's */
};

void rule_set_release(struct rule_set *set);

MUST_CHECK struct error *rule_set_add_built_in(struct rule_set *set);

/* A user's rule replaces the built-in one with its id. See `struct rule` for `is_standing`. */
MUST_CHECK struct error *rule_set_add_file(struct rule_set *set, const char *path,
                                           bool is_standing);

MUST_CHECK struct error *rule_set_add_names(struct rule_set *set, const char *path);

/* The rule with this id, or NULL. */
struct rule *rule_set_find(const struct rule_set *set, const char *id);

/* Whether `name` is the id or family of some rule. The error says that it is not. */
MUST_CHECK struct error *rule_set_check_name(const struct rule_set *set, struct slice name);

/* `name` is an id or a family. */
MUST_CHECK struct error *rule_set_disable(struct rule_set *set, const char *name);

/* `setting` is "RULE.PARAM=VALUE", where RULE is an id or a family. */
MUST_CHECK struct error *rule_set_assign(struct rule_set *set, const char *setting);

/*
 * Puts each rule after those that its "after" line names. An error names a rule for which that
 * is impossible. That rule has been removed, so call again until there is no error.
 */
MUST_CHECK struct error *rule_set_order(struct rule_set *set);

/* A parameter's value as a number, if all of it is one. */
bool rule_value_as_number(const char *value, double *number);
