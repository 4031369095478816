/* The parts of the HTML page. It has no script and fetches nothing, and its policy forbids both. */
#pragma once

#include "cli/report/report.h"

/* Each of these escapes its text. NULL is empty. */
void html_add_text(struct buffer *out, const char *text);
void html_add_element(struct buffer *out, const char *tag, const char *class_name,
                      const char *text);

/* Says how many of `total` are past `limit`, if any are: "3 more", and then `what`. */
void html_add_omission(struct buffer *out, int64_t total, int64_t limit, const char *what);

/* Each adds a section, or nothing if the case has nothing for it. */
void html_add_wait_graphs(struct report *report);
void html_add_timelines(struct report *report);
void html_add_step_maps(struct report *report);
void html_add_stacks(struct report *report);
