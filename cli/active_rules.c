#include "cli/active_rules.h"

#include <string.h>

#include "analyzers/engine.h"
#include "base/file.h"
#include "cli/home.h"
#include "cli/output.h"

struct loader {
    struct rule_set *rules;
    const struct options *options;
    size_t file_count;
    bool is_standing;
    bool had_trouble;
    struct error *refusal;
};

static bool has_ending(const char *path, const char *ending)
{
    struct slice name = slice_of(path);
    return slice_drop_suffix(&name, ending);
}

static void load_file(struct loader *loader, const char *path)
{
    const char *option = output_option_naming(loader->options, path);
    if (option && !loader->refusal)
        loader->refusal =
            error_new("%s: %s names a rule file, which is left untouched", path, option);
    loader->file_count++;
    loader->had_trouble |= terminal_complain(
        has_ending(path, ".names") ? rule_set_add_names(loader->rules, path)
                                   : rule_set_add_file(loader->rules, path, loader->is_standing));
}

static void visit_file(void *context, const char *path, struct error *error)
{
    struct loader *loader = context;
    if (terminal_complain(error))
        loader->had_trouble = true;
    else if (basename(path)[0] != '.' && (has_ending(path, ".sql") || has_ending(path, ".names")))
        load_file(loader, path);
}

static void load_path(struct loader *loader, const char *path)
{
    if (!file_is_directory(path)) {
        load_file(loader, path);
        return;
    }

    size_t count_before = loader->file_count;
    file_walk(path, visit_file, loader);
    if (loader->file_count == count_before) {
        terminal_say("%s: the directory holds no .sql or .names file", path);
        loader->had_trouble = true;
    }
}

struct error *active_rules_load(struct rule_set *rules, const struct options *options,
                                bool *had_trouble)
{
    TRY(rule_set_add_built_in(rules));

    struct loader loader = {.rules = rules, .options = options, .is_standing = true};
    const char *own = options->has_no_user_rules ? NULL : home_rules_directory(&rules->arena);
    if (own && file_is_directory(own))
        file_walk(own, visit_file, &loader);
    loader.is_standing = false;
    VECTOR_FOR_EACH (path, options->rule_paths)
        load_path(&loader, *path);
    while (terminal_complain(rule_set_order(rules)))
        loader.had_trouble = true;
    *had_trouble |= loader.had_trouble;
    TRY(loader.refusal);
    VECTOR_FOR_EACH (rule, rules->rules)
        (*rule)->budget = options->budget;

    VECTOR_FOR_EACH (name, options->disabled_rules)
        TRY(error_within(rule_set_disable(rules, *name), "--disable"));
    VECTOR_FOR_EACH (setting, options->settings)
        TRY(error_within(rule_set_assign(rules, *setting), "--set %s", *setting));
    return NULL;
}

bool active_rules_run(struct db *db, const struct rule *rule)
{
    struct error *warning = NULL;
    struct error *error = engine_run_rule(db, rule, rule->is_built_in ? NULL : &warning);
    terminal_complain(warning);
    return !terminal_complain(error);
}
