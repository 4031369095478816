/* How the shell's results are laid out, and where they go. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/output.h"
#include "cli/shell/shell.h"

enum {
    HANGING_INDENT = 2,
    COMMAND_NOT_FOUND = 127,
};

struct layout shell_layout(const struct shell *shell)
{
    return shell->once_path ? (struct layout){0} : terminal_layout(STDOUT_FILENO);
}

bool shell_is_for_reading(const struct shell *shell)
{
    return strcmp(table_format_name(&shell->style), "table") == 0;
}

void shell_add_rows(struct shell *shell, struct query *rows)
{
    shell->style.width = shell_layout(shell).columns;
    if (rows->statement)
        table_write(&shell->out, rows, &shell->style);
}

void shell_add_table(struct shell *shell, const char *sql, const struct value *values, size_t count)
{
    CLEANUP(query_close) struct query rows = query_open(shell->db, sql, values, count);
    shell_add_rows(shell, &rows);
}

void shell_add_prose(struct shell *shell, size_t indent, const char *format, ...)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&text, format, arguments);
    va_end(arguments);

    struct layout layout = shell_layout(shell);
    layout.width = layout.columns;
    buffer_add_repeated(&shell->out, ' ', indent);
    terminal_add_prose(&shell->out, layout, buffer_slice(&text), indent, indent + HANGING_INDENT);
    buffer_add_char(&shell->out, '\n');
}

size_t shell_add_lines(struct shell *shell, size_t indent, const char *sql,
                       const struct value *values, size_t count)
{
    CLEANUP(query_close) struct query rows = query_open(shell->db, sql, values, count);
    size_t line_count = 0;
    for (; query_next(&rows); line_count++) {
        if (!query_is_null(&rows, 0))
            shell_add_prose(shell, indent, "%s", query_text(&rows, 0));
    }
    return line_count;
}

static bool overflows(struct slice text, struct layout layout)
{
    size_t rows = 0;
    while (text.size > 0 && rows < layout.rows) {
        size_t width = terminal_text_width(slice_take_until(&text, "\n"));
        rows += width > 0 ? (width + layout.columns - 1) / layout.columns : 1;
    }
    return rows >= layout.rows;
}

/* False if there is no pager. */
static bool page(struct slice text)
{
    const char *command = getenv("PAGER");
    if (command && !*command)
        return false;
    /* As git does: what was paged stays on the screen. */
    setenv("LESS", "FRX", false);
    fflush(stdout);
    /* NOLINTNEXTLINE(cert-env33-c): by custom, the user's $PAGER is a command for the shell. */
    FILE *pager = popen(command ? command : "exec less 2>/dev/null", "w");
    if (!pager)
        return false;

    void (*before)(int) = signal(SIGPIPE, SIG_IGN);
    fwrite(text.data, 1, text.size, pager);
    int status = pclose(pager);
    signal(SIGPIPE, before);
    return !WIFEXITED(status) || WEXITSTATUS(status) != COMMAND_NOT_FOUND;
}

struct error *shell_check_target(const struct shell *shell, const char *path)
{
    struct options options = *shell->options;
    options.output_path = path;
    struct error *error = output_check(&options);
    bool is_refused = error != NULL;
    error_free(error);
    VECTOR_FOR_EACH (rule, shell->investigation.rules.rules)
        is_refused |= !(*rule)->is_built_in && output_option_naming(&options, (*rule)->path);
    return is_refused ? error_new("%s is evidence, a case or a rule, and is left untouched", path)
                      : NULL;
}

struct error *shell_flush(struct shell *shell, bool uses_once)
{
    struct slice text = buffer_slice(&shell->out);
    struct layout layout = shell_layout(shell);
    CLEANUP(string_free) char *path = uses_once ? shell->once_path : NULL;
    shell->once_path = uses_once ? NULL : shell->once_path;

    bool wants_pager =
        shell->is_interactive && layout.rows > 0 && layout.columns > 0 && overflows(text, layout);
    struct error *error = path ? shell_check_target(shell, path) : NULL;
    if (!error && !(wants_pager && page(text)))
        error = output_write(path, text);
    buffer_release(&shell->out);
    return error;
}
