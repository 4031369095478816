#include "cli/report/stories.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "cli/stack_lines.h"
#include "cli/terminal.h"

enum {
    MAX_QUOTATIONS = 8,
    MAX_QUOTE_SIZE = 200,
    MAX_STACKS = 4,
    MAX_STACK_LINES = 20,
};

/* The columns of the query in stories_read(). */
enum field {
    FIELD_ID,
    FIELD_DEPTH,
    FIELD_SEVERITY,
    FIELD_RULE,
    FIELD_GRADES,
    FIELD_MESSAGE,
    FIELD_SIGNATURE,
    FIELD_KNOWN_AS,
    FIELD_ADVICE,
};

struct reader {
    struct db *db;
    struct arena *arena;
    struct map shared_names; /* short names that several files have, by hash */
};

void stories_release(struct stories *stories)
{
    arena_release(&stories->arena);
}

/* Leaves out the directories of a file. A member keeps its own, as it takes them to extract it. */
static struct slice short_name(struct slice path)
{
    struct slice file = path;
    slice_split(path, "!", &file, NULL);
    return slice_from(path, file.size - slice_base_name(file).size);
}

static void find_shared_names(struct reader *reader)
{
    struct map names = {0};
    CLEANUP(query_close)
    struct query paths =
        query_open(reader->db, "SELECT path FROM dumps UNION SELECT file FROM evidence", NO_VALUES);
    while (query_next(&paths)) {
        uint64_t key = hash_slice(0, short_name(query_slice(&paths, 0)));
        map_put(map_get(&names, key) ? &reader->shared_names : &names, reader->arena, key, reader);
    }
}

/* A file's short name is enough, unless another file of the case has it too. */
static const char *name_place(const struct reader *reader, const struct query *evidence)
{
    struct slice file = query_slice(evidence, 0);
    struct slice name = short_name(file);
    if (!map_get(&reader->shared_names, hash_slice(0, name)))
        file = name;

    CLEANUP(buffer_release) struct buffer place = {0};
    if (slice_equals(file, "-") || slice_starts_with(file, "-!")) {
        buffer_add(&place, "stdin");
        file = slice_from(file, 1);
    }
    buffer_add_slice(&place, file);
    if (!query_is_null(evidence, 1))
        buffer_add_format(&place, ":%s", query_text(evidence, 1));
    else if (!query_is_null(evidence, 2))
        buffer_add_format(&place, "@0x%" PRIx64, (uint64_t)query_int(evidence, 2));
    return arena_copy(reader->arena, buffer_slice(&place));
}

/* NULL gives NULL. A NUL would end the text, so it is spelt out. */
static const char *keep(const struct reader *reader, const struct query *row, int column)
{
    if (query_is_null(row, column))
        return NULL;
    struct slice text = query_slice(row, column);
    CLEANUP(buffer_release) struct buffer kept = {0};
    for (const char *nul; (nul = memchr(text.data, '\0', text.size));) {
        size_t size = (size_t)(nul - text.data);
        buffer_add_format(&kept, "%.*s\\x00", (int)size, text.data);
        text = slice_from(text, size + 1);
    }
    buffer_add_slice(&kept, text);
    return arena_copy(reader->arena, buffer_slice(&kept));
}

static void read_evidence(const struct reader *reader, struct finding *finding)
{
    CLEANUP(query_close)
    struct query rows = query_open(reader->db,
                                   "SELECT file, line, offset, coalesce(meaning, text, '')"
                                   " FROM evidence WHERE finding_id = ? ORDER BY rowid",
                                   VALUES(as_int(finding->id)));
    while (query_next(&rows)) {
        if (finding->evidence.count == MAX_QUOTATIONS) {
            finding->further_evidence++;
            continue;
        }
        struct quotation quotation = {name_place(reader, &rows), keep(reader, &rows, 3)};
        VECTOR_ADD(reader->arena, finding->evidence, quotation);
    }
}

static void read_roles(const struct reader *reader, struct finding *finding)
{
    CLEANUP(query_close)
    struct query rows =
        query_open(reader->db,
                   "SELECT format('%s%s: %s', role, iif(count(*) > 1, 's', ''), name_list(label))"
                   " FROM (SELECT role, thread_label(thread_id) AS label FROM finding_threads"
                   "       WHERE finding_id = ?1)"
                   " GROUP BY role HAVING NOT max(instr(?2, label))",
                   VALUES(as_int(finding->id), as_text(finding->message)));
    while (query_next(&rows))
        VECTOR_ADD(reader->arena, finding->roles, keep(reader, &rows, 0));
}

