/* .rule: makes a rule file of the last query, with tests cut from the evidence where that works. */
#include <ctype.h>

#include "analyzers/engine.h"
#include "cli/home.h"
#include "cli/new_rule.h"
#include "cli/rule_tests.h"
#include "cli/shell/shell.h"
#include "schema/sql_tokens.h"
#include "schema/untrusted.h"

enum {
    MAX_TEST_LINES = 200,
    MAX_TRIED_THREADS = 4,
    MAX_COLUMNS_IN_MESSAGE = 6,
};

struct draft {
    struct shell *shell;
    struct new_rule name;
    struct buffer text;
    string_list columns; /* as plain names, each different */
    int thread_column;   /* the one that has a thread's id, or -1 */
    int name_column;     /* likewise for its name */
    bool has_message;
    id_list threads; /* of the first rows */
};

static void draft_release(struct draft *draft)
{
    buffer_release(&draft->text);
}

static const char *plain_name(struct draft *draft, const char *name)
{
    bool is_plain = sql_is_word(slice_of(name)) && !sqlite3_keyword_check(name, (int)strlen(name));
    for (const char *c = name; *c; c++)
        is_plain &= isalnum((unsigned char)*c) || *c == '_';
    VECTOR_FOR_EACH (earlier, draft->columns)
        is_plain &= !sql_token_is(slice_of(name), *earlier);
    struct arena *arena = &draft->shell->arena;
    return is_plain ? arena_copy(arena, slice_of(name))
                    : arena_format(arena, "column_%zu", draft->columns.count + 1);
}

static bool comes_from_threads(sqlite3_stmt *statement, int index, const char *column)
{
    const char *table = sqlite3_column_table_name(statement, index);
    return table && strcmp(table, "threads") == 0 &&
           strcmp(sqlite3_column_origin_name(statement, index), column) == 0;
}

static void study_columns(struct draft *draft, sqlite3_stmt *statement)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = plain_name(draft, sqlite3_column_name(statement, i));
        VECTOR_ADD(&draft->shell->arena, draft->columns, name);
        draft->has_message |= sql_token_is(slice_of(name), "message");
        if (sql_token_is(slice_of(name), "thread_id") ||
            (draft->thread_column < 0 && comes_from_threads(statement, i, "id")))
            draft->thread_column = i;
        if (draft->name_column < 0 && comes_from_threads(statement, i, "name"))
            draft->name_column = i;
    }
}

static string_list list_users_tables(struct shell *shell)
{
    string_list names = {0};
    CLEANUP(query_close)
    struct query tables = query_open(shell->db, "SELECT name FROM " DB_TABLE_LIST, NO_VALUES);
    while (query_next(&tables)) {
        struct slice name = query_slice(&tables, 0);
        if (!catalog_find(&shell->catalog, name))
            VECTOR_ADD(&shell->arena, names, arena_copy(&shell->arena, name));
    }
    return names;
}

static struct error *refuse_users_table(const void *context, const char *table)
{
    const string_list *users_tables = context;
    VECTOR_FOR_EACH (name, *users_tables) {
        if (sqlite3_stricmp(*name, table) == 0)
            return error_new("the query reads '%s', which is your own, and other cases lack it",
                             table);
    }
    return NULL;
}

static struct error *study_query(struct draft *draft)
{
    struct shell *shell = draft->shell;
    string_list users_tables = list_users_tables(shell);
    struct sql_rights rights = {.context = &users_tables, .check_read = refuse_users_table};
    CLEANUP(query_close) struct query rows = {0};
    const char *fault;
    TRY(query_prepare_untrusted(shell->db, shell->last_query, rights, &rows, &fault));
    study_columns(draft, rows.statement);

    while (draft->threads.count < MAX_TRIED_THREADS && query_next(&rows)) {
        int64_t id = draft->thread_column >= 0 ? query_int(&rows, draft->thread_column) : 0;
        if (!id && draft->name_column >= 0)
            id = db_run(shell->db, "SELECT max(id) FROM threads WHERE name = ?",
                        VALUES(as_slice(query_slice(&rows, draft->name_column))));
        VECTOR_ADD(&shell->arena, draft->threads, id);
    }
    return db_take_error(shell->db);
}

static void add_message(struct draft *draft)
{
    CLEANUP(buffer_release) struct buffer values = {0};
    buffer_add_format(&draft->text, "format('%s:", draft->name.id);
    for (int i = 0; i < (int)draft->columns.count && i < MAX_COLUMNS_IN_MESSAGE; i++) {
        const char *column = draft->columns.items[i];
        if (i == draft->thread_column && draft->name_column >= 0)
            continue;
        bool is_thread = i == draft->thread_column || i == draft->name_column;
        buffer_add_format(&draft->text, "%s %s%s%%s", values.size ? "," : "",
                          is_thread ? "" : column, is_thread ? "" : " = ");
        buffer_add_format(&values, i == draft->thread_column ? ", thread_label(%s)" : ", %s",
                          column);
    }
    buffer_add_format(&draft->text, "'%s) AS message\n", buffer_text(&values));
}

/* A query that is not yet in a rule's form stays as it is, inside one that is. */
static void add_query(struct draft *draft)
{
    struct buffer *text = &draft->text;
    if (draft->has_message) {
        buffer_add_format(text, "%s\n;\n", draft->shell->last_query);
    } else {
        buffer_add(text, "WITH found (");
        VECTOR_FOR_EACH (column, draft->columns)
            buffer_add_format(text, "%s%s", column == draft->columns.items ? "" : ", ", *column);
        buffer_add_format(text, ") AS (\n%s\n)\nSELECT ", draft->shell->last_query);
        if (draft->thread_column >= 0)
            buffer_add_format(text, "%s AS thread_id,\n       ",
                              draft->columns.items[draft->thread_column]);
        add_message(draft);
        buffer_add(text, "FROM found;\n");
    }

    /* The semicolon needs a line of its own only after a comment. */
    struct slice last_line = slice_of(draft->shell->last_query);
    slice_split_last(last_line, "\n", NULL, &last_line);
    if (draft->has_message && !slice_contains(last_line, "--")) {
        buffer_truncate(text, text->size - strlen("\n;\n"));
        buffer_add(text, ";\n");
    }
}

