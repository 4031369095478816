/* triage [OPTIONS] INPUT... */
#include "cli/commands.h"
#include "cli/investigation.h"
#include "cli/report/report.h"

enum exit_status command_diagnose(struct options *options)
{
    struct report report = {0};
    CLEANUP(investigation_release) struct investigation investigation = {0};
    if (terminal_complain(report_choose_format(&report, options)) ||
        !investigation_open(&investigation, options))
        return STATUS_TROUBLE;

    CLEANUP(buffer_release) struct buffer out = {0};
    report_attach(&report, &investigation, &out);
    if (terminal_complain(report_render(&report)))
        return STATUS_TROUBLE;
    bool is_finished = investigation_finish(&investigation, buffer_slice(&out));
    report_to_actions(&report);
    if (!is_finished)
        return STATUS_TROUBLE;
    return report_has_failure(&report) ? STATUS_FOUND : STATUS_CLEAN;
}
