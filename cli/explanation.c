#include "cli/explanation.h"

#include <inttypes.h>

#include "analyzers/catalog.h"
#include "analyzers/engine.h"
#include "analyzers/evaluation.h"
#include "analyzers/outline.h"
#include "base/clock.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "schema/sql_tokens.h"

enum {
    SAMPLE_ROWS = 5,
    MAX_SAMPLE_COLUMNS = 7,
    SAMPLE_INDENT = 4,
};

struct explainer {
    struct buffer *out;
    struct db *db;
    const struct rule *rule;
    size_t width;
    struct catalog catalog; /* its arena serves for all else */
    struct outline outline;
    double deadline; /* for all the variants of the query together */
};

static const char *rows_in_words(struct explainer *explainer, int64_t count)
{
    return arena_format(&explainer->catalog.arena, "%" PRId64 " %s", count,
                        count == 1 ? "row" : "rows");
}

/* Returns whether it has run and found nothing. */
static bool add_outcome(struct explainer *explainer)
{
    const struct rule *rule = explainer->rule;
    terminal_add_line(explainer->out, "%s: %s (%s)", rule->id, rule->title,
                      rule->is_built_in ? "built in" : rule->path);
    CLEANUP(query_close)
    struct query lines = query_open(
        explainer->db,
        "SELECT CASE WHEN outcome = 'disabled' THEN 'It is disabled.'"
        "            WHEN outcome = 'failed' THEN 'It failed: ' || reason"
        "            WHEN outcome <> 'ran' THEN 'It was skipped: ' || reason || '.'"
        "            WHEN EXISTS (SELECT 1 FROM findings WHERE rule = ?1) THEN 'It fired:'"
        "            ELSE 'It ran, and found nothing.' END, outcome = 'ran'"
        " FROM rule_runs WHERE rule = ?1"
        " UNION ALL SELECT format('  %s, %s: %s', severity, confidence, message), 0"
        " FROM findings WHERE rule = ?1",
        VALUES(as_text(rule->id)));
    bool is_silent = false;
    while (query_next(&lines)) {
        terminal_add_line(explainer->out, "%s", query_text(&lines, 0));
        is_silent = query_int(&lines, 1);
    }
    return is_silent;
}

/* The rule with a stretch of its text replaced. -1 if that fails, or there is no time left. */
static int64_t count_variant(struct explainer *explainer, struct slice stretch,
                             const char *replacement, bool is_count)
{
    struct rule variant = *explainer->rule;
    variant.text = variant.query =
        arena_format(&explainer->catalog.arena, "%.*s%s%s", (int)(stretch.data - variant.text),
                     variant.text, replacement, stretch.data + stretch.size);
    variant.applies_to.count = variant.needs.count = variant.looks_for.count = 0;
    variant.is_disabled = false;
    /* Without a condition, even a built-in query may never end. */
    variant.is_built_in = false;
    variant.budget.seconds = explainer->deadline - clock_seconds();
    if (variant.budget.seconds < 0.001)
        return -1;

    CLEANUP(evaluation_release) struct evaluation evaluation = {0};
    struct error *error = evaluation_run(&evaluation, explainer->db, &variant);
    const struct rule_result *result = error ? NULL : evaluation.result;
    error_free(error);
    if (!result)
        return -1;
    return is_count ? result->rows.items[0]->integer : (int64_t)result->rows.count;
}

static int64_t count_rows(struct explainer *explainer, struct slice name)
{
    const char *select = explainer->outline.final_select;
    const char *count = arena_format(&explainer->catalog.arena,
                                     "SELECT count(*) AS message FROM %.*s", SLICE_ARGS(name));
    return select ? count_variant(explainer, slice_of(select), count, true) : -1;
}

static void add_needs(struct explainer *explainer, const char *heading, reference_list tables)
{
    if (tables.count > 0)
        buffer_add_format(explainer->out, "\n%s:\n", heading);
    VECTOR_FOR_EACH (table, tables) {
        const char *sql = arena_format(&explainer->catalog.arena,
                                       "SELECT count(*) AS message FROM [%s]", table->name);
        int64_t count = count_variant(explainer, slice_of(explainer->rule->query), sql, true);
        terminal_add_line(explainer->out, "  %s: %s", table->name,
                          count < 0    ? "cannot be read"
                          : count == 0 ? "NOT MET, it is empty"
                                       : rows_in_words(explainer, count));
    }
}

static void add_lists(struct explainer *explainer)
{
    if (explainer->rule->looks_for.count > 0)
        buffer_add(explainer->out, "\nLooks for:\n");
    VECTOR_FOR_EACH (list, explainer->rule->looks_for) {
        int64_t count = db_run(explainer->db, "SELECT count(*) FROM named_locations WHERE list = ?",
                               VALUES(as_text(list->name)));
        terminal_add_line(explainer->out, "  %s: %s", list->name,
                          count == 0 ? "on no stack" : rows_in_words(explainer, count));
    }
}

