/* Gathers lines into statements and commands, and runs each. A failure ends only that one. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "cli/shell/shell.h"
#include "schema/sql_tokens.h"
#include "schema/untrusted.h"

enum {
    INSTRUCTIONS_BETWEEN_CHECKS = 1000
};

volatile sig_atomic_t shell_is_interrupted;

static int is_interrupted(UNUSED void *context)
{
    return shell_is_interrupted;
}

/* Reading inputs and running rules must not stop half way. */
static void allow_interrupts(struct shell *shell, bool allows)
{
    sqlite3_progress_handler(shell->db->handle, INSTRUCTIONS_BETWEEN_CHECKS,
                             allows ? is_interrupted : NULL, NULL);
}

static void conclude(struct shell *shell, struct error *error, bool uses_once, double start)
{
    allow_interrupts(shell, false);
    double seconds = clock_seconds() - start;
    if (error) {
        buffer_truncate(&shell->out, 0);
        error_free(db_take_error(shell->db));
    }
    if (error && uses_once) {
        free(shell->once_path);
        shell->once_path = NULL;
    }
    if (error && shell_is_interrupted) {
        error_free(error);
        error = error_new("interrupted");
    }
    shell->has_failed |= terminal_complain(error ? error : shell_flush(shell, uses_once));
    if (shell->shows_time && uses_once)
        printf("Run Time: real %.3f\n", seconds);
    fflush(stdout);
    if (shell->read_depth == 0)
        arena_release(&shell->arena);
}

/* A table of the same name would hide one of the functions that we read as tables. */
static bool is_users_own(const void *catalog, const char *table)
{
    return !catalog_find(catalog, slice_of(table)) && sqlite3_stricmp(table, "json_each") != 0 &&
           sqlite3_strnicmp(table, "pragma_", strlen("pragma_")) != 0;
}

/* A view that is saved with the case cannot use our temporary views, nor our functions. */
static struct error *make_table(struct shell *shell, struct query *statement, const char *sql)
{
    struct slice rest = slice_of(sql);
    bool is_view = sql_token_is(sql_take_token(&rest), "CREATE") &&
                   sql_token_is(sql_take_token(&rest), "VIEW");
    struct slice name = sql_take_token(&rest);
    query_next(statement);
    TRY(db_take_error(shell->db));
    if (!is_view || sql_token_is(name, "IF"))
        return NULL;

    struct query trial = query_prepare(
        shell->db, arena_format(&shell->arena, "SELECT * FROM %.*s", SLICE_ARGS(name)));
    query_close(&trial);
    struct error *error = db_take_error(shell->db);
    if (!error)
        return NULL;
    db_execute(shell->db, arena_format(&shell->arena, "DROP VIEW %.*s", SLICE_ARGS(name)));
    return error_remark(error, "only CREATE TEMP VIEW can use our views and functions");
}

static struct error *run_sql(struct shell *shell, const char *sql, const char **fault)
{
    CLEANUP(query_close) struct query rows = {0};
    *fault = sql;
    TRY(shell_analyse(shell));
    TRY(query_prepare_untrusted(
        shell->db, sql, (struct sql_rights){true, is_users_own, &shell->catalog}, &rows, fault));
    if (sqlite3_column_count(rows.statement) == 0)
        return make_table(shell, &rows, *fault);

    shell_add_rows(shell, &rows);
    TRY(db_take_error(shell->db));
    if (sqlite3_stmt_readonly(rows.statement) && !sqlite3_stmt_isexplain(rows.statement)) {
        free(shell->last_query);
        shell->last_query = memory_copy_string(*fault);
    }
    return NULL;
}

