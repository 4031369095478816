/* triage query SQL INPUT... */
#include "cli/commands.h"
#include "cli/investigation.h"
#include "cli/output.h"
#include "cli/table.h"

static struct error *run_query(struct db *db, const char *sql, table_writer *write,
                               struct buffer *out)
{
    CLEANUP(query_close) struct query rows = {0};
    const char *fault;
    TRY(query_prepare_untrusted(db, sql, &rows, &fault));
    write(out, &rows);
    return db_take_error(db);
}

enum exit_status command_query(struct options *options)
{
    table_writer *write;
    if (terminal_complain(options_allow_only(options, ~(unsigned)OPTION_FAIL_ON, "query")) ||
        terminal_complain(table_find_writer(options->format, &write)))
        return STATUS_TROUBLE;
    if (options->operands.count < 2) {
        terminal_say("expected 'triage query SQL INPUT...'; see 'triage --help'");
        return STATUS_TROUBLE;
    }

    options->core.accepts_programs = true;
    const char *sql = options_take_operand(options);
    CLEANUP(investigation_release) struct investigation investigation = {0};
    if (!investigation_open(&investigation, options))
        return STATUS_TROUBLE;

    CLEANUP(buffer_release) struct buffer out = {0};
    if (terminal_complain(error_within(run_query(&investigation.db, sql, write, &out), "query")))
        return STATUS_TROUBLE;
    return investigation_finish(&investigation, buffer_slice(&out)) ? STATUS_CLEAN : STATUS_TROUBLE;
}
