/*
 * Rows of one process with the same key are one finding. Its gravest row leads: among equals, the
 * first row of the latest dump. That row gives the message, and the rows of its dump give the
 * threads and the evidence, so a finding never mixes moments.
 */
#include "analyzers/findings.h"

#include <string.h>
#include <strings.h>

#include "analyzers/evidence.h"
#include "analyzers/signature.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/speller.h"
#include "schema/sql_tokens.h"

enum column {
    COLUMN_MESSAGE,
    COLUMN_KEY,
    COLUMN_THREAD_ID,
    COLUMN_ROLE,
    COLUMN_VICTIM_ID,
    COLUMN_LOCK_ID,
    COLUMN_DUMP_ID,
    COLUMN_SEVERITY,
    COLUMN_CONFIDENCE,
    COLUMN_EVIDENCE,
    COLUMN_CAUSED_BY,
    COLUMN_ADVICE,
    COLUMN_SIGNATURE,
    COLUMN_COUNT,
};

static const char *const column_names[COLUMN_COUNT] = {
    [COLUMN_MESSAGE] = "message",       [COLUMN_KEY] = "key",
    [COLUMN_THREAD_ID] = "thread_id",   [COLUMN_ROLE] = "role",
    [COLUMN_VICTIM_ID] = "victim_id",   [COLUMN_LOCK_ID] = "lock_id",
    [COLUMN_DUMP_ID] = "dump_id",       [COLUMN_SEVERITY] = "severity",
    [COLUMN_CONFIDENCE] = "confidence", [COLUMN_EVIDENCE] = "evidence",
    [COLUMN_CAUSED_BY] = "caused_by",   [COLUMN_ADVICE] = "advice",
    [COLUMN_SIGNATURE] = "signature",
};

/* A thread or a lock that a row names. */
struct subject {
    int64_t id;
    int64_t dump_id;
    int64_t input_line;
    int64_t identity;
};

struct row {
    struct subject thread;
    struct subject victim;
    struct subject lock;
    const char *role;
    int64_t dump_id;
    int64_t process_id;
    int64_t sequence;
    enum severity severity;
    enum confidence confidence;
    const char *evidence;
    int64_t evidence_line;
};

struct draft {
    VECTOR(struct row) rows;
    struct row lead;
    const char *message;
    const char *advice;
    const char *signature;
    int64_t caused_by;
};

struct collector {
    const struct rule *rule;
    struct db *db;
    const struct cell *cells; /* of the row in hand */
    double deadline;
    int columns[COLUMN_COUNT]; /* the query's index for each, or -1 */
    struct arena arena;
    struct map by_key;
    VECTOR(struct draft *) drafts;
    struct map cited; /* by the hash of finding, dump, line and text */
};

static void collector_release(struct collector *collector)
{
    arena_release(&collector->arena);
}

static enum column column_named(const char *name)
{
    enum column column = 0;
    while (column < COLUMN_COUNT && strcasecmp(name, column_names[column]) != 0)
        column++;
    return column;
}

struct error *findings_check_columns(const struct rule *rule, const struct rule_result *result)
{
    VECTOR_FOR_EACH (name, result->columns) {
        if (column_named(*name) < COLUMN_COUNT)
            continue;
        struct speller speller = speller_for(slice_of(*name));
        for (enum column column = 0; column < COLUMN_COUNT; column++)
            speller_offer(&speller, slice_of(column_names[column]));
        struct error *warning =
            error_new("warning: the column '%s' means nothing in a rule, and is ignored", *name);
        return rule_error_at(rule, sql_find_token(slice_of(rule->text), slice_of(*name)),
                             speller_suggest(&speller, warning));
    }
    return NULL;
}

static void find_columns(struct collector *collector, const struct rule_result *result)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        collector->columns[column] = -1;
    for (int i = 0; i < (int)result->columns.count; i++) {
        enum column column = column_named(result->columns.items[i]);
        if (column < COLUMN_COUNT)
            collector->columns[column] = i;
    }
}

/* An absent column is NULL. */
static struct cell cell_of(const struct collector *collector, enum column column)
{
    int index = collector->columns[column];
    return index < 0 ? (struct cell){SQLITE_NULL} : collector->cells[index];
}

static const char *column_text(const struct collector *collector, enum column column)
{
    return cell_of(collector, column).text;
}

/* `sql` gives a dump, a line and an identity for an id. */
static struct error *read_subject(struct collector *collector, enum column column, const char *sql,
                                  struct subject *subject)
{
    struct cell cell = cell_of(collector, column);
    if (cell.type == SQLITE_NULL)
        return NULL;

