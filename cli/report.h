/* The forms of a diagnosis. Each reads only an analysed case, and leaves any error in `db`. */
#pragma once

#include "cli/terminal.h"
#include "schema/db.h"

struct report {
    struct db *db;
    struct layout layout;
    bool has_failed_rule;
    struct buffer *out;
};

void report_as_text(struct report *report);
void report_as_json(struct report *report);

/* The end of the text report: the verdict, and what was read and checked. */
void report_add_summary(struct report *report);
void report_add_what_was_read(struct report *report);
