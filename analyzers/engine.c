#include "analyzers/engine.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "analyzers/findings.h"
#include "analyzers/rule_functions.h"
#include "analyzers/rule_set.h"
#include "analyzers/wait_chains.h"
#include "base/buffer.h"
#include "base/memory.h"

extern const struct embedded_file view_files[];

struct error *engine_prepare(struct db *db)
{
    db_execute(db, "DELETE FROM evidence; DELETE FROM finding_threads; DELETE FROM finding_dumps;"
                   "DELETE FROM findings; DELETE FROM rule_runs");
    rule_functions_register(db);
    db_execute_files(db, view_files);
    wait_chains_compute(db);
    return error_within(db_take_error(db), "cannot analyse the case");
}

static int bind_parameter(sqlite3_stmt *statement, int index, const char *value)
{
    static const double largest_exact_integer = 0x1p53;

    double number;
    if (!rule_value_as_number(value, &number))
        return sqlite3_bind_text(statement, index, value, -1, SQLITE_STATIC);
    if (strpbrk(value, ".eE") || fabs(number) > largest_exact_integer)
        return sqlite3_bind_double(statement, index, number);
    return sqlite3_bind_int64(statement, index, (int64_t)number);
}

static struct error *bind_parameters(const struct rule *rule, struct query *rows,
                                     const char **fault)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(rows->statement); i++) {
        const char *name = sqlite3_bind_parameter_name(rows->statement, i);
        if (!name || name[0] == '?')
            return error_new("a parameter needs a name, such as ':limit'");

        const struct rule_parameter *parameter = rule_find_parameter(rule, slice_of(name + 1));
        if (!parameter) {
            *fault = strstr(rule->text, name);
            return error_new("'%s' is not declared: add '-- param: %s = VALUE'", name, name + 1);
        }
        db_check(rows->db, bind_parameter(rows->statement, i, parameter->value));
    }
    return db_take_error(rows->db);
}

static struct error *check_has_message(const struct query *rows)
{
    for (int i = 0; i < sqlite3_column_count(rows->statement); i++) {
        if (strcasecmp(sqlite3_column_name(rows->statement, i), "message") == 0)
            return NULL;
    }
    return error_new("the query has no 'message' column");
}

/* SQLite gives no place for a missing table, but its message ends with the name. */
static const char *guess_fault(const struct rule *rule, const struct error *error)
{
    const char *name = strrchr(error->message, ' ');
    if (!name || strncmp(error->message, "no such ", strlen("no such ")) != 0)
        return NULL;

    const char *dot = strrchr(name, '.');
    return strstr(rule->query, dot ? dot + 1 : name + 1);
}

static struct error *prepare_query(struct db *db, const struct rule *rule, struct query *rows)
{
    const char *fault;
    struct error *error = query_prepare_untrusted(db, rule->text, rows, &fault);
    if (error && !fault)
        fault = guess_fault(rule, error);
    if (!error) {
        fault = NULL;
        error = check_has_message(rows);
    }
    if (!error)
        error = bind_parameters(rule, rows, &fault);
    return error_within(error, "%s:%d", rule->path, rule_line_at(rule, fault));
}

/* `empty` is the first of the tables that has no rows, or NULL. */
static struct error *find_empty(struct db *db, const struct rule *rule, reference_list tables,
                                const char **empty)
{
    *empty = NULL;
    VECTOR_FOR_EACH (table, tables) {
        CLEANUP(buffer_release) struct buffer sql = {0};
        buffer_add_format(&sql, "SELECT 1 FROM [%s]", table->name);
        CLEANUP(query_close) struct query rows = query_prepare(db, sql.data);
        if (!*empty && !query_next(&rows))
            *empty = table->name;
        TRY(error_within(db_take_error(db), "%s:%d", rule->path, table->line));
    }
    return NULL;
}

char *engine_find_ignored_column(struct db *db, const struct rule *rule)
{
    CLEANUP(query_close) struct query rows = {0};
    struct error *error = prepare_query(db, rule, &rows);
    int count = error ? 0 : sqlite3_column_count(rows.statement);
    error_free(error);

    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(rows.statement, i);
        if (!findings_reads_column(name))
            return memory_copy_string(name);
    }
    return NULL;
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

static struct error *try_rule(struct db *db, const struct rule *rule)
{
    const char *lacking_subject, *unmet_need = NULL;
    TRY(find_empty(db, rule, rule->applies_to, &lacking_subject));
    if (!lacking_subject || !rule->is_built_in)
        TRY(find_empty(db, rule, rule->needs, &unmet_need));

    /* A user's rule is always prepared, so that its author hears of a fault early. */
    bool will_run = !rule->is_disabled && !lacking_subject && !unmet_need;
    CLEANUP(query_close) struct query rows = {0};
    if (will_run || !(rule->is_built_in || rule->is_disabled))
        TRY(prepare_query(db, rule, &rows));
    if (will_run)
        TRY(error_within(findings_collect(rule, &rows), "%s:%d", rule->path, rule->query_line));

    if (lacking_subject)
        record_outcome(db, rule, "inapplicable", "it is for another kind of input");
    else if (rule->is_disabled)
        record_outcome(db, rule, "disabled", "disabled");
    else if (unmet_need)
        record_skip(db, rule, unmet_need);
    else
        record_outcome(db, rule, "ran", NULL);
    return db_take_error(db);
}

struct error *engine_run_rule(struct db *db, const struct rule *rule)
{
    struct error *error = try_rule(db, rule);
    if (error) {
        record_outcome(db, rule, "failed", error->message);
        error_free(db_take_error(db));
    }
    return error;
}
