#include "cli/report/html.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "cli/escape.h"
#include "cli/markdown.h"
#include "cli/report/stories.h"

extern const struct embedded_file style_files[];

enum {
    MAX_STORIES = 500,
    MAX_DEPTH = 6,
};

void html_add_text(struct buffer *out, const char *text)
{
    escape_for_markup(out, slice_of_optional(text));
}

void html_add_element(struct buffer *out, const char *tag, const char *class_name, const char *text)
{
    buffer_add_format(out, "<%s", tag);
    if (class_name) {
        buffer_add(out, " class=\"");
        html_add_text(out, class_name);
        buffer_add_char(out, '"');
    }
    buffer_add_char(out, '>');
    html_add_text(out, text);
    buffer_add_format(out, "</%s>", tag);
}

void html_add_omission(struct buffer *out, int64_t total, int64_t limit, const char *what)
{
    if (total > limit)
        buffer_add_format(out, "<p class=\"faint\">%" PRId64 " more %s.</p>\n", total - limit,
                          what);
}

static void add_head(struct buffer *out, const char *verdict)
{
    buffer_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\""
                    " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    buffer_add_format(out, "<title>triage: %s</title>\n<style>\n%s</style>\n</head>\n<body>\n",
                      verdict, style_files[0].text);
    buffer_add_format(out, "<h1>triage: %s</h1>\n", verdict);
}

static void add_finding(struct buffer *out, const struct finding *finding)
{
    size_t depth = finding->depth < MAX_DEPTH ? finding->depth : MAX_DEPTH;
    for (size_t i = 0; i < depth; i++)
        buffer_add(out, "<div class=\"effect\">");
    buffer_add(out, depth ? "<p>" : "<p class=\"cause\">");
    html_add_element(out, "span", "grade", depth ? "→" : severity_name(finding->severity));
    buffer_add_char(out, ' ');
    html_add_text(out, finding->message);
    buffer_add_char(out, ' ');
    html_add_element(out, "span", "faint", finding->grades);
    buffer_add(out, "</p>\n");

    CLEANUP(buffer_release) struct buffer lines = {0};
    finding_add_evidence(&lines, finding);
    if (lines.size > 0)
        html_add_element(out, "pre", NULL, lines.data);
    for (size_t i = 0; i < depth; i++)
        buffer_add(out, "</div>");
    buffer_add_char(out, '\n');
}

static void add_known(struct buffer *out, const char *link)
{
    buffer_add(out, "<p><b>Known:</b> ");
    if (is_plain_web_address(link)) {
        buffer_add(out, "<a href=\"");
        html_add_text(out, link);
        buffer_add(out, "\">");
    }
    html_add_text(out, link);
    buffer_add(out, is_plain_web_address(link) ? "</a></p>\n" : "</p>\n");
}

static void add_story(struct buffer *out, const struct story *story)
{
    const struct finding *cause = &story->findings.items[0];
    buffer_add_format(out, "<article class=\"%s\">\n", severity_name(story->severity));
    VECTOR_FOR_EACH (finding, story->findings)
        add_finding(out, finding);
    if (story->advice) {
        buffer_add(out, "<p><b>Next:</b> ");
        html_add_text(out, story->advice);
        buffer_add(out, "</p>\n");
    }
    if (cause->known_as)
        add_known(out, cause->known_as);
    if (story->severity != SEVERITY_NOTE) {
        buffer_add(out, "<p class=\"faint\">Signature ");
        html_add_element(out, "code", NULL, cause->signature);
        buffer_add(out, "</p>\n");
    }
    buffer_add(out, "</article>\n");
}

static void add_paragraphs(struct buffer *out, const char *title, string_list lines, size_t first)
{
    if (lines.count > first)
        buffer_add_format(out, "<h2>%s</h2>\n", title);
    for (size_t i = first; i < lines.count; i++) {
        html_add_element(out, "p", "faint", lines.items[i]);
        buffer_add_char(out, '\n');
    }
}

void report_as_html(struct report *report)
{
    struct buffer *out = report->out;
    CLEANUP(stories_release) struct stories stories;
    stories_read(&stories, report->db);
    string_list summary = report_summarise(report, &stories.arena);

    add_head(out, summary.items[0]);
    for (size_t i = 0; i < stories.list.count && i < MAX_STORIES; i++)
        add_story(out, &stories.list.items[i]);
    if (stories.list.count > MAX_STORIES)
        buffer_add_format(out, "<p>%zu more are in --format json.</p>\n",
                          stories.list.count - MAX_STORIES);

    html_add_wait_graphs(report);
    html_add_timelines(report);
    html_add_step_maps(report);
    html_add_stacks(report);
    add_paragraphs(out, "Commands", report_list_commands(report, &stories.arena), 0);
    add_paragraphs(out, "What was read and checked", summary, 1);
    buffer_add(out, "</body>\n</html>\n");
}
