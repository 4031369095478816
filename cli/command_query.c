/* triage query SQL INPUT... */
#include "cli/commands.h"
#include "cli/investigation.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "schema/untrusted.h"

static struct error *run_query(struct db *db, const char *sql, const struct table_style *style,
                               struct buffer *out)
{
    CLEANUP(query_close) struct query rows = {0};
    const char *fault;
    struct error *error =
        query_prepare_untrusted(db, sql, (struct sql_rights){.may_inspect = true}, &rows, &fault);
    if (error)
        return error_at(error, (struct written_text){NULL, sql, 1}, fault);
    table_write(out, &rows, style);
    return db_take_error(db);
}

enum exit_status command_query(struct options *options)
{
    struct table_style style = {0};
    if (terminal_complain(error_within(table_set_format(&style, options->format), "--format")))
        return STATUS_TROUBLE;
    if (options->operands.count < 2) {
        terminal_say("expected 'triage query SQL INPUT...'; see 'triage --help'");
        return STATUS_TROUBLE;
    }

    options->core.accepts_programs = true;
    const char *sql = options_take_operand(options);
    CLEANUP(investigation_release) struct investigation investigation = {0};
    if (!investigation_load(&investigation, options) ||
        terminal_complain(investigation_analyse_for(&investigation, sql)))
        return STATUS_TROUBLE;

    CLEANUP(buffer_release) struct buffer out = {0};
    if (terminal_complain(error_within(run_query(&investigation.db, sql, &style, &out), "query")))
        return STATUS_TROUBLE;
    return investigation_finish(&investigation, buffer_slice(&out)) ? STATUS_CLEAN : STATUS_TROUBLE;
}
