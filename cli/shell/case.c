/* The commands that change what is loaded, or keep it: .open, .rules and .save. */
#include <glob.h>
#include <unistd.h>

#include "analyzers/engine.h"
#include "base/file.h"
#include "cli/active_rules.h"
#include "cli/home.h"
#include "cli/report/report.h"
#include "cli/shell/shell.h"
#include "schema/case.h"

struct error *shell_analyse(struct shell *shell)
{
    struct investigation *investigation = &shell->investigation;
    if (shell->is_analysed)
        return NULL;
    shell->is_analysed = true;
    investigation->has_failed_rule = false;
    TRY(investigation_analyse(investigation));
    shell->has_failed |= investigation->has_failed_rule;
    return NULL;
}

static void add_paths(struct shell *shell, const char *pattern, string_list *paths)
{
    struct arena *arena = &shell->options->arena;
    pattern = home_expand(&shell->arena, pattern);
    glob_t found = {0};
    if (access(pattern, F_OK) == 0 || glob(pattern, 0, NULL, &found) != 0)
        VECTOR_ADD(arena, *paths, arena_copy(arena, slice_of(pattern)));
    for (size_t i = 0; i < found.gl_pathc; i++)
        VECTOR_ADD(arena, *paths, arena_copy(arena, slice_of(found.gl_pathv[i])));
    globfree(&found);
}

struct error *run_open(struct shell *shell, const struct arguments *arguments)
{
    string_list paths = {0};
    if (access(arguments->text, F_OK) == 0) {
        add_paths(shell, arguments->text, &paths);
    } else {
        VECTOR_FOR_EACH (word, arguments->words) {
            if (strcmp(*word, "-") == 0)
                return error_new("standard input holds the commands, and cannot be opened");
            add_paths(shell, *word, &paths);
        }
    }

    size_t unread_count = shell->investigation.unread_count;
    bool has_read = investigation_read(&shell->investigation, paths);
    shell->has_failed |= shell->investigation.unread_count > unread_count;
    if (!has_read)
        return NULL;
    VECTOR_FOR_EACH (path, paths)
        VECTOR_ADD(&shell->options->arena, shell->options->operands, *path);
    shell->is_analysed = false;
    TRY(shell_analyse(shell));
    report_add_what_was_read(&(struct report){shell->db, shell_layout(shell), .out = &shell->out});
    shell_add_lines(shell, 0,
                    "SELECT format('%d %s; see .findings.', count(*),"
                    "              iif(count(*) = 1, 'finding', 'findings')) FROM findings",
                    NO_VALUES);
    return NULL;
}

/* How many rules at the head of both sets are the same built-in ones, whose findings stand. */
static size_t count_standing_rules(const struct rule_set *set, const struct rule_set *earlier)
{
    size_t count = 0;
    for (; count < set->rules.count && count < earlier->rules.count; count++) {
        const struct rule *rule = set->rules.items[count];
        const struct rule *other = earlier->rules.items[count];
        if (!rule->is_built_in || !other->is_built_in || strcmp(rule->id, other->id) != 0)
            break;
    }
    return count;
}

static struct error *run_new_rules(struct shell *shell, const struct rule_set *earlier)
{
    const struct rule_set *rules = &shell->investigation.rules;
    /* Lists of names go into the views, which every rule reads. */
    if (rules->names.count + earlier->names.count > 0) {
        shell->is_analysed = false;
        return shell_analyse(shell);
    }

    size_t count = count_standing_rules(rules, earlier);
    for (size_t i = count; i < earlier->rules.count; i++)
        engine_forget_rule(shell->db, earlier->rules.items[i]);
    for (size_t i = count; i < rules->rules.count; i++) {
        if (shell_is_interrupted)
            return error_new("interrupted");
        shell->has_failed |= !active_rules_run(shell->db, rules->rules.items[i]);
    }
    known_mark(&shell->investigation.known, shell->db);
    return db_take_error(shell->db);
}