/* `statement` is a part of the script's pending text. */
static void run_statement(struct shell *shell, const struct script *script, struct slice statement)
{
    double start = clock_seconds();
    const char *sql = arena_copy(&shell->arena, statement);
    const char *fault;
    allow_interrupts(shell, true);
    struct error *error = run_sql(shell, sql, &fault);
    struct written_text text = {script->path, script->pending.data,
                                script->path ? script->first_line : 1};
    conclude(shell, error_at(error, text, statement.data + (fault - sql)), true, start);
}

/* Runs the statements that have their semicolons, and at the end of the input the last one too. */
static void run_pending(struct shell *shell, struct script *script, bool is_at_end)
{
    struct slice rest = buffer_slice(&script->pending);
    const char *start = NULL;
    for (struct slice token; (token = sql_take_token(&rest)).size > 0 && !shell_is_interrupted;) {
        bool is_end = slice_equals(token, ";");
        if (is_end && start)
            run_statement(shell, script, (struct slice){start, (size_t)(token.data - start)});
        if (is_end)
            start = NULL;
        else if (!start)
            start = token.data;
    }
    if (start && is_at_end)
        run_statement(shell, script, slice_trim_end(slice_of(start)));
    buffer_truncate(&script->pending, 0);
}

static void run_command(struct shell *shell, const struct script *script, struct slice line)
{
    double start = clock_seconds();
    const char *copy = arena_copy(&shell->arena, line);
    struct slice operands = slice_trim(slice_of(copy));
    slice_drop_suffix(&operands, ";");
    struct slice name = slice_take_word(&operands);
    const struct shell_command *command = shell_command_named(name);

    allow_interrupts(shell, command && command->kind != OPERAND_PATH);
    struct error *error = command ? shell_command_execute(shell, command, operands)
                                  : shell_command_explain_unknown(name);
    error = error ? error : db_take_error(shell->db);
    if (error && !error->excerpt && script->path) {
        error = error_at(error, (struct written_text){script->path, copy, script->line_count},
                         command && operands.size > 0 ? operands.data : name.data);
    }
    bool has_result = command && command->kind != OPERAND_PATH && (error || shell->out.size > 0);
    conclude(shell, error, has_result, start);
}

static bool is_only_comment(struct slice line)
{
    bool may_be_open = slice_contains(line, "/*") && !slice_contains(line, "*/");
    sql_skip_blanks(&line);
    return line.size == 0 && !may_be_open;
}

void script_add_line(struct shell *shell, struct script *script, struct slice line)
{
    if (script->line_count++ == 0)
        slice_take_prefix(&line, UTF8_BYTE_ORDER_MARK);
    if (memchr(line.data, '\0', line.size)) {
        shell->has_failed = true;
        terminal_say("%s:%d: expected UTF-8 text, found the byte 0x00", script->path,
                     script->line_count);
        return;
    }

    if (script->pending.size == 0) {
        struct slice text = slice_trim(line);
        if (slice_starts_with(text, "."))
            run_command(shell, script, line);
        if (slice_starts_with(text, ".") || slice_starts_with(text, "#") || is_only_comment(text))
            return;
        script->first_line = script->line_count;
    }
    buffer_add_slice(&script->pending, line);
    buffer_add_char(&script->pending, '\n');
    bool may_end = memchr(line.data, ';', line.size) || slice_contains(line, "*/");
    if (may_end &&
        (sqlite3_complete(script->pending.data) || is_only_comment(buffer_slice(&script->pending))))
        run_pending(shell, script, false);
}

struct error *script_run_file(struct shell *shell, FILE *file, const char *path)
{
    struct script script = {path};
    CLEANUP(string_free) char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; !shell->has_ended && !shell_is_interrupted &&
                       (size = getline(&line, &capacity, file)) >= 0;) {
        struct slice text = {line, (size_t)size};
        slice_drop_suffix(&text, "\n");
        script_add_line(shell, &script, text);
    }

    struct error *error = ferror(file) ? error_from_errno("%s", path) : NULL;
    run_pending(shell, &script, !shell_is_interrupted);
    buffer_release(&script.pending);
    return error;
}
