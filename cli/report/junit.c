/* JUnit XML: a test case for each story. One always passes, since Jenkins fails an empty report. */
#include "cli/escape.h"
#include "cli/report/report.h"
#include "cli/report/stories.h"

struct suite {
    struct buffer cases;
    size_t count;
    size_t failures;
    size_t errors;
    size_t skipped;
};

static void suite_release(struct suite *suite)
{
    buffer_release(&suite->cases);
}

static void add_attribute(struct buffer *out, const char *name, const char *value)
{
    CLEANUP(buffer_release) struct buffer line = {0};
    escape_for_terminal(&line, slice_of(value));
    buffer_add_format(out, " %s=\"", name);
    escape_for_markup(out, buffer_slice(&line));
    buffer_add_char(out, '"');
}

/* `outcome` is failure, error or skipped, or NULL for a pass. */
static void add_case(struct suite *suite, const char *class_name, const char *name,
                     const char *outcome, const char *message, struct slice text)
{
    struct buffer *out = &suite->cases;
    suite->count++;
    buffer_add(out, "    <testcase");
    add_attribute(out, "classname", class_name);
    add_attribute(out, "name", name);
    buffer_add_format(out, " time=\"0\">\n      <%s", outcome ? outcome : "system-out");
    if (outcome)
        add_attribute(out, "message", message);
    buffer_add_char(out, '>');
    escape_for_markup(out, text);
    buffer_add_format(out, "</%s>\n    </testcase>\n", outcome ? outcome : "system-out");
}

/* "--fail-on never" is how a script gets its report with status 0, so it does not count here. */
static bool fails(const struct story *story, const struct options *options)
{
    VECTOR_FOR_EACH (finding, story->findings) {
        if (finding->severity >= options->fail_on && !finding->known_as)
            return true;
    }
    return false;
}

/* Its name is the signature, so that the history of one problem is that of one test. */
static void add_story(struct suite *suite, const struct report *report, const struct story *story,
                      struct arena *arena)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    VECTOR_FOR_EACH (finding, story->findings) {
        terminal_add_line(&text, "%s %s  [%s]",
                          finding->depth ? "->" : severity_name(finding->severity),
                          finding->message, finding->grades);
        finding_add_evidence(&text, finding);
    }
    if (story->advice)
        terminal_add_line(&text, "Next: %s", story->advice);
    if (story->severity != SEVERITY_NOTE)
        story_add_stacks(&text, report->db, story);

    const struct finding *cause = &story->findings.items[0];
    const char *outcome = NULL;
    const char *message = cause->message;
    if (fails(story, report->options)) {
        outcome = "failure";
        suite->failures++;
    } else if (cause->known_as) {
        outcome = "skipped";
        message = arena_format(arena, "known: %s", cause->known_as);
        suite->skipped++;
    }
    add_case(suite, "triage.findings", cause->signature, outcome, message, buffer_slice(&text));
}

static void add_troubles(struct suite *suite, struct db *db)
{
    CLEANUP(query_close)
    struct query rows =
        query_open(db,
                   "SELECT 'input ' || rowid, message FROM unread_inputs UNION ALL"
                   " SELECT 'rule ' || rule, reason FROM rule_runs WHERE outcome = 'failed'",
                   NO_VALUES);
    for (; query_next(&rows); suite->errors++) {
        add_case(suite, "triage.trouble", query_text(&rows, 0), "error", query_text(&rows, 1),
                 query_slice(&rows, 1));
    }
}

void report_as_junit(struct report *report)
{
    CLEANUP(stories_release) struct stories stories;
    stories_read(&stories, report->db);
    CLEANUP(suite_release) struct suite suite = {0};
    VECTOR_FOR_EACH (story, stories.list)
        add_story(&suite, report, story, &stories.arena);
    add_troubles(&suite, report->db);

    CLEANUP(buffer_release) struct buffer text = {0};
    string_list summary = report_summarise(report, &stories.arena);
    VECTOR_FOR_EACH (line, summary)
        terminal_add_line(&text, "%s", *line);
    add_case(&suite, "triage.summary", "the evidence was read", NULL, NULL, buffer_slice(&text));

    buffer_add_format(report->out,
                      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                      "  <testsuite name=\"triage\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\""
                      " skipped=\"%zu\" time=\"0\">\n%s  </testsuite>\n</testsuites>\n",
                      suite.count, suite.failures, suite.errors, suite.skipped, suite.cases.data);
}
