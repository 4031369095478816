#include "cli/reference.h"

#include "analyzers/catalog.h"

static void add_cell(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        buffer_add(out, strchr("|<", *text) ? "\\" : "");
        buffer_add_char(out, *text);
    }
}

static void add_table(struct buffer *out, struct db *db, const struct catalog_table *table)
{
    buffer_add_format(out, "\n### %s\n\n", table->name);
    catalog_describe_table(out, table);
    buffer_add(out, "\n\n| Column | Holds |\n|---|---|\n");

    CLEANUP(query_close)
    struct query columns =
        query_open(db, "SELECT name FROM pragma_table_info(?)", VALUES(as_text(table->name)));
    while (query_next(&columns)) {
        CLEANUP(buffer_release) struct buffer description = {0};
        catalog_describe_column(&description, table, query_text(&columns, 0));
        buffer_add_format(out, "| `%s` | ", query_text(&columns, 0));
        add_cell(out, buffer_text(&description));
        buffer_add(out, " |\n");
    }
}

static void add_tables(struct buffer *out, struct db *db)
{
    static const char *const headings[] = {
        [CATALOG_SAVED] = "Tables of the case",
        [CATALOG_UNSAVED] = "Tables that are not saved",
        [CATALOG_DERIVED] = "Views for rules and queries",
    };

    CLEANUP(catalog_release) struct catalog catalog;
    catalog_open(&catalog);
    for (enum catalog_home home = 0; home < COUNT_OF(headings); home++) {
        buffer_add_format(out, "\n## %s\n", headings[home]);
        VECTOR_FOR_EACH (table, catalog.tables) {
            if (table->home == home)
                add_table(out, db, table);
        }
    }
}

static void add_functions(struct buffer *out, const struct db *db)
{
    buffer_add(out,
               "\n## Functions\n\nSQLite's own work too. Each gives NULL for a NULL argument.\n\n"
               "| Function | Gives |\n|---|---|\n");
    VECTOR_FOR_EACH (function, db->functions) {
        buffer_add_format(out, "| `%s(%s)` | %s |\n", function->name, function->arguments,
                          function->description);
    }
}

static void add_item(struct buffer *out, const char *label, const char *text)
{
    if (text)
        buffer_add_format(out, "- %s: %s\n", label, text);
}

static void add_rule(struct buffer *out, const struct rule *rule)
{
    buffer_add_format(out, "\n### %s\n\n%s.\n\n", rule->id, rule->title);
    add_item(out, "Severity", severity_name(rule->severity));
    VECTOR_FOR_EACH (need, rule->needs)
        buffer_add_format(out, "- Needs: `%s`\n", need->name);
    VECTOR_FOR_EACH (parameter, rule->parameters)
        buffer_add_format(out, "- Parameter: `%s = %s`\n", parameter->name, parameter->value);
    add_item(out, "Advice", rule->advice);
    add_item(out, "False positives", rule->false_positives);
}

static void add_rules(struct buffer *out, const struct rule_set *rules)
{
    buffer_add(out, "\n## Rules\n");
    for (const char *last = "";;) {
        const struct rule *next = NULL;
        VECTOR_FOR_EACH (rule, rules->rules) {
            if (strcmp((*rule)->id, last) > 0 && (!next || strcmp((*rule)->id, next->id) < 0))
                next = *rule;
        }
        if (!next)
            return;
        add_rule(out, next);
        last = next->id;
    }
}

void reference_add_all(struct buffer *out, struct db *db, const struct rule_set *rules)
{
    buffer_add(out, "# Reference\n\n`triage rules reference` makes this page from the source; "
                    "`make docs` renews it.\n");
    add_functions(out, db);
    add_tables(out, db);
    add_rules(out, rules);
}
