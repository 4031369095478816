/* The report as a comment: the verdict, then each story with its proof, and stacks folded. */
#include "cli/markdown.h"
#include "cli/report/report.h"
#include "cli/report/stories.h"

enum {
    MAX_EFFECTS = 10,
    MAX_DEPTH = 6,
    ROOM_FOR_OMISSION = 200,
};

enum detail {
    DETAIL_ALL,
    DETAIL_NO_FOLDS,
    DETAIL_HEADLINE,
};

static void add_fold(struct buffer *out, const char *title, struct slice lines)
{
    if (lines.size == 0)
        return;
    buffer_add_format(out, "<details><summary>%s</summary>\n\n", title);
    markdown_add_block(out, lines);
    buffer_add(out, "</details>\n\n");
}

static void add_headline(struct buffer *out, const struct story *story)
{
    static const char *const labels[] = {
        [SEVERITY_NOTE] = "Note", [SEVERITY_WARNING] = "Warning", [SEVERITY_ERROR] = "Error"};

    const struct finding *cause = &story->findings.items[0];
    buffer_add_format(out, "**%s%s:** ", labels[cause->severity],
                      cause->known_as ? " (known)" : "");
    markdown_add_prose(out, cause->message);
    buffer_add_format(out, " (`%s`)\n\n", cause->grades);
    if (cause->known_as) {
        buffer_add(out, "**Known:** ");
        markdown_add_link(out, cause->known_as);
        buffer_add(out, "\n\n");
    }
}

static void add_effects(struct buffer *out, const struct story *story, struct buffer *evidence)
{
    size_t count = story->findings.count - 1;
    for (size_t i = 1; i <= count && i <= MAX_EFFECTS; i++) {
        const struct finding *effect = &story->findings.items[i];
        buffer_add_repeated(out, ' ',
                            2 * ((effect->depth < MAX_DEPTH ? effect->depth : MAX_DEPTH) - 1));
        buffer_add(out, "- → ");
        markdown_add_prose(out, effect->message);
        buffer_add_format(out, " (`%s`)\n", effect->grades);
        finding_add_evidence(evidence, effect);
    }
    if (count > MAX_EFFECTS)
        buffer_add_format(out, "- ... and %zu more\n", count - MAX_EFFECTS);
    buffer_add(out, count > 0 ? "\n" : "");
}

static void add_story(struct buffer *out, struct db *db, const struct story *story,
                      enum detail detail)
{
    add_headline(out, story);
    if (detail == DETAIL_HEADLINE)
        return;

    CLEANUP(buffer_release) struct buffer lines = {0};
    finding_add_evidence(&lines, &story->findings.items[0]);
    markdown_add_block(out, buffer_slice(&lines));
    buffer_truncate(&lines, 0);
    add_effects(out, story, &lines);
    if (story->advice) {
        buffer_add(out, "**Next:** ");
        markdown_add_prose(out, story->advice);
        buffer_add(out, "\n\n");
    }
    if (story->severity == SEVERITY_NOTE)
        return;

    buffer_add_format(out, "Signature: `%s`\n\n", story->findings.items[0].signature);
    if (detail == DETAIL_ALL) {
        add_fold(out, "Evidence for the effects", buffer_slice(&lines));
        buffer_truncate(&lines, 0);
        story_add_stacks(&lines, db, story);
        add_fold(out, "Stacks", buffer_slice(&lines));
    }
}

/* A story goes in whole, or with less detail, or not at all: no cut can land inside a fence. */
static bool add_story_within(struct buffer *out, struct db *db, const struct story *story,
                             size_t end)
{
    size_t start = out->size;
    for (enum detail detail = DETAIL_ALL; detail <= DETAIL_HEADLINE; detail++) {
        add_story(out, db, story, detail);
        if (out->size <= end)
            return true;
        buffer_truncate(out, start);
    }
    return false;
}

static void add_lines_folded(struct buffer *out, const char *title, string_list list, size_t first)
{
    CLEANUP(buffer_release) struct buffer lines = {0};
    for (size_t i = first; i < list.count; i++)
        terminal_add_line(&lines, " %s", list.items[i]);
    add_fold(out, title, buffer_slice(&lines));
}

/* Returns how many stories did not fit. Notes are folded. */
static size_t add_stories(struct report *report, const struct stories *stories, size_t end)
{
    struct buffer *out = report->out;
    size_t count = stories->list.count;
    size_t told = 0;
    bool is_folded = false;
    for (; told < count; told++) {
        const struct story *story = &stories->list.items[told];
        if (story->severity == SEVERITY_NOTE && !is_folded) {
            buffer_add_format(out, "<details><summary>%zu %s</summary>\n\n", count - told,
                              count - told == 1 ? "note" : "notes");
            is_folded = true;
        }
        if (!add_story_within(out, report->db, story, end))
            break;
    }
    buffer_add(out, is_folded ? "</details>\n\n" : "");
    return count - told;
}

void report_as_markdown(struct report *report)
{
    struct buffer *out = report->out;
    CLEANUP(stories_release) struct stories stories;
    stories_read(&stories, report->db);
    string_list summary = report_summarise(report, &stories.arena);

    CLEANUP(buffer_release) struct buffer footer = {0};
    add_lines_folded(&footer, "Commands", report_list_commands(report, &stories.arena), 0);
    add_lines_folded(&footer, "What was read and checked", summary, 1);
    if (report->max_size && footer.size > report->max_size / 4)
        buffer_truncate(&footer, 0);

    size_t end = SIZE_MAX;
    if (report->max_size)
        end = out->size + report->max_size - footer.size - ROOM_FOR_OMISSION;
    buffer_add_format(out, "### triage: %s\n\n", summary.items[0]);
    size_t left_out = add_stories(report, &stories, end);
    if (left_out > 0)
        buffer_add_format(out, "**%zu more left out for lack of room.**\n\n", left_out);
    buffer_add_slice(out, buffer_slice(&footer));
    buffer_truncate(out, out->size - 1);
}
