/*
 * The text report tells each story cause first:
 *
 *     error    The cause  [rule, confidence]
 *              file:line  proof
 *           -> What follows from it  [rule, confidence]
 *     Next: what to do.
 */
#include "base/hash.h"
#include "cli/escape.h"
#include "cli/report/report.h"
#include "cli/report/stories.h"

enum {
    MARGIN = sizeof("warning  ") - 1,
    STEP = sizeof("-> ") - 1,
    MAX_DEPTH = 6,
    MAX_QUOTE_WIDTH = 200,
};

#define PLAIN "\033[0m"
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define BOLD_RED "\033[1;31m"
#define BOLD_YELLOW "\033[1;33m"
#define CYAN "\033[36m"

struct page {
    struct layout layout;
    struct buffer *out;
    struct arena arena;
    struct map advice_given; /* by hash */
};

static void page_release(struct page *page)
{
    arena_release(&page->arena);
}

static void set_style(struct page *page, const char *style)
{
    if (page->layout.has_colour)
        buffer_add(page->out, style);
}

static void add_styled(struct page *page, const char *style, const char *text)
{
    set_style(page, style);
    buffer_add(page->out, text);
    set_style(page, PLAIN);
}

static size_t add_prose(struct page *page, struct slice text, size_t column, size_t indent)
{
    return terminal_add_prose(page->out, page->layout, text, column, indent);
}

/* Leaves a gap before text that should stay in one piece, or a new line if it would not fit. */
static size_t make_room(struct page *page, size_t width, size_t column, size_t indent)
{
    static const size_t gap = 2;

    if (page->layout.width == 0 || column + gap + width <= page->layout.width) {
        buffer_add_repeated(page->out, ' ', gap);
        return column + gap;
    }
    buffer_add_char(page->out, '\n');
    buffer_add_repeated(page->out, ' ', indent);
    return indent;
}

static const char *severity_style(enum severity severity)
{
    if (severity == SEVERITY_ERROR)
        return BOLD_RED;
    return severity == SEVERITY_WARNING ? BOLD_YELLOW : CYAN;
}

static void add_headline(struct page *page, const struct finding *finding, size_t indent)
{
    const char *severity = severity_name(finding->severity);
    bool is_cause = finding->depth == 0;
    if (is_cause) {
        add_styled(page, severity_style(finding->severity), severity);
        buffer_add_repeated(page->out, ' ', MARGIN - strlen(severity));
    } else {
        buffer_add_repeated(page->out, ' ', indent - STEP);
        add_styled(page, severity_style(finding->severity), "->");
        buffer_add_char(page->out, ' ');
    }

    set_style(page, is_cause && finding->severity != SEVERITY_NOTE ? BOLD : "");
    size_t column = add_prose(page, slice_of(finding->message), indent, indent);
    set_style(page, PLAIN);

    const char *tag = arena_format(&page->arena, "[%s]", finding->grades);
    make_room(page, strlen(tag), column, indent);
    add_styled(page, DIM, tag);
    buffer_add_char(page->out, '\n');
}

static void add_evidence_line(struct page *page, const struct quotation *quotation, size_t indent)
{
    CLEANUP(buffer_release) struct buffer place = {0};
    escape_for_terminal(&place, slice_of(quotation->place));
    buffer_add_repeated(page->out, ' ', indent);
    add_styled(page, DIM, buffer_text(&place));

    CLEANUP(buffer_release) struct buffer quote = {0};
    escape_for_terminal(&quote, slice_of(quotation->text));
    size_t fitting_size = terminal_text_fitting(buffer_slice(&quote), MAX_QUOTE_WIDTH).size;
    if (fitting_size < quote.size) {
        buffer_truncate(&quote, fitting_size);
        buffer_add(&quote, "...");
    }

    if (quote.size > 0) {
        size_t column = indent + terminal_text_width(buffer_slice(&place));
        struct slice words = buffer_slice(&quote);
        column = make_room(page, terminal_text_width(slice_take_word(&words)), column, indent + 2);
        terminal_add_wrapped(page->out, page->layout, buffer_slice(&quote), column, indent + 2);
    }
    buffer_add_char(page->out, '\n');
}

static void add_finding(struct page *page, const struct finding *finding)
{
    size_t indent = MARGIN + STEP * (finding->depth < MAX_DEPTH ? finding->depth : MAX_DEPTH);
    add_headline(page, finding, indent);
    VECTOR_FOR_EACH (quotation, finding->evidence)
        add_evidence_line(page, quotation, indent);
    if (finding->further_evidence > 0) {
        buffer_add_repeated(page->out, ' ', indent);
        buffer_add_format(page->out, "... and %zu more in --format json\n",
                          finding->further_evidence);
    }
    VECTOR_FOR_EACH (role, finding->roles) {
        buffer_add_repeated(page->out, ' ', indent);
        add_prose(page, slice_of(*role), indent, indent + 2);
        buffer_add_char(page->out, '\n');
    }
}

static void add_labelled(struct page *page, const char *label, const char *text)
{
    add_styled(page, BOLD, label);
    add_prose(page, slice_of(text), strlen(label), strlen(label));
    buffer_add_char(page->out, '\n');
}

static void add_story(struct page *page, const struct story *story, bool shows_signature)
{
    VECTOR_FOR_EACH (finding, story->findings)
        add_finding(page, finding);

    /* Ten damaged files need the same advice only once. */
    uint64_t advice = story->advice ? hash_slice(0, slice_of(story->advice)) : 0;
    if (story->advice && !map_get(&page->advice_given, advice)) {
        map_put(&page->advice_given, &page->arena, advice, page);
        add_labelled(page, "Next: ", story->advice);
    }

    const struct finding *cause = &story->findings.items[0];
    if (cause->known_as)
        add_labelled(page, "Known: ", cause->known_as);
    else if (shows_signature && story->severity != SEVERITY_NOTE)
        add_labelled(page, "Signature: ", cause->signature);
    buffer_add_char(page->out, '\n');
}

void report_as_text(struct report *report)
{
    CLEANUP(page_release) struct page page = {report->layout, report->out};
    CLEANUP(stories_release) struct stories stories;
    stories_read(&stories, report->db);

    /* Whoever reads a CI log may want to add the problem to --known. */
    bool shows_signatures =
        report->options->known_path || db_run(report->db, "SELECT 1 FROM runs", NO_VALUES);
    VECTOR_FOR_EACH (story, stories.list)
        add_story(&page, story, shows_signatures);

    string_list summary = report_summarise(report, &page.arena);
    VECTOR_FOR_EACH (line, summary) {
        add_prose(&page, slice_of(*line), 0, 2);
        buffer_add_char(page.out, '\n');
    }
}