static void add_finding(const struct reader *reader, struct story *story, const struct query *row)
{
    struct finding finding = {
        .id = query_int(row, FIELD_ID),
        .depth = (size_t)query_int(row, FIELD_DEPTH),
        .rule = keep(reader, row, FIELD_RULE),
        .grades = keep(reader, row, FIELD_GRADES),
        .message = keep(reader, row, FIELD_MESSAGE),
        .signature = keep(reader, row, FIELD_SIGNATURE),
        .known_as = keep(reader, row, FIELD_KNOWN_AS),
    };
    error_free(severity_parse(query_slice(row, FIELD_SEVERITY), &finding.severity));
    read_evidence(reader, &finding);
    read_roles(reader, &finding);
    VECTOR_ADD(reader->arena, story->findings, finding);

    if (finding.severity > story->severity)
        story->severity = finding.severity;
    /* The cause is what needs mending, so its advice wins over that of its effects. */
    if (!story->advice && query_slice(row, FIELD_ADVICE).size > 0)
        story->advice = keep(reader, row, FIELD_ADVICE);
}

void stories_read(struct stories *stories, struct db *db)
{
    *stories = (struct stories){0};
    struct reader reader = {db, &stories->arena};
    find_shared_names(&reader);

    CLEANUP(query_close)
    struct query rows =
        query_open(db,
                   "SELECT id, depth, severity, rule,"
                   "       format('%s, %s%s', rule, confidence,"
                   "              (SELECT iif(count(*) > 1, format(', in %d dumps', count(*)), '')"
                   "               FROM finding_dumps WHERE finding_id = id)),"
                   "       message, signature, known_as, advice"
                   " FROM stories JOIN findings ON id = finding_id ORDER BY position",
                   NO_VALUES);
    while (query_next(&rows)) {
        if (stories->list.count == 0 || query_int(&rows, FIELD_DEPTH) == 0)
            VECTOR_ADD(&stories->arena, stories->list, (struct story){.severity = SEVERITY_NOTE});
        add_finding(&reader, VECTOR_LAST(stories->list), &rows);
    }
}

static void add_cut_line(struct buffer *out, const char *label, const char *text)
{
    struct slice start = utf8_first(slice_of(text), MAX_QUOTE_SIZE);
    terminal_add_line(out, "  %s%s%.*s%s", label, *label ? "  " : "", SLICE_ARGS(start),
                      text[start.size] ? "..." : "");
}

void finding_add_evidence(struct buffer *out, const struct finding *finding)
{
    VECTOR_FOR_EACH (quotation, finding->evidence)
        add_cut_line(out, quotation->place, quotation->text);
    if (finding->further_evidence > 0)
        terminal_add_line(out, "  ... and %zu more", finding->further_evidence);
    VECTOR_FOR_EACH (role, finding->roles)
        add_cut_line(out, "", *role);
}

void story_add_stacks(struct buffer *out, struct db *db, const struct story *story)
{
    CLEANUP(query_close)
    struct query stacks = query_open(
        db,
        "WITH RECURSIVE story (id) AS ("
        "    SELECT ?1 UNION SELECT findings.id FROM findings JOIN story ON caused_by = story.id),"
        " members AS MATERIALIZED ("
        "    SELECT thread_id, min(role) AS role, min(finding_id) AS finding_id"
        "    FROM finding_threads WHERE finding_id IN story GROUP BY thread_id)"
        " SELECT coalesce(java_stack_id, native_stack_id) AS stack_id,"
        "        format(' %s, %s%s:', name_list(thread_label(id)), min(role),"
        "               iif(count(*) > 1, 's', ''))"
        " FROM members JOIN threads ON id = thread_id WHERE stack_id NOT NULL"
        " GROUP BY stack_id, role ORDER BY min(finding_id), role, count(*) DESC, min(id) LIMIT ?2",
        VALUES(as_int(story->findings.items[0].id), as_int(MAX_STACKS)));
    for (const char *gap = ""; query_next(&stacks); gap = "\n") {
        buffer_add(out, gap);
        terminal_add_line(out, "%s", query_text(&stacks, 1));
        stack_add_lines(out, db, query_int(&stacks, 0), MAX_STACK_LINES);
    }
}
