/* What Tab can complete, given the line so far. */
#include <ctype.h>
#include <strings.h>

#include "cli/escape.h"
#include "cli/shell/shell.h"
#include "schema/sql_tokens.h"

struct completer {
    struct shell *shell;
    struct slice typed;
    struct completion *result;
};

/* What would need an escape cannot be typed, and must not reach the terminal raw. */
static void offer(struct completer *completer, struct slice word, const char *suffix)
{
    struct slice typed = completer->typed;
    if (!slice_same_letters(slice_first(word, typed.size), typed))
        return;
    CLEANUP(buffer_release) struct buffer safe = {0};
    escape_for_terminal(&safe, word);
    struct arena *arena = &completer->shell->arena;
    if (safe.size == word.size)
        VECTOR_ADD(arena, completer->result->words,
                   arena_format(arena, "%s%s", buffer_text(&safe), suffix));
}

static void offer_rows(struct completer *completer, const char *suffix, const char *sql,
                       const struct value *values, size_t count)
{
    CLEANUP(query_close) struct query rows = query_open(completer->shell->db, sql, values, count);
    while (query_next(&rows))
        offer(completer, query_slice(&rows, 0), suffix);
    error_free(db_take_error(completer->shell->db));
}

static void offer_words(struct completer *completer, const char *words)
{
    for (struct slice rest = slice_of(words); rest.size > 0;)
        offer(completer, slice_take_word(&rest), "");
}

static void offer_tables(struct completer *completer)
{
    VECTOR_FOR_EACH (table, completer->shell->catalog.tables)
        offer(completer, slice_of(table->name), "");
    offer_rows(completer, "", "SELECT name FROM " DB_TABLE_LIST, NO_VALUES);
}

static void offer_rules(struct completer *completer)
{
    VECTOR_FOR_EACH (rule, completer->shell->investigation.rules.rules)
        offer(completer, slice_of((*rule)->id), "");
}

static void offer_commands(struct completer *completer)
{
    for (const struct shell_command *command = shell_commands; command->name; command++)
        offer(completer, slice_of(command->name), "");
}

static void offer_operands(struct completer *completer, enum operand kind)
{
    struct shell *shell = completer->shell;
    if (kind == OPERAND_COMMAND_OR_TABLE) {
        offer_commands(completer);
        offer_rules(completer);
        offer_words(completer, "functions");
        VECTOR_FOR_EACH (function, shell->db->functions)
            offer(completer, slice_of(function->name), "");
    }
    if (kind == OPERAND_TABLE || kind == OPERAND_COMMAND_OR_TABLE)
        offer_tables(completer);
    if (kind == OPERAND_THREAD) {
        offer_rows(completer, "",
                   "SELECT DISTINCT coalesce(name, thread_label(id)) FROM threads"
                   " WHERE dump_id IN " SHOWN_DUMPS,
                   VALUES(as_int(shell->dump_id)));
    }
    if (kind == OPERAND_RULE)
        offer_rules(completer);
    if (kind == OPERAND_SWITCH)
        offer_words(completer, "on off");
    for (size_t i = 0; kind == OPERAND_MODE && table_format_numbered(i); i++)
        offer(completer, slice_of(table_format_numbered(i)), "");
    completer->result->wants_path = kind == OPERAND_PATH;
}

static void complete_command(struct completer *completer, struct slice line)
{
    struct slice rest = line;
    while (slice_take_prefix(&rest, " "))
        continue;
    completer->typed = rest;
    if (!slice_contains(rest, " ")) {
        offer_commands(completer);
        return;
    }

    const struct shell_command *command = shell_command_named(slice_take_word(&rest));
    if (command && command->kind == OPERAND_PATH)
        slice_split_last(rest, " ", NULL, &rest);
    completer->typed = rest;
    offer_operands(completer, command ? command->kind : OPERAND_NONE);
}

/* Those of the tables that the statement names, or with none, of all of ours. */
static void offer_columns(struct completer *completer, struct slice statement)
{
    static const char columns[] = "SELECT name FROM pragma_table_info(?)";

    struct slice last = slice_of("");
    bool has_table = false;
    for (struct slice word; (word = sql_take_token(&statement)).size > 0; last = word) {
        bool is_table = sql_token_is(last, "FROM") || sql_token_is(last, "JOIN");
        has_table |= is_table;
        if (is_table || catalog_find(&completer->shell->catalog, word))
            offer_rows(completer, "", columns, VALUES(as_slice(word)));
    }
    VECTOR_FOR_EACH (table, completer->shell->catalog.tables) {
        if (!has_table)
            offer_rows(completer, "", columns, VALUES(as_text(table->name)));
    }
}

/* Keywords and tables are offered only where they are not in the way of a column or function. */
static void offer_names(struct completer *completer, struct slice before, struct slice statement)
{

    const string_list *words = &completer->result->words;
    if (before.size == 0 || isupper((unsigned char)*completer->typed.data))
        offer_words(completer, SQL_COMMON_KEYWORDS);
    if (words->count > 0)
        return;
    offer_columns(completer, statement);
    if (slice_equals(before, "."))
        return;
    offer_rows(completer, "(",
               "SELECT DISTINCT name FROM pragma_function_list WHERE name GLOB '[a-z]*'",
               NO_VALUES);
    if (words->count == 0)
        offer_words(completer, SQL_COMMON_KEYWORDS);
    if (words->count == 0)
        offer_tables(completer);
}

/* `head` is the statement up to the cursor. */
static void complete_sql(struct completer *completer, struct slice head, struct slice statement)
{
    struct slice before = slice_of("");
    struct slice token = before;
    for (struct slice rest = head, next; (next = sql_take_token(&rest)).size > 0; token = next)
        before = token;
    bool is_in_token = token.data + token.size == head.data + head.size;
    if (is_in_token && slice_take_prefix(&token, "'")) {
        completer->typed = token;
        offer_rows(completer, "",
                   "SELECT DISTINCT name FROM threads WHERE NOT instr(name, char(39))", NO_VALUES);
        offer_rules(completer);
        return;
    }

    bool is_in_word = is_in_token && sql_is_word(token);
    before = is_in_word ? before : token;
    completer->typed = is_in_word ? token : slice_from(head, head.size);
    if (sql_token_is(before, "FROM") || sql_token_is(before, "JOIN")) {
        offer_tables(completer);
        return;
    }
    offer_names(completer, before, statement);
}

struct completion completion_find(struct shell *shell, struct slice before, struct slice line,
                                  size_t point)
{
    struct completion result = {0};
    struct completer completer = {shell, .result = &result};
    if (before.size == 0 && slice_starts_with(slice_trim(line), ".")) {
        complete_command(&completer, slice_first(line, point));
    } else {
        struct slice statement =
            slice_of(arena_format(&shell->arena, "%.*s%.*s", SLICE_ARGS(before), SLICE_ARGS(line)));
        complete_sql(&completer, slice_first(statement, before.size + point), statement);
    }

    /* A string can have begun on an earlier line. */
    result.words.count = completer.typed.size <= point ? result.words.count : 0;
    result.start = completer.typed.size <= point ? point - completer.typed.size : point;
    return result;
}
