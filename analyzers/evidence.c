#include "analyzers/evidence.h"

#include "schema/dump.h"

struct place {
    struct value line;
    struct value offset;
    struct value text;
    const char *file; /* NULL for the dump's own */
};

static void insert(struct db *db, int64_t finding_id, struct citation citation, struct place place)
{
    db_run(db,
           "INSERT INTO evidence SELECT ?1, id, coalesce(?7, path), ?3, ?4,"
           " coalesce(?5, input_line(id, ?8)), nullif(?6, '') FROM dumps WHERE id = ?2",
           VALUES(as_int(finding_id), as_int(citation.dump_id), place.line, place.offset,
                  place.text, as_slice(citation.meaning), as_text(place.file),
                  as_int(citation.line)));
}

/* A frame of a binary dump has no record of its own. It is placed at its thread's registers. */
static struct query find_record(struct db *db, struct citation citation)
{
    return query_open(
        db,
        "SELECT offset, iif(number = ?2, text,"
        " (SELECT format('#%d %s%s', depth, function, source) FROM threads"
        "  JOIN stack_frames ON stack_id = native_stack_id JOIN places USING (location_id)"
        "  WHERE threads.id = thread_id AND depth = ?2 - number - 1)), file"
        " FROM input_records WHERE dump_id = ?1 AND number <= ?2"
        " ORDER BY number DESC LIMIT 1",
        VALUES(as_int(citation.dump_id), as_int(citation.line)));
}

void evidence_store(struct db *db, int64_t finding_id, struct citation citation, const char *text)
{
    struct place place = {as_ordinal(line_in_file(citation.line)), as_ordinal(0), as_text(text)};
    if (citation.is_offset) {
        place = (struct place){as_ordinal(0), as_int(citation.line), as_slice(citation.meaning)};
        insert(db, finding_id, citation, place);
        return;
    }

    CLEANUP(query_close) struct query record = find_record(db, citation);
    if (query_next(&record)) {
        struct integer offset = {!query_is_null(&record, 0), query_int(&record, 0)};
        place =
            (struct place){as_ordinal(0), as_integer(offset),
                           as_text(text ? text : query_text(&record, 1)), query_text(&record, 2)};
    }
    insert(db, finding_id, citation, place);
}
