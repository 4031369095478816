/* triage [OPTIONS] INPUT... */
#include <string.h>

#include "cli/commands.h"
#include "cli/investigation.h"
#include "cli/output.h"
#include "cli/report.h"

static const struct report_format {
    const char *name;
    void (*render)(struct report *report);
} formats[] = {
    {"text", report_as_text},
    {"json", report_as_json},
};

static const struct report_format *find_format(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!name || strcmp(name, formats[i].name) == 0)
            return &formats[i];
    }
    terminal_say("--format: expected text or json, found '%s'", name);
    return NULL;
}

static bool has_failing_finding(struct db *db, const struct options *options)
{
    if (options->never_fails)
        return false;
    for (enum severity severity = options->fail_on; severity <= SEVERITY_ERROR; severity++) {
        if (db_run(db, "SELECT 1 FROM findings WHERE severity = ?",
                   VALUES(as_text(severity_name(severity)))))
            return true;
    }
    return false;
}

enum exit_status command_diagnose(struct options *options)
{
    if (terminal_complain(options_allow_only(options, ~(unsigned)OPTION_DRY_RUN, "triage INPUT")))
        return STATUS_TROUBLE;
    const struct report_format *format = find_format(options->format);
    CLEANUP(investigation_release) struct investigation investigation = {0};
    if (!format || !investigation_open(&investigation, options))
        return STATUS_TROUBLE;

    CLEANUP(buffer_release) struct buffer out = {0};
    struct report report = {
        .out = &out,
        .db = &investigation.db,
        .layout = output_layout(options),
        .has_failed_rule = investigation.has_failed_rule,
    };
    format->render(&report);
    bool has_found = has_failing_finding(report.db, options);

    struct error *error = error_within(db_take_error(report.db), "cannot make the report");
    if (terminal_complain(error) || !investigation_finish(&investigation, buffer_slice(&out)))
        return STATUS_TROUBLE;
    return has_found ? STATUS_FOUND : STATUS_CLEAN;
}
