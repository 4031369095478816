/* The forms of a diagnosis. Each reads only an analysed case, and leaves any error in `db`. */
#pragma once

#include "cli/investigation.h"
#include "cli/terminal.h"

struct report {
    struct db *db;
    struct layout layout;
    bool has_failed_rule;
    struct buffer *out;
    const struct options *options;
    void (*render)(struct report *report);
    size_t max_size; /* of Markdown; 0 for any */
};

MUST_CHECK struct error *report_choose_format(struct report *report, const struct options *options);
/* The default first; NULL after the last. */
const char *report_format_numbered(size_t number);

/* The layout is that of -o, or else of stdout. */
void report_attach(struct report *report, struct investigation *investigation, struct buffer *out);
MUST_CHECK struct error *report_render(struct report *report);

/* Whether a finding reaches --fail-on, and is not known. */
bool report_has_failure(const struct report *report);
/* Whether there is an error or a warning, known or not. */
bool report_has_problem(const struct report *report);

void report_as_text(struct report *report);
void report_as_json(struct report *report);
void report_as_markdown(struct report *report);
void report_as_junit(struct report *report);
void report_as_html(struct report *report);

/* summary.c: plain sentences. The first is the verdict; the rest say what was read and checked. */
string_list report_summarise(const struct report *report, struct arena *arena);
/* The verdict on a case with no problem that still does not show that all is well; else NULL. */
const char *report_find_doubt(const struct report *report);
void report_add_what_was_read(struct report *report);
/* The masked command lines, if --show-command asks for them. */
string_list report_list_commands(const struct report *report, struct arena *arena);

/* actions.c. Under GitHub Actions, adds to the step's summary and prints annotations on stderr. */
void report_to_actions(const struct report *report);
/* Fails if there is no summary to add to. */
MUST_CHECK struct error *report_to_step_summary(const struct report *report);
