#include "analyzers/rule_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/speller.h"

extern const struct embedded_file rule_files[];

enum {
    MAX_RULE_FILE_SIZE = 16 << 20
};

void rule_set_release(struct rule_set *set)
{
    arena_release(&set->arena);
    *set = (struct rule_set){0};
}

struct error *rule_set_add_built_in(struct rule_set *set)
{
    for (const struct embedded_file *file = rule_files; file->path; file++) {
        struct rule *rule;
        TRY(rule_parse_built_in(&set->arena, file, &rule));
        VECTOR_ADD(&set->arena, set->rules, rule);
    }
    return NULL;
}

struct error *rule_set_add_file(struct rule_set *set, const char *path, bool is_standing)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    struct rule *rule;
    TRY(file_read(path, MAX_RULE_FILE_SIZE, &text));
    TRY(rule_parse(&set->arena, path, buffer_slice(&text), &rule));
    rule->is_standing = is_standing;

    VECTOR_FOR_EACH (entry, set->rules) {
        const struct rule *other = *entry;
        if (strcmp(other->id, rule->id) != 0)
            continue;
        if (!other->is_built_in && other->is_standing == is_standing &&
            strcmp(other->text, rule->text) != 0) {
            return rule_error_at(
                rule, rule->id_place,
                error_new("the rule '%s' is already defined in %s", rule->id, other->path));
        }
        *entry = rule;
        return NULL;
    }
    VECTOR_ADD(&set->arena, set->rules, rule);
    return NULL;
}

struct error *rule_set_add_names(struct rule_set *set, const char *path)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    TRY(file_read(path, MAX_RULE_FILE_SIZE, &text));
    return name_lists_parse(&set->names, &set->arena, path, buffer_slice(&text));
}

struct rule *rule_set_find(const struct rule_set *set, const char *id)
{
    VECTOR_FOR_EACH (rule, set->rules) {
        if (strcmp((*rule)->id, id) == 0)
            return *rule;
    }
    return NULL;
}

struct error *rule_set_check_name(const struct rule_set *set, struct slice name)
{
    VECTOR_FOR_EACH (rule, set->rules) {
        if (rule_matches(*rule, name))
            return NULL;
    }

    struct speller speller = speller_for(name);
    VECTOR_FOR_EACH (rule, set->rules) {
        struct slice id = slice_of((*rule)->id);
        speller_offer(&speller, slice_take_until(&id, "."));
        speller_offer(&speller, slice_of((*rule)->id));
    }
    struct error *error = error_new("there is no rule '%.*s'", SLICE_ARGS(name));
    return speller.best[0] ? speller_suggest(&speller, error)
                           : error_remark(error, "see 'triage rules list'");
}

struct error *rule_set_disable(struct rule_set *set, const char *name)
{
    VECTOR_FOR_EACH (rule, set->rules)
        (*rule)->is_disabled |= rule_matches(*rule, slice_of(name));
    return rule_set_check_name(set, slice_of(name));
}

bool rule_value_as_number(const char *value, double *number)
{
    char *end;
    *number = strtod(value, &end);
    return end != value && *end == '\0' && isfinite(*number) && !strpbrk(value, "xX");
}

struct error *rule_set_assign(struct rule_set *set, const char *setting)
{
    struct slice target, value, rule_name, name;
    if (!slice_split(slice_of(setting), "=", &target, &value) ||
        !slice_split_last(slice_trim(target), ".", &rule_name, &name))
        return error_new("expected RULE.PARAM=VALUE");
    TRY(rule_set_check_name(set, rule_name));

    const char *new_value = arena_copy(&set->arena, slice_trim(value));
    bool was_found = false;
    VECTOR_FOR_EACH (rule, set->rules) {
        struct rule_parameter *parameter = rule_find_parameter(*rule, name);
        if (!parameter || !rule_matches(*rule, rule_name))
            continue;

        /* SQLite ranks all text above all numbers, so a slip would silence the rule. */
        double number;
        if (rule_value_as_number(parameter->value, &number) &&
            !rule_value_as_number(new_value, &number))
            return error_new("expected a number, found '%s'", new_value);
        parameter->value = new_value;
        was_found = true;
    }
    if (!was_found) {
        return error_new("the rule has no parameter '%.*s'; see 'triage rules show %.*s'",
                         SLICE_ARGS(name), SLICE_ARGS(rule_name));
    }
    return NULL;
}

/* A rule from `start` on that must run before rules[index], or the count of rules if none. */
static size_t find_forerunner(const struct rule_set *set, size_t start, size_t index)
{
    VECTOR_FOR_EACH (reference, set->rules.items[index]->after) {
        struct slice name = slice_of(reference->name);
        for (size_t i = start; i < set->rules.count; i++) {
            if (i != index && rule_matches(set->rules.items[i], name))
                return i;
        }
    }
    return set->rules.count;
}

static void move_rule(struct rule_set *set, size_t from, size_t to)
{
    struct rule **rules = set->rules.items;
    struct rule *moved = rules[from];
    for (; from > to; from--)
        rules[from] = rules[from - 1];
    for (; from < to; from++)
        rules[from] = rules[from + 1];
    rules[to] = moved;
}

static struct error *remove_rule(struct rule_set *set, size_t index, const char *place,
                                 struct error *why)
{
    const struct rule *rule = set->rules.items[index];
    move_rule(set, index, --set->rules.count);
    return rule_error_at(rule, place, why);
}

struct error *rule_set_order(struct rule_set *set)
{
    size_t count = set->rules.count;
    for (size_t i = 0; i < count; i++) {
        /* It must not go down with a user's faulty replacement for a rule that it names. */
        if (set->rules.items[i]->is_built_in)
            continue;
        VECTOR_FOR_EACH (name, set->rules.items[i]->after) {
            struct error *unknown = rule_set_check_name(set, slice_of(name->name));
            if (unknown)
                return remove_rule(set, i, name->place, unknown);
        }
    }

    for (size_t i = 0, looked_at = 0; looked_at < count; looked_at++) {
        if (set->rules.items[i]->is_late)
            move_rule(set, i, count - 1);
        else
            i++;
    }

    for (size_t placed = 0; placed < count; placed++) {
        size_t next = placed;
        for (size_t steps = 0, earlier; (earlier = find_forerunner(set, placed, next)) < count;) {
            next = earlier;
            if (++steps > count && !set->rules.items[next]->is_built_in) {
                return remove_rule(set, next, set->rules.items[next]->after.items[0].place,
                                   error_new("the rules' 'after' lines form a circle"));
            }
        }
        move_rule(set, next, placed);
    }
    return NULL;
}