/* A thread's lines run to the next thread's, or to a line that the case does not keep. */
static void add_thread_lines(struct draft *draft, int64_t thread_id)
{
    CLEANUP(query_close)
    struct query lines = query_open(
        draft->shell->db,
        "WITH RECURSIVE lines (dump_id, line, text) AS ("
        "  SELECT dump_id, input_line, whole_line(dump_id, input_line) FROM threads WHERE id = ?1"
        "  UNION ALL SELECT dump_id, line + 1, whole_line(dump_id, line + 1) FROM lines"
        "  WHERE text NOT NULL"
        "    AND line + 1 IS NOT (SELECT min(other.input_line)"
        "                         FROM threads AS own JOIN threads AS other USING (dump_id)"
        "                         WHERE own.id = ?1 AND other.input_line > own.input_line)"
        "  LIMIT ?2)"
        " SELECT text FROM lines WHERE text NOT NULL",
        VALUES(as_int(thread_id), as_int(MAX_TEST_LINES)));
    while (query_next(&lines) && !slice_equals(slice_trim(query_slice(&lines, 0)), "NULL"))
        terminal_add_line(&draft->text, "--| %s", query_text(&lines, 0));
}

/* Keeps the test only if it passes. */
static bool try_test(struct draft *draft, const char *head, int64_t thread_id)
{
    struct shell *shell = draft->shell;
    size_t size = draft->text.size;
    buffer_add(&draft->text, head);
    add_thread_lines(draft, thread_id);

    struct rule *rule = NULL;
    error_free(rule_parse(&shell->arena, draft->name.path, buffer_slice(&draft->text), &rule));
    struct rule_test_run run = {&shell->investigation.rules, shell->options};
    bool passes = rule && rule_test_passes(&run, rule, VECTOR_LAST(rule->tests));
    if (!passes)
        buffer_truncate(&draft->text, size);
    return passes;
}

/* Returns how many it could make: two at most. */
static int add_tests(struct draft *draft)
{
    int64_t example = 0;
    VECTOR_FOR_EACH (id, draft->threads) {
        if (!example && *id &&
            try_test(draft, "\n-- test: the thread that it was written for\n-- expect: .\n", *id))
            example = *id;
    }
    if (!example) {
        buffer_add(&draft->text, "\n-- It has no tests yet. Start one with a line \"-- test: "
                                 "NAME\", and under that put\n"
                                 "-- \"-- expect: REGEX\" or \"-- expect-none\", and \"-- fixture: "
                                 "FILE\" for a dump beside this file.\n");
        return 0;
    }

    CLEANUP(query_close)
    struct query others = query_open(
        draft->shell->db,
        "SELECT other.id FROM threads AS own JOIN threads AS other USING (dump_id)"
        " WHERE own.id = ?1 AND other.id <> ?1 AND other.listed"
        " ORDER BY other.state IS own.state AND other.java_stack_id IS own.java_stack_id,"
        "          abs(other.id - ?1) LIMIT ?2",
        VALUES(as_int(example), as_int(MAX_TRIED_THREADS)));
    while (query_next(&others)) {
        if (try_test(draft, "\n-- test: another thread of that dump\n-- expect-none\n",
                     query_int(&others, 0)))
            return 2;
    }
    return 1;
}

/* A column such as `severity` means something in a rule, and can hold what is not allowed there. */
static struct error *check_runs(struct draft *draft)
{
    struct shell *shell = draft->shell;
    struct rule *rule;
    TRY(rule_parse(&shell->arena, draft->name.path, buffer_slice(&draft->text), &rule));
    rule->budget = shell->options->budget;
    db_begin(shell->db);
    engine_forget_rule(shell->db, rule);
    struct error *error = engine_run_rule(shell->db, rule, NULL);
    db_undo(shell->db);
    return error_within(error, "the rule would fail, so it is not written");
}

struct error *run_rule(struct shell *shell, const struct arguments *arguments)
{
    static const char *const test_counts[] = {"no tests yet", "1 test that quotes the evidence",
                                              "2 tests that quote the evidence"};

    if (!shell->last_query)
        return error_new("run a query first; .rule saves the last one that worked");
    CLEANUP(draft_release) struct draft draft = {shell, .thread_column = -1, .name_column = -1};
    TRY(new_rule_name(&shell->arena, home_expand(&shell->arena, arguments->text), &draft.name));
    const struct rule *namesake = rule_set_find(&shell->investigation.rules, draft.name.id);
    if (namesake && namesake->is_built_in)
        return error_new("'%s' would replace the built-in rule; choose another name",
                         draft.name.id);
    TRY(study_query(&draft));

    buffer_add_format(
        &draft.text,
        "-- rule: %s\n-- title: %s\n-- severity: warning\n--\n"
        "-- Give it a title, and below this a line \"-- advice: WHAT TO DO NEXT\".\n\n",
        draft.name.id, draft.name.id);
    add_query(&draft);
    TRY(check_runs(&draft));
    int test_count = add_tests(&draft);
    TRY(new_rule_save(draft.name.path, buffer_slice(&draft.text)));
    shell_add_prose(shell, 0, "Wrote %s, with %s. After an edit, .rules runs it again.",
                    draft.name.path, test_counts[test_count]);
    return shell_load_rules(shell, draft.name.path);
}