static void add_parameters(struct explainer *explainer)
{
    if (explainer->rule->parameters.count > 0)
        buffer_add(explainer->out, "\nParameters:\n");
    VECTOR_FOR_EACH (parameter, explainer->rule->parameters) {
        if (parameter->value == parameter->default_value)
            terminal_add_line(explainer->out, "  %s = %s", parameter->name, parameter->value);
        else
            terminal_add_line(explainer->out, "  %s = %s (from --set; the rule has %s)",
                              parameter->name, parameter->value, parameter->default_value);
    }
}

/* The first rows, with the columns that the query names. */
static void add_sample(struct explainer *explainer, const char *table)
{
    CLEANUP(buffer_release) struct buffer sql = {0};
    CLEANUP(query_close)
    struct query columns =
        query_open(explainer->db, "SELECT name FROM pragma_table_info(?)", VALUES(as_text(table)));
    for (size_t count = 0; count < MAX_SAMPLE_COLUMNS && query_next(&columns);) {
        if (sql_find_token(slice_of(explainer->rule->text), query_slice(&columns, 0)))
            buffer_add_format(&sql, "%s [%s]", count++ ? "," : "SELECT", query_text(&columns, 0));
    }
    if (sql.size == 0)
        return;

    buffer_add_format(&sql, " FROM %s LIMIT %d", table, SAMPLE_ROWS);
    CLEANUP(query_close) struct query rows = query_prepare(explainer->db, sql.data);
    CLEANUP(buffer_release) struct buffer text = {0};
    size_t width = explainer->width > SAMPLE_INDENT ? explainer->width - SAMPLE_INDENT : 0;
    table_write(&text, &rows, &(struct table_style){.width = width});
    for (struct slice rest = buffer_slice(&text); rest.size > 0;) {
        struct slice line = slice_take_until(&rest, "\n");
        if (!slice_starts_with(line, "(.mode"))
            buffer_add_format(explainer->out, "%*s%.*s\n", SAMPLE_INDENT, "", SLICE_ARGS(line));
    }
}

static void add_sources(struct explainer *explainer)
{
    const char *heading = "\nIt reads:\n";
    VECTOR_FOR_EACH (name, explainer->outline.sources) {
        const struct catalog_table *table = catalog_find(&explainer->catalog, *name);
        if (!table)
            continue;
        int64_t count = count_rows(explainer, *name);
        buffer_add(explainer->out, heading);
        heading = "";
        terminal_add_line(explainer->out, "  %s: %s", table->name,
                          count < 0 ? "cannot be read" : rows_in_words(explainer, count));
        if (count > 0)
            add_sample(explainer, table->name);
    }
}

static void add_steps(struct explainer *explainer)
{
    if (explainer->outline.steps.count > 0)
        buffer_add(explainer->out, "\nIts WITH clause makes:\n");
    VECTOR_FOR_EACH (name, explainer->outline.steps) {
        int64_t count = count_rows(explainer, *name);
        terminal_add_line(explainer->out, "  %.*s: %s", SLICE_ARGS(*name),
                          count < 0 ? "not counted" : rows_in_words(explainer, count));
    }
}

static void add_condition(struct explainer *explainer, struct slice condition, int64_t count)
{
    int line = 1;
    for (const char *c = explainer->rule->text; c < condition.data; c++)
        line += *c == '\n';
    struct slice first = slice_trim(slice_take_until(&condition, "\n"));
    terminal_add_line(explainer->out, "  %s without line %d: %.*s%s",
                      rows_in_words(explainer, count), line, SLICE_ARGS(first),
                      condition.size > 0 ? " ..." : "");
}

static void add_near_misses(struct explainer *explainer)
{
    bool has_any = false;
    bool has_tried_all = explainer->outline.conditions.count > 0;
    VECTOR_FOR_EACH (condition, explainer->outline.conditions) {
        int64_t count = count_variant(explainer, *condition, "1", false);
        has_tried_all &= count >= 0;
        if (count <= 0)
            continue;
        buffer_add(explainer->out,
                   has_any ? "" : "\nOne condition stands in the way. It would give:\n");
        has_any = true;
        add_condition(explainer, *condition, count);
    }
    if (!has_any && has_tried_all)
        buffer_add(explainer->out,
                   "\nLeaving out any one condition of a WHERE would not make it fire.\n");
}

void explanation_add(struct buffer *out, struct db *db, const struct rule *rule, size_t width)
{
    struct explainer explainer = {out, db, rule, width,
                                  .deadline = clock_seconds() + rule->budget.seconds};
    catalog_open(&explainer.catalog);
    outline_query(&explainer.outline, &explainer.catalog.arena, rule->query);

    bool is_silent = add_outcome(&explainer);
    /* Its own findings were not there when it ran. */
    db_begin(db);
    engine_forget_rule(db, rule);
    add_needs(&explainer, "Applies to", rule->applies_to);
    add_needs(&explainer, "Needs", rule->needs);
    add_lists(&explainer);
    add_parameters(&explainer);
    add_sources(&explainer);
    add_steps(&explainer);
    if (is_silent)
        add_near_misses(&explainer);
    db_undo(db);
    catalog_release(&explainer.catalog);
}
