/* triage shell INPUT... */
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/report/report.h"
#include "cli/shell/shell.h"

static void shell_release(struct shell *shell)
{
    investigation_release(&shell->investigation);
    catalog_release(&shell->catalog);
    buffer_release(&shell->out);
    arena_release(&shell->arena);
    free(shell->once_path);
    free(shell->last_query);
}

static void greet(struct shell *shell)
{
    if (!db_run(shell->db, "SELECT 1 FROM dumps", NO_VALUES)) {
        shell_add_prose(shell, 0, "The case is empty. Try .open INPUT, or .help.");
        return;
    }

    report_add_what_was_read(&(struct report){shell->db, shell_layout(shell), .out = &shell->out});
    size_t count =
        shell_add_lines(shell, 0,
                        "SELECT iif(position <= 5, format('%d. %s: %s', id, severity, message),"
                        "           format('... and %d more in .findings', count(*) OVER () - 5))"
                        " FROM stories JOIN findings ON id = finding_id ORDER BY position LIMIT 6",
                        NO_VALUES);
    buffer_add(&shell->out, count > 0 ? "" : "No findings.\n");
    shell_add_lines(
        shell, 0,
        "SELECT 'Try '"
        " || coalesce((SELECT '.finding ' || finding_id FROM stories ORDER BY position), '.tables')"
        " || iif(NOT EXISTS (SELECT 1 FROM threads),"
        "        ', SELECT * FROM bp_steps; or .help bp_blocks',"
        "        coalesce((SELECT ', .why ' || thread_label(thread_id) FROM finding_threads"
        "                  ORDER BY role DESC, finding_id DESC), ', .threads') || ' or .stacks')"
        " || '. See also .help.'",
        NO_VALUES);
}

/* With the evidence on standard input, the commands must come from the terminal. */
static struct error *take_terminal(const struct options *options)
{
    VECTOR_FOR_EACH (input, options->operands) {
        if (strcmp(*input, "-") == 0 && !freopen("/dev/tty", "r", stdin))
            return error_new(
                "standard input held the evidence, and there is no terminal for commands");
    }
    return NULL;
}

enum exit_status command_shell(struct options *options)
{
    CLEANUP(shell_release) struct shell shell = {options, {.may_be_empty = true}};
    shell.db = &shell.investigation.db;
    if (terminal_complain(
            error_within(table_set_format(&shell.style, options->format), "--format")) ||
        !investigation_load(&shell.investigation, options) ||
        terminal_complain(take_terminal(options)))
        return STATUS_TROUBLE;

    /* SQLite undoes the whole transaction of a change that is interrupted. */
    db_execute(shell.db, "COMMIT");
    catalog_open(&shell.catalog);
    VECTOR_ADD(&options->arena, shell.own_cases, shell.investigation.origin);
    shell.is_interactive = isatty(STDIN_FILENO);
    bool had_trouble = shell.investigation.unread_count > 0 || shell.investigation.has_failed_rule;
    if (!shell.is_interactive) {
        had_trouble |= terminal_complain(script_run_file(&shell, stdin, "stdin"));
        had_trouble |= terminal_complain(shell_analyse(&shell)) || shell.has_failed;
    } else if (terminal_complain(shell_analyse(&shell))) {
        had_trouble = true;
    } else {
        had_trouble |= shell.has_failed;
        greet(&shell);
        terminal_complain(db_take_error(shell.db));
        terminal_complain(shell_flush(&shell, false));
        editor_run(&shell);
    }
    return had_trouble ? STATUS_TROUBLE : STATUS_CLEAN;
}
