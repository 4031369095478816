#include "analyzers/engine.h"

#include "analyzers/catalog.h"
#include "analyzers/findings.h"
#include "analyzers/rule_functions.h"
#include "analyzers/wait_chains.h"
#include "schema/untrusted.h"

extern const struct embedded_file view_files[];

static void drop_views(struct db *db)
{
    CLEANUP(catalog_release) struct catalog catalog;
    catalog_open(&catalog);
    VECTOR_FOR_EACH (table, catalog.tables) {
        if (table->home == CATALOG_DERIVED) {
            db_execute(db, arena_format(&catalog.arena, "DROP %s IF EXISTS temp.%s",
                                        table->is_view ? "VIEW" : "TABLE", table->name));
        }
    }
}

struct error *engine_prepare(struct db *db, const name_lists *more_names)
{
    if (db_run(db, "SELECT 1 FROM sqlite_temp_schema WHERE name = 'java_dumps'", NO_VALUES))
        drop_views(db);
    else
        rule_functions_register(db);
    db_execute(db, "DELETE FROM evidence; DELETE FROM finding_threads; DELETE FROM finding_dumps;"
                   "DELETE FROM findings; DELETE FROM rule_runs");
    db_execute(db, view_files[0].text);
    TRY(name_lists_store(db, more_names));
    db_execute_files(db, view_files + 1);
    wait_chains_compute(db);
    return error_within(db_take_error(db), "cannot analyse the case");
}

bool engine_is_needless_for(struct db *db, const char *sql)
{
    /* The tables of results, and those in which SQLite says what tables there are. */
    if (db_run(db,
               "SELECT 1 FROM (SELECT ? AS sql UNION ALL SELECT sql FROM sqlite_schema"
               "               WHERE type = 'view')"
               " WHERE sql REGEXP '(?i)finding|evidence|rule_runs|sqlite_|pragma|dbstat'",
               VALUES(as_text(sql))))
        return false;

    /* One that names a view or a function of the analysis cannot be prepared yet. */
    CLEANUP(query_close) struct query rows = {0};
    const char *fault;
    struct error *error = query_prepare_untrusted(db, sql, (struct sql_rights){0}, &rows, &fault);
    bool is_prepared = !error;
    error_free(error);
    return is_prepared;
}

void engine_forget_rule(struct db *db, const struct rule *rule)
{
#define OF_THE_RULE " WHERE finding_id IN (SELECT id FROM findings WHERE rule = ?)"
    static const char *const deletions[] = {
        "DELETE FROM evidence" OF_THE_RULE,      "DELETE FROM finding_threads" OF_THE_RULE,
        "DELETE FROM finding_dumps" OF_THE_RULE, "DELETE FROM findings WHERE rule = ?",
        "DELETE FROM rule_runs WHERE rule = ?",
    };
    for (size_t i = 0; i < COUNT_OF(deletions); i++)
        db_run(db, deletions[i], VALUES(as_text(rule->id)));
}

static void record_outcome(struct db *db, const struct rule *rule, const char *outcome,
                           const char *reason)
{
    db_run(db, "INSERT INTO rule_runs VALUES (?, ?, ?)",
           VALUES(as_text(rule->id), as_text(outcome), as_text(reason)));
}

static void record_skip(struct db *db, const struct rule *rule, const char *need)
{
    CLEANUP(query_close)
    struct query reason =
        query_open(db,
                   "SELECT coalesce((SELECT reason FROM skip_reasons WHERE need = lower(?1)),"
                   "                format('the input has nothing for the table %s', ?1))",
                   VALUES(as_text(need)));
    if (query_next(&reason))
        record_outcome(db, rule, "skipped", query_text(&reason, 0));
}

static struct error *try_rule(struct db *db, const struct rule *rule, struct error **warning)
{
    CLEANUP(evaluation_release) struct evaluation evaluation = {0};
    TRY(evaluation_run(&evaluation, db, rule));
    const struct rule_result *result = evaluation.result;
    if (warning)
        *warning = findings_check_columns(rule, result);
    if (result->rows.count > 0)
        TRY(rule_error_at(rule, NULL, findings_collect(db, rule, result)));

    if (result->lacking_subject)
        record_outcome(db, rule, "inapplicable",
                       arena_format(&evaluation.arena, "it applies only where %s has a row",
                                    result->lacking_subject));
    else if (rule->is_disabled)
        record_outcome(db, rule, "disabled", "disabled");
    else if (result->unmet_need)
        record_skip(db, rule, result->unmet_need);
    else if (!result->has_names)
        record_outcome(db, rule, "inapplicable", "no function that it looks for is on a stack");
    else
        record_outcome(db, rule, "ran", NULL);
    return db_take_error(db);
}

struct error *engine_run_rule(struct db *db, const struct rule *rule, struct error **warning)
{
    struct error *error = try_rule(db, rule, warning);
    if (error) {
        record_outcome(db, rule, "failed", error->message);
        error_free(db_take_error(db));
    }
    return error;
}