    int64_t id = cell.integer;
    CLEANUP(query_close) struct query found = query_open(collector->db, sql, VALUES(as_int(id)));
    if (cell.type != SQLITE_INTEGER || !query_next(&found)) {
        return error_new("the query gave '%s' as %s, and there is no such id",
                         column_text(collector, column), column_names[column]);
    }
    *subject =
        (struct subject){id, query_int(&found, 0), query_int(&found, 1), query_int(&found, 2)};
    return NULL;
}

static struct error *read_subjects(struct collector *collector, struct row *row)
{
    static const char thread_sql[] =
        "SELECT dump_id, input_line, identity FROM threads WHERE id = ?";
    static const char lock_sql[] = "SELECT dump_id, input_line, 0 FROM locks WHERE id = ?";
    static const char dump_sql[] = "SELECT id, 0, 0 FROM dumps WHERE id = ?";

    struct subject dump = {0};
    TRY(read_subject(collector, COLUMN_DUMP_ID, dump_sql, &dump));
    TRY(read_subject(collector, COLUMN_THREAD_ID, thread_sql, &row->thread));
    TRY(read_subject(collector, COLUMN_VICTIM_ID, thread_sql, &row->victim));
    TRY(read_subject(collector, COLUMN_LOCK_ID, lock_sql, &row->lock));

    const struct subject *subjects[] = {&dump, &row->thread, &row->victim, &row->lock};
    for (size_t i = 0; i < COUNT_OF(subjects) && !row->dump_id; i++)
        row->dump_id = subjects[i]->dump_id;

    CLEANUP(query_close)
    struct query place =
        query_open(collector->db, "SELECT process_id, sequence FROM dump_series WHERE dump_id = ?",
                   VALUES(as_int(row->dump_id)));
    if (query_next(&place)) {
        row->process_id = query_int(&place, 0);
        row->sequence = query_int(&place, 1);
    }
    return NULL;
}

static struct error *read_grades(struct collector *collector, struct row *row)
{
    const char *severity = column_text(collector, COLUMN_SEVERITY);
    row->severity = collector->rule->severity;
    if (severity)
        TRY(severity_parse(slice_of(severity), &row->severity));

    const char *confidence = column_text(collector, COLUMN_CONFIDENCE);
    row->confidence = CONFIDENCE_LIKELY;
    if (confidence)
        TRY(confidence_parse(slice_of(confidence), &row->confidence));

    const char *role = column_text(collector, COLUMN_ROLE);
    if (role && strcmp(role, "culprit") != 0 && strcmp(role, "victim") != 0)
        return error_new("expected the role culprit or victim, found '%s'", role);
    row->role = role && strcmp(role, "victim") == 0 ? "victim" : "culprit";
    return NULL;
}

static uint64_t row_key(struct collector *collector, const struct row *row)
{
    uint64_t process = (uint64_t)row->process_id;
    const char *key = column_text(collector, COLUMN_KEY);
    const char *message = column_text(collector, COLUMN_MESSAGE);
    const struct subject *thread = row->thread.id ? &row->thread : &row->victim;
    if (key || !thread->id)
        return hash_slice(process, slice_of(key ? key : message));
    return hash_number(hash_without_numbers(message), (uint64_t)thread->identity);
}

static bool outranks(const struct row *row, const struct row *lead)
{
    if (row->severity != lead->severity)
        return row->severity > lead->severity;
    return row->sequence > lead->sequence;
}

static struct error *take_lead(struct collector *collector, struct draft *draft,
                               const struct row *row)
{
    struct subject cause = {0};
    TRY(read_subject(collector, COLUMN_CAUSED_BY, "SELECT 0, 0, 0 FROM findings WHERE id = ?",
                     &cause));
    draft->caused_by = cause.id;
    draft->lead = *row;
    draft->message = column_text(collector, COLUMN_MESSAGE);
    draft->advice = column_text(collector, COLUMN_ADVICE);
    draft->signature = column_text(collector, COLUMN_SIGNATURE);
    return NULL;
}

static struct error *add_row(struct collector *collector)
{
    if (!column_text(collector, COLUMN_MESSAGE))
        return error_new(
            "the query gave a NULL message; || gives NULL if a part is, format() does not");

    struct row row = {0};
    TRY(read_subjects(collector, &row));
    TRY(read_grades(collector, &row));
    struct cell evidence = cell_of(collector, COLUMN_EVIDENCE);
    if (evidence.type == SQLITE_INTEGER)
        row.evidence_line = evidence.integer;
    else
        row.evidence = evidence.text;

    uint64_t key = row_key(collector, &row);
    struct draft *draft = map_get(&collector->by_key, key);
    if (!draft) {
        draft = ARENA_NEW(&collector->arena, struct draft);
        map_put(&collector->by_key, &collector->arena, key, draft);
        VECTOR_ADD(&collector->arena, collector->drafts, draft);
    }
    VECTOR_ADD(&collector->arena, draft->rows, row);
    return !draft->message || outranks(&row, &draft->lead) ? take_lead(collector, draft, &row)
                                                           : NULL;
}

