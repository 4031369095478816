/* The step summary and annotations of GitHub Actions. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/utf8.h"
#include "cli/report/report.h"
#include "cli/report/stories.h"

enum {
    /* The runner drops a larger summary whole, and keeps only so much of the annotations. */
    MAX_SUMMARY_SIZE = 1000000,
    MIN_SUMMARY_ROOM = 2000,
    MAX_ANNOTATIONS = 10,
    MAX_ANNOTATION_SIZE = 4000,
};

static const char *summary_path(void)
{
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    return path && *path ? path : NULL;
}

static bool is_in_file(const char *path, struct slice text)
{
    CLEANUP(buffer_release) struct buffer contents = {0};
    error_free(file_read(path, MAX_SUMMARY_SIZE, &contents));
    return memmem(buffer_text(&contents), contents.size, text.data, text.size) != NULL;
}

struct error *report_to_step_summary(const struct report *report)
{
    const char *path = summary_path();
    if (!path)
        return error_new("GITHUB_STEP_SUMMARY is not set");
    CLEANUP(descriptor_close)
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return error_from_errno("cannot write the step summary %s", path);
    if (status.st_size > MAX_SUMMARY_SIZE - MIN_SUMMARY_ROOM)
        return error_new("the step summary %s is full", path);

    CLEANUP(buffer_release) struct buffer text = {0};
    struct report summary = *report;
    summary.out = &text;
    summary.render = report_as_markdown;
    summary.max_size = MAX_SUMMARY_SIZE - 1 - (size_t)status.st_size;
    TRY(report_render(&summary));

    /* `run` and `post` may be in one step. */
    if (status.st_size > 0 && is_in_file(path, buffer_slice(&text)))
        return NULL;
    if (!descriptor_write_all(file, slice_of(status.st_size > 0 ? "\n" : "")) ||
        !descriptor_write_all(file, buffer_slice(&text)))
        return error_from_errno("cannot write the step summary %s", path);
    return NULL;
}

/* The lines are escaped already, so only the runner's own three codes are left to do. */
static void add_message(struct buffer *out, struct slice lines)
{
    for (size_t i = 0; i < lines.size; i++) {
        if (lines.data[i] == '%' || lines.data[i] == '\n')
            buffer_add_format(out, "%%%02X", lines.data[i]);
        else
            buffer_add_char(out, lines.data[i]);
    }
}

static void annotate(const struct story *story, const char *level)
{
    const struct finding *cause = &story->findings.items[0];
    CLEANUP(buffer_release) struct buffer lines = {0};
    VECTOR_FOR_EACH (finding, story->findings)
        terminal_add_line(&lines, "%s%s", finding->depth ? "-> " : "", finding->message);
    if (cause->known_as)
        terminal_add_line(&lines, "Known: %s", cause->known_as);
    else if (story->advice)
        terminal_add_line(&lines, "Next: %s", story->advice);
    buffer_truncate(&lines, lines.size - 1);

    CLEANUP(buffer_release) struct buffer command = {0};
    buffer_add_format(&command, "::%s title=triage%%3A %s::", level, cause->rule);
    add_message(&command, utf8_first(buffer_slice(&lines), MAX_ANNOTATION_SIZE));
    fprintf(stderr, "%s\n", command.data);
}

/* On stderr, which the runner reads too, so that stdout stays what --format asked for. */
static void annotate_stories(struct db *db)
{
    static const char *const levels[] = {
        [SEVERITY_NOTE] = "notice", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};

    CLEANUP(stories_release) struct stories stories;
    stories_read(&stories, db);
    size_t counts[COUNT_OF(levels)] = {0};
    VECTOR_FOR_EACH (story, stories.list) {
        enum severity level = story->findings.items[0].known_as ? SEVERITY_NOTE : story->severity;
        if (story->severity != SEVERITY_NOTE && counts[level]++ < MAX_ANNOTATIONS)
            annotate(story, levels[level]);
    }
}

void report_to_actions(const struct report *report)
{
    if (summary_path())
        terminal_complain(report_to_step_summary(report));
    const char *is_actions = getenv("GITHUB_ACTIONS");
    if (is_actions && strcmp(is_actions, "true") == 0)
        annotate_stories(report->db);
}
