#include "cli/report/report.h"

#include "cli/output.h"

static const struct {
    const char *name;
    void (*render)(struct report *report);
} formats[] = {
    {"text", report_as_text}, {"json", report_as_json},   {"markdown", report_as_markdown},
    {"html", report_as_html}, {"junit", report_as_junit},
};

struct error *report_choose_format(struct report *report, const struct options *options)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!options->format || strcmp(options->format, formats[i].name) == 0) {
            report->render = formats[i].render;
            return NULL;
        }
    }
    return error_new("--format: expected text, json, markdown, html or junit, found '%s'",
                     options->format);
}

const char *report_format_numbered(size_t number)
{
    return number < COUNT_OF(formats) ? formats[number].name : NULL;
}

void report_attach(struct report *report, struct investigation *investigation, struct buffer *out)
{
    report->db = &investigation->db;
    report->options = investigation->options;
    report->layout = output_layout(investigation->options);
    report->has_failed_rule = investigation->has_failed_rule;
    report->out = out;
}

struct error *report_render(struct report *report)
{
    report->render(report);
    return error_within(db_take_error(report->db), "cannot make the report");
}

bool report_has_failure(const struct report *report)
{
    if (report->options->never_fails)
        return false;
    for (enum severity severity = report->options->fail_on; severity <= SEVERITY_ERROR;
         severity++) {
        if (db_run(report->db, "SELECT 1 FROM findings WHERE severity = ? AND known_as IS NULL",
                   VALUES(as_text(severity_name(severity)))))
            return true;
    }
    return false;
}

bool report_has_problem(const struct report *report)
{
    return db_run(report->db, "SELECT 1 FROM findings WHERE severity <> 'note'", NO_VALUES) != 0;
}
