#include "analyzers/evaluation.h"

#include <math.h>
#include <strings.h>

#include "analyzers/rule_set.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "base/speller.h"
#include "schema/sql_tokens.h"
#include "schema/untrusted.h"

enum {
    /* Each is copied several times on its way to a report. */
    MAX_TEXT_SIZE = 1 << 20
};

struct job {
    struct db *db;
    const struct rule *rule;
};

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

static struct error *explain_parameter(const struct rule *rule, const char *name)
{
    struct speller speller = speller_for(slice_of(name + 1));
    VECTOR_FOR_EACH (parameter, rule->parameters)
        speller_offer(&speller, slice_of(parameter->name));
    struct error *error = error_new("'%s' is not declared", name);
    error = speller.best[0] ? speller_suggest(&speller, error)
                            : error_remark(error, "add '-- param: %s = VALUE'", name + 1);
    return rule_error_at(rule, sql_find_token(slice_of(rule->text), slice_of(name)), error);
}

static struct error *bind_parameters(const struct rule *rule, struct query *rows)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(rows->statement); i++) {
        const char *name = sqlite3_bind_parameter_name(rows->statement, i);
        if (!name || name[0] == '?')
            return rule_error_at(rule, NULL,
                                 error_new("a parameter needs a name, such as ':limit'"));

        const struct rule_parameter *parameter = rule_find_parameter(rule, slice_of(name + 1));
        if (!parameter)
            return explain_parameter(rule, name);
        db_check(rows->db, bind_parameter(rows->statement, i, parameter->value));
    }
    return rule_error_at(rule, NULL, db_take_error(rows->db));
}

static struct error *check_has_message(const struct rule *rule, const struct rule_result *result)
{
    struct speller speller = speller_for(slice_of("message"));
    VECTOR_FOR_EACH (name, result->columns) {
        if (strcasecmp(*name, "message") == 0)
            return NULL;
        speller_offer(&speller, slice_of(*name));
    }

    struct error *error = error_new("the query has no 'message' column");
    if (!speller.best[0])
        return rule_error_at(rule, NULL, error_remark(error, "add one, such as: name AS message"));
    return rule_error_at(rule, sql_find_token(slice_of(rule->text), slice_of(speller.best)),
                         error_remark(error, "is '%s' meant to be it?", speller.best));
}

static struct error *prepare(const struct job *job, struct arena *arena, struct query *rows,
                             struct rule_result *result)
{
    const struct rule *rule = job->rule;
    const char *fault;
    struct error *error =
        query_prepare_untrusted(job->db, rule->text, (struct sql_rights){0}, rows, &fault);
    if (error)
        return rule_error_at(rule, fault, error);

    for (int i = 0; i < sqlite3_column_count(rows->statement); i++) {
        const char *name = sqlite3_column_name(rows->statement, i);
        if (!name)
            memory_exhausted();
        VECTOR_ADD(arena, result->columns, arena_copy(arena, slice_of(name)));
    }
    TRY(check_has_message(rule, result));
    return bind_parameters(rule, rows);
}

static struct error *copy_rows(const struct rule *rule, struct arena *arena, struct query *rows,
                               struct rule_result *result)
{
    while (query_next(rows)) {
        if (result->rows.count == rule->budget.rows && !rule->is_built_in)
            return error_new("the rule '%s' was stopped at its limit of %zu rows", rule->id,
                             rule->budget.rows);
        struct cell *cells = arena_allocate(arena, result->columns.count, sizeof(*cells));
        for (int i = 0; i < (int)result->columns.count; i++) {
            cells[i] = (struct cell){sqlite3_column_type(rows->statement, i), query_int(rows, i)};
            if (cells[i].type == SQLITE_TEXT || cells[i].type == SQLITE_BLOB) {
                if (sqlite3_column_bytes(rows->statement, i) > MAX_TEXT_SIZE && !rule->is_built_in)
                    return error_new("the rule '%s' gave a text over the limit of 1 MiB", rule->id);
            }
            if (cells[i].type != SQLITE_NULL)
                cells[i].text = arena_copy(arena, slice_of(query_text(rows, i)));
        }
        VECTOR_ADD(arena, result->rows, cells);
    }
    if (sqlite3_errcode(rows->db->handle) == SQLITE_NOMEM)
        memory_exhausted();
    return db_take_error(rows->db);
}

/* `empty` is the first of the tables that has no rows, or NULL. */
static struct error *find_empty(const struct job *job, reference_list tables, const char **empty)
{
    VECTOR_FOR_EACH (table, tables) {
        CLEANUP(buffer_release) struct buffer sql = {0};
        buffer_add_format(&sql, "SELECT 1 FROM [%s]", table->name);
        CLEANUP(query_close) struct query rows = {0};
        const char *fault;
        struct error *error =
            query_prepare_untrusted(job->db, sql.data, (struct sql_rights){0}, &rows, &fault);
        if (!error && !*empty && !query_next(&rows))
            *empty = table->name;
        TRY(rule_error_at(job->rule, table->place, error ? error : db_take_error(job->db)));
    }
    return NULL;
}

/* A query that cannot find anything is not worth the time to prepare it. */
static struct error *look_for_names(const struct job *job, bool *has_names)
{
    *has_names = job->rule->looks_for.count == 0;
    VECTOR_FOR_EACH (list, job->rule->looks_for) {
        struct value name = as_text(list->name);
        if (!job->rule->is_built_in &&
            !db_run(job->db, "SELECT 1 FROM names WHERE list = ?", VALUES(name)))
            return rule_error_at(job->rule, list->place,
                                 error_new("there is no list of names '%s'", list->name));
        *has_names |= db_run(job->db, "SELECT 1 FROM named_locations WHERE list = ?", VALUES(name));
    }
    return NULL;
}

/* Names of tables are the rule's own, which the parent has at the same addresses. */
static struct error *evaluate(void *context, struct arena *arena, void **answer)
{
    const struct job *job = context;
    const struct rule *rule = job->rule;
    struct rule_result *result = *answer = ARENA_NEW(arena, struct rule_result);
    TRY(find_empty(job, rule->applies_to, &result->lacking_subject));
    if (!result->lacking_subject || !rule->is_built_in)
        TRY(find_empty(job, rule->needs, &result->unmet_need));
    TRY(look_for_names(job, &result->has_names));

    /* A user's rule is always prepared, so that its author hears of a fault early. */
    bool will_run =
        result->has_names && !rule->is_disabled && !result->lacking_subject && !result->unmet_need;
    CLEANUP(query_close) struct query rows = {0};
    if (will_run || !(rule->is_built_in || rule->is_disabled))
        TRY(prepare(job, arena, &rows, result));
    return will_run ? rule_error_at(rule, NULL, copy_rows(rule, arena, &rows, result)) : NULL;
}

struct error *evaluation_run(struct evaluation *evaluation, struct db *db, const struct rule *rule)
{
    struct job job = {db, rule};
    void *result = NULL;
    struct error *error;
    if (rule->is_built_in) {
        error = evaluate(&job, &evaluation->arena, &result);
    } else {
        struct isolation_limits limits = {
            arena_format(&evaluation->arena, "the rule '%s'", rule->id), rule->budget.seconds, 0,
            rule->budget.mebibytes};
        error = isolation_run(&evaluation->isolation, evaluate, &job, limits, &result);
    }
    evaluation->result = result;
    return error && !error->excerpt ? rule_error_at(rule, NULL, error) : error;
}

void evaluation_release(struct evaluation *evaluation)
{
    arena_release(&evaluation->arena);
    isolation_release(&evaluation->isolation);
}
