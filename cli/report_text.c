/*
 * The text report tells each story cause first:
 *
 *     error    The cause  [rule, confidence]
 *              file:line  proof
 *           -> What follows from it  [rule, confidence]
 *     Next: what to do.
 */
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "cli/escape.h"
#include "cli/report.h"

enum {
    MARGIN = sizeof("warning  ") - 1,
    STEP = sizeof("-> ") - 1,
    MAX_DEPTH = 6,
    MAX_EVIDENCE_LINES = 8,
    MAX_QUOTE_WIDTH = 200,
};

#define PLAIN "\033[0m"
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define BOLD_RED "\033[1;31m"
#define BOLD_YELLOW "\033[1;33m"
#define CYAN "\033[36m"

/* The columns of the query in report_as_text(). */
enum field {
    FIELD_ID,
    FIELD_DEPTH,
    FIELD_SEVERITY,
    FIELD_MESSAGE,
    FIELD_TAG,
    FIELD_ADVICE,
};

struct page {
    struct db *db;
    struct layout layout;
    struct buffer *out;
    struct arena arena;
    struct map shared_names; /* short names that several files have, by hash */
    struct map advice_given; /* by hash */
    struct buffer advice;    /* for the story being told */
};

static void page_release(struct page *page)
{
    arena_release(&page->arena);
    buffer_release(&page->advice);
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
    CLEANUP(buffer_release) struct buffer safe = {0};
    escape_for_terminal(&safe, text);
    return terminal_add_wrapped(page->out, page->layout, buffer_slice(&safe), column, indent);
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

static const char *severity_style(const char *severity)
{
    if (strcmp(severity, "error") == 0)
        return BOLD_RED;
    return strcmp(severity, "warning") == 0 ? BOLD_YELLOW : CYAN;
}

static void add_headline(struct page *page, const struct query *finding, size_t indent)
{
    const char *severity = query_text(finding, FIELD_SEVERITY);
    bool is_cause = query_int(finding, FIELD_DEPTH) == 0;
    if (is_cause) {
        add_styled(page, severity_style(severity), severity);
        buffer_add_repeated(page->out, ' ', MARGIN - strlen(severity));
    } else {
        buffer_add_repeated(page->out, ' ', indent - STEP);
        add_styled(page, severity_style(severity), "->");
        buffer_add_char(page->out, ' ');
    }

    set_style(page, is_cause && strcmp(severity, "note") != 0 ? BOLD : "");
    size_t column = add_prose(page, query_slice(finding, FIELD_MESSAGE), indent, indent);
    set_style(page, PLAIN);

    const char *tag = query_text(finding, FIELD_TAG);
    make_room(page, strlen(tag), column, indent);
    add_styled(page, DIM, tag);
    buffer_add_char(page->out, '\n');
}

/* Leaves out the directories of a file. A member keeps its own, as it takes them to extract it. */
static struct slice short_name(struct slice path)
{
    struct slice file = path;
    slice_split(path, "!", &file, NULL);
    return slice_from(path, file.size - slice_base_name(file).size);
}

static void find_shared_names(struct page *page)
{
    struct map names = {0};
    CLEANUP(query_close)
    struct query paths =
        query_open(page->db, "SELECT path FROM dumps UNION SELECT file FROM evidence", NO_VALUES);
    while (query_next(&paths)) {
        uint64_t key = hash_slice(0, short_name(query_slice(&paths, 0)));
        map_put(map_get(&names, key) ? &page->shared_names : &names, &page->arena, key, page);
    }
}

/* A file's short name is enough, unless another file of the case has it too. */
static void add_place(struct page *page, struct buffer *place, const struct query *evidence)
{
    struct slice file = query_slice(evidence, 0);
    struct slice name = short_name(file);
    if (!map_get(&page->shared_names, hash_slice(0, name)))
        file = name;

    if (slice_equals(file, "-") || slice_starts_with(file, "-!")) {
        buffer_add(place, "stdin");
        file = slice_from(file, 1);
    }
    escape_for_terminal(place, file);
    if (!query_is_null(evidence, 1))
        buffer_add_format(place, ":%s", query_text(evidence, 1));
    else if (!query_is_null(evidence, 3))
        buffer_add_format(place, "@0x%" PRIx64, (uint64_t)query_int(evidence, 3));
}

static void add_evidence_line(struct page *page, const struct query *evidence, size_t indent)
{
    CLEANUP(buffer_release) struct buffer place = {0};
    add_place(page, &place, evidence);
    buffer_add_repeated(page->out, ' ', indent);
    add_styled(page, DIM, buffer_text(&place));

    CLEANUP(buffer_release) struct buffer quote = {0};
    escape_for_terminal(&quote, query_slice(evidence, 2));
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

static void add_evidence(struct page *page, int64_t finding_id, size_t indent)
{
    CLEANUP(query_close)
    struct query rows =
        query_open(page->db,
                   "SELECT file, line, coalesce(meaning, text), offset FROM evidence"
                   " WHERE finding_id = ? ORDER BY rowid",
                   VALUES(as_int(finding_id)));

    size_t count = 0;
    for (; query_next(&rows); count++) {
        if (count < MAX_EVIDENCE_LINES)
            add_evidence_line(page, &rows, indent);
    }
    if (count > MAX_EVIDENCE_LINES) {
        buffer_add_repeated(page->out, ' ', indent);
        buffer_add_format(page->out, "... and %zu more in --format json\n",
                          count - MAX_EVIDENCE_LINES);
    }
}

/* The threads in each role, unless the message has already named one of them. */
static void add_threads(struct page *page, const struct query *finding, size_t indent)
{
    CLEANUP(query_close)
    struct query rows =
        query_open(page->db,
                   "SELECT format('%s%s: %s', role, iif(count(*) > 1, 's', ''), name_list(label))"
                   " FROM (SELECT role, thread_label(thread_id) AS label FROM finding_threads"
                   "       WHERE finding_id = ?1)"
                   " GROUP BY role HAVING NOT max(instr(?2, label))",
                   VALUES(as_int(query_int(finding, FIELD_ID)),
                          as_slice(query_slice(finding, FIELD_MESSAGE))));

    while (query_next(&rows)) {
        buffer_add_repeated(page->out, ' ', indent);
        add_prose(page, query_slice(&rows, 0), indent, indent + 2);
        buffer_add_char(page->out, '\n');
    }
}

static void end_story(struct page *page)
{
    static const char label[] = "Next: ";

    /* Ten damaged files need the same advice only once. */
    struct slice advice = buffer_slice(&page->advice);
    if (advice.size > 0 && !map_get(&page->advice_given, hash_slice(0, advice))) {
        map_put(&page->advice_given, &page->arena, hash_slice(0, advice), page);
        add_styled(page, BOLD, label);
        add_prose(page, advice, strlen(label), strlen(label));
        buffer_add_char(page->out, '\n');
    }
    buffer_truncate(&page->advice, 0);
    buffer_add_char(page->out, '\n');
}

static void add_finding(struct page *page, const struct query *finding)
{
    size_t depth = (size_t)query_int(finding, FIELD_DEPTH);
    size_t indent = MARGIN + STEP * (depth < MAX_DEPTH ? depth : MAX_DEPTH);
    add_headline(page, finding, indent);
    add_evidence(page, query_int(finding, FIELD_ID), indent);
    add_threads(page, finding, indent);

    /* The cause is what needs mending, so its advice wins over that of its effects. */
    if (page->advice.size == 0)
        buffer_add_slice(&page->advice, query_slice(finding, FIELD_ADVICE));
}

void report_as_text(struct report *report)
{
    CLEANUP(page_release)
    struct page page = {.db = report->db, .layout = report->layout, .out = report->out};
    find_shared_names(&page);

    CLEANUP(query_close)
    struct query finding =
        query_open(report->db,
                   "SELECT id, depth, severity, message,"
                   "       format('[%s, %s%s]', rule, confidence,"
                   "              (SELECT iif(count(*) > 1, format(', in %d dumps', count(*)), '')"
                   "               FROM finding_dumps WHERE finding_id = id)),"
                   "       advice"
                   " FROM stories JOIN findings ON id = finding_id ORDER BY position",
                   NO_VALUES);
    for (bool has_more = query_next(&finding); has_more;) {
        add_finding(&page, &finding);
        has_more = query_next(&finding);
        if (!has_more || query_int(&finding, FIELD_DEPTH) == 0)
            end_story(&page);
    }
    report_add_summary(report);
}