struct error *shell_load_rules(struct shell *shell, const char *path)
{
    struct options *options = shell->options;
    if (path && access(path, R_OK) != 0)
        return error_from_errno("%s", path);
    bool is_new = path != NULL;
    VECTOR_FOR_EACH (known, options->rule_paths)
        is_new = is_new && strcmp(*known, path) != 0;
    if (is_new)
        VECTOR_ADD(&options->arena, options->rule_paths,
                   arena_copy(&options->arena, slice_of(path)));

    CLEANUP(rule_set_release) struct rule_set rules = {0};
    TRY(active_rules_load(&rules, options, &shell->has_failed));
    struct rule_set earlier = shell->investigation.rules;
    shell->investigation.rules = rules;
    rules = earlier;
    TRY(run_new_rules(shell, &earlier));

    VECTOR_FOR_EACH (rule, shell->investigation.rules.rules) {
        if ((*rule)->is_built_in)
            continue;
        shell_add_lines(shell, 0,
                        "SELECT rule || ': ' || iif(outcome = 'ran',"
                        "  (SELECT count(*) || iif(count(*) = 1, ' finding', ' findings')"
                        "   FROM findings WHERE rule = ?1),"
                        "  outcome || iif(outcome = 'skipped', ', ' || reason, ''))"
                        " FROM rule_runs WHERE rule = ?1",
                        VALUES(as_text((*rule)->id)));
        shell_add_lines(shell, 2,
                        "SELECT format('%d. %s: %s', id, severity, message)"
                        " FROM findings WHERE rule = ? LIMIT 5",
                        VALUES(as_text((*rule)->id)));
    }
    return NULL;
}

struct error *run_rules(struct shell *shell, const struct arguments *arguments)
{
    TRY(shell_load_rules(shell,
                         *arguments->text ? home_expand(&shell->arena, arguments->text) : NULL));
    if (shell->out.size == 0)
        shell_add_prose(shell, 0, "Only the built-in rules are loaded.");
    return NULL;
}

static bool is_own(const struct shell *shell, const struct stat *now)
{
    VECTOR_FOR_EACH (then, shell->own_cases) {
        if (file_is_same_version(now, then))
            return true;
    }
    return false;
}

static void tell_unsaved(struct shell *shell, bool has_saved_own)
{
    CLEANUP(query_close)
    struct query tables = query_open(
        shell->db, "SELECT name, is_temporary FROM " DB_TABLE_LIST " WHERE is_temporary OR NOT ?",
        VALUES(as_int(has_saved_own)));
    while (query_next(&tables)) {
        if (!catalog_find(&shell->catalog, query_slice(&tables, 0))) {
            terminal_say("'%s' was not saved: %s", query_text(&tables, 0),
                         query_int(&tables, 1)
                             ? "it is temporary"
                             : "your tables go only into a new case, or the one opened");
            shell->has_failed |= !query_int(&tables, 1);
        }
    }
}

struct error *run_save(struct shell *shell, const struct arguments *arguments)
{
    const char *path = home_expand(&shell->arena, arguments->text);
    if (strcmp(path, "-") == 0)
        return error_new("a case cannot go to standard output; name a file");
    if (!case_is_at(path))
        TRY(shell_check_target(shell, path));

    CLEANUP(case_file_close) struct case_file file = {0};
    CLEANUP(db_close) struct db saved = {0};
    TRY(case_file_open(&file, path, &saved));
    struct stat status;
    /* A case that is not our own has evidence or tables that we lack. */
    bool replaces_own = file.exists && stat(path, &status) == 0 && is_own(shell, &status);
    TRY(file.exists && !replaces_own ? investigation_add_to(&shell->investigation, &file, &saved)
                                     : investigation_save_as(&shell->investigation, &file));
    /* It may exist only now, if another process was first to make it. */
    if (file.exists && !replaces_own) {
        shell_add_prose(shell, 0, "Added the evidence to %s.", path);
        tell_unsaved(shell, false);
        return NULL;
    }

    if (stat(path, &status) == 0)
        VECTOR_ADD(&shell->options->arena, shell->own_cases, status);
    tell_unsaved(shell, true);
    shell_add_prose(shell, 0, "Saved %s.", path);
    return NULL;
}
