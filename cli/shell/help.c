/* .help, .tables and .schema */
#include "base/speller.h"
#include "cli/escape.h"
#include "cli/shell/shell.h"

#define USERS_TABLES                                                                               \
    "SELECT name, sql"                                                                             \
    " FROM (SELECT * FROM sqlite_schema UNION ALL SELECT * FROM sqlite_temp_schema)"               \
    " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name"

enum {
    TERM_WIDTH = 22
};

/* A term and its description, side by side where there is room. */
static void add_entry(struct shell *shell, const char *term, const char *description)
{
    struct layout layout = shell_layout(shell);
    size_t start = shell->out.size;
    escape_for_terminal(&shell->out, slice_of(term));
    size_t width = terminal_text_width(slice_from(buffer_slice(&shell->out), start));
    if (!*description || width >= TERM_WIDTH ||
        (layout.columns > 0 && layout.columns < 3 * (size_t)TERM_WIDTH)) {
        buffer_add_char(&shell->out, '\n');
        if (*description)
            shell_add_prose(shell, 4, "%s", description);
        return;
    }

    buffer_add_repeated(&shell->out, ' ', TERM_WIDTH - width);
    terminal_add_prose(&shell->out, layout, slice_of(description), TERM_WIDTH, TERM_WIDTH);
    buffer_add_char(&shell->out, '\n');
}

static void add_command(struct shell *shell, const struct shell_command *command)
{
    add_entry(shell, arena_format(&shell->arena, "%s %s", command->name, command->operands),
              command->description);
}

/* `table` is NULL for one of the user's own. */
static void add_columns(struct shell *shell, const char *name, const struct catalog_table *table)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (table) {
        catalog_describe_table(&text, table);
        shell_add_prose(shell, 0, "%s: %s", table->name, buffer_text(&text));
    }

    CLEANUP(query_close)
    struct query columns =
        query_open(shell->db, "SELECT name FROM pragma_table_info(?)", VALUES(as_text(name)));
    while (query_next(&columns)) {
        buffer_truncate(&text, 0);
        if (table)
            catalog_describe_column(&text, table, query_text(&columns, 0));
        add_entry(shell, arena_format(&shell->arena, "  %s", query_text(&columns, 0)),
                  buffer_text(&text));
    }
}

static void add_rule(struct shell *shell, const struct rule *rule)
{
    shell_add_prose(shell, 0, "%s: %s", rule->id, rule->title);
    VECTOR_FOR_EACH (parameter, rule->parameters)
        shell_add_prose(shell, 2, "%s = %s", parameter->name, parameter->value);
    if (rule->advice)
        shell_add_prose(shell, 2, "Advice: %s", rule->advice);
    if (rule->false_positives)
        shell_add_prose(shell, 2, "False positives: %s", rule->false_positives);
}

static struct speller spell_table(const struct shell *shell, const char *name)
{
    struct speller speller = speller_for(slice_of(name));
    VECTOR_FOR_EACH (table, shell->catalog.tables)
        speller_offer(&speller, slice_of(table->name));
    return speller;
}

/* A word can be several things, as `threads` is a table and a command. */
static struct error *add_topic(struct shell *shell, const char *topic)
{
    struct speller speller = spell_table(shell, topic);
    add_columns(shell, topic, catalog_find(&shell->catalog, slice_of(topic)));
    for (const struct shell_command *command = shell_commands; command->name; command++) {
        const char *name = command->name + (topic[0] != '.');
        speller_offer(&speller, slice_of(name));
        if (strcmp(topic, name) == 0)
            add_command(shell, command);
    }
    VECTOR_FOR_EACH (function, shell->db->functions) {
        speller_offer(&speller, slice_of(function->name));
        if (strcmp(topic, function->name) == 0 || strcmp(topic, "functions") == 0)
            add_entry(shell,
                      arena_format(&shell->arena, "%s(%s)", function->name, function->arguments),
                      function->description);
    }
    VECTOR_FOR_EACH (rule, shell->investigation.rules.rules) {
        speller_offer(&speller, slice_of((*rule)->id));
        if (strcmp(topic, (*rule)->id) == 0)
            add_rule(shell, *rule);
    }
    if (shell->out.size > 0)
        return NULL;
    return speller_suggest(&speller,
                           error_new("there is no table, command, function or rule '%s'", topic));
}

struct error *run_help(struct shell *shell, const struct arguments *arguments)
{
    if (*arguments->text)
        return add_topic(shell, arguments->text);
    for (const struct shell_command *command = shell_commands; command->name; command++)
        add_command(shell, command);
    shell_add_prose(
        shell, 0,
        "Anything else is SQL, up to a semicolon. Tab completes, and Ctrl-C stops a query.");
    return NULL;
}

static bool is_like(const char *pattern, const char *name)
{
    return !*pattern || sqlite3_strlike(pattern, name, 0) == 0 ||
           sqlite3_strglob(pattern, name) == 0;
}

struct error *run_tables(struct shell *shell, const struct arguments *arguments)
{
    const char *pattern = arena_format(
        &shell->arena, strpbrk(arguments->text, "%*") ? "%s" : "%%%s%%", arguments->text);
    VECTOR_FOR_EACH (table, shell->catalog.tables) {
        if (!is_like(pattern, table->name))
            continue;
        CLEANUP(buffer_release) struct buffer description = {0};
        catalog_describe_table(&description, table);
        struct slice rest = buffer_slice(&description);
        struct slice sentence = slice_take_until(&rest, ". ");
        slice_drop_suffix(&sentence, ".");
        add_entry(shell, table->name, arena_copy(&shell->arena, sentence));
    }

    CLEANUP(query_close) struct query tables = query_open(shell->db, USERS_TABLES, NO_VALUES);
    while (query_next(&tables)) {
        if (!catalog_find(&shell->catalog, query_slice(&tables, 0)) &&
            is_like(pattern, query_text(&tables, 0)))
            add_entry(shell, query_text(&tables, 0), "Your own");
    }
    return NULL;
}

static void add_definition(struct shell *shell, struct slice definition)
{
    buffer_add(&shell->out, shell->out.size > 0 ? "\n" : "");
    escape_keeping_lines(&shell->out, definition);
    buffer_add(&shell->out, ";\n");
}

struct error *run_schema(struct shell *shell, const struct arguments *arguments)
{
    VECTOR_FOR_EACH (table, shell->catalog.tables) {
        if (is_like(arguments->text, table->name))
            add_definition(shell, table->definition);
    }
    CLEANUP(query_close) struct query tables = query_open(shell->db, USERS_TABLES, NO_VALUES);
    while (query_next(&tables)) {
        if (!catalog_find(&shell->catalog, query_slice(&tables, 0)) &&
            is_like(arguments->text, query_text(&tables, 0)))
            add_definition(shell, query_slice(&tables, 1));
    }
    if (shell->out.size > 0)
        return NULL;
    struct speller speller = spell_table(shell, arguments->text);
    return speller_suggest(&speller, error_new("no such table: %s", arguments->text));
}