/* A few rows can hold any number of citations, and each costs us a search. */
static bool is_in_time(struct collector *collector)
{
    const struct rule *rule = collector->rule;
    if (!collector->db->error && !rule->is_built_in && clock_seconds() > collector->deadline) {
        collector->db->error =
            error_new("the findings of the rule '%s' were stopped at its time limit of %g s",
                      rule->id, rule->budget.seconds);
    }
    return !collector->db->error;
}

static void store_citation(struct collector *collector, int64_t finding_id,
                           struct citation citation, const char *text)
{
    if (!is_in_time(collector))
        return;
    const int64_t place[] = {finding_id, citation.dump_id, citation.line};
    uint64_t key = hash_slice(0, (struct slice){(const char *)place, sizeof(place)});
    key = hash_slice(key, text ? slice_of(text) : citation.meaning);
    if ((!citation.line && !citation.is_offset && !text) || map_get(&collector->cited, key))
        return;
    map_put(&collector->cited, &collector->arena, key, collector);
    evidence_store(collector->db, finding_id, citation, text);
}

static struct citation citation_of(const struct subject *subject)
{
    return (struct citation){subject->dump_id, subject->input_line, slice_of("")};
}

/* The evidence column holds citations, or else any text, which is placed at the row's thread. */
static void store_evidence_text(struct collector *collector, int64_t finding_id,
                                const struct row *row)
{
    struct slice rest = slice_of(row->evidence);
    for (struct citation citation; citation_take(&rest, &citation);)
        store_citation(collector, finding_id, citation, NULL);

    bool has_citations = rest.data != row->evidence || strspn(rest.data, ",") == rest.size;
    if (!has_citations) {
        struct citation place = {row->dump_id, row->thread.input_line, slice_of("")};
        store_citation(collector, finding_id, place, row->evidence);
    }
}

static void store_evidence(struct collector *collector, int64_t finding_id, const struct row *row)
{
    if (collector->columns[COLUMN_EVIDENCE] < 0) {
        store_citation(collector, finding_id, citation_of(&row->thread), NULL);
        store_citation(collector, finding_id, citation_of(&row->lock), NULL);
        store_citation(collector, finding_id, citation_of(&row->victim), NULL);
    } else if (row->evidence) {
        store_evidence_text(collector, finding_id, row);
    } else {
        struct citation line = {row->dump_id, row->evidence_line, slice_of("")};
        store_citation(collector, finding_id, line, NULL);
    }
}

static void store_thread(struct db *db, int64_t finding_id, int64_t thread_id, const char *role)
{
    if (!thread_id)
        return;
    db_run(db,
           "INSERT INTO finding_threads VALUES (?, ?, ?)"
           " ON CONFLICT DO UPDATE SET role = 'culprit' WHERE excluded.role = 'culprit'",
           VALUES(as_int(finding_id), as_int(thread_id), as_text(role)));
}

static void store_finding(struct collector *collector, const struct draft *draft)
{
    struct db *db = collector->db;
    const struct rule *rule = collector->rule;
    const struct row *lead = &draft->lead;
    int64_t id = db_insert(
        db, "INSERT INTO findings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        VALUES(
            as_text(rule->id), as_text(severity_name(lead->severity)),
            as_text(confidence_name(lead->confidence)), as_text(draft->message),
            as_ordinal(draft->caused_by),
            as_text(signature_make(&collector->arena, rule->id, draft->signature, draft->message)),
            as_text(draft->advice ? draft->advice : rule->advice), as_ordinal(lead->dump_id)));

    VECTOR_FOR_EACH (row, draft->rows) {
        if (row->dump_id) {
            db_run(db, "INSERT OR IGNORE INTO finding_dumps VALUES (?, ?)",
                   VALUES(as_int(id), as_int(row->dump_id)));
        }
        if (row->dump_id != lead->dump_id)
            continue;
        store_thread(db, id, row->thread.id, row->role);
        store_thread(db, id, row->victim.id, "victim");
        store_evidence(collector, id, row);
    }
}

struct error *findings_collect(struct db *db, const struct rule *rule,
                               const struct rule_result *result)
{
    CLEANUP(collector_release)
    struct collector collector = {rule, db, .deadline = clock_seconds() + rule->budget.seconds};
    find_columns(&collector, result);
    VECTOR_FOR_EACH (cells, result->rows) {
        collector.cells = *cells;
        TRY(add_row(&collector));
    }
    TRY(db_take_error(db));

    db_begin(db);
    VECTOR_FOR_EACH (draft, collector.drafts)
        store_finding(&collector, *draft);
    return db_end(db, NULL);
}
