#include "cli/groups.h"

/* The views are costly, and each group would run them again. A capture has no file but its case. */
static const char preparation[] =
    "CREATE TEMP TABLE grouped_dumps AS"
    " SELECT signature, incident_id, finding_id, is_inconclusive, incidents.taken_at, dump_id,"
    "        runtime, os, architecture,"
    "        coalesce(iif(job IS NULL, NULL, dump_origins.path), dumps.path) AS path"
    " FROM incidents JOIN incident_dumps USING (incident_id) JOIN dumps ON id = dump_id"
    " LEFT JOIN dump_origins USING (dump_id);"
    "CREATE INDEX temp.grouped_dumps_by_signature ON grouped_dumps (signature)";

#define MEMBERS                                                                                    \
    "members AS MATERIALIZED (SELECT DISTINCT incident_id, finding_id FROM grouped_dumps"          \
    "                         WHERE signature = ?1)"
#define IN_ALL_MEMBERS " HAVING count(DISTINCT incident_id) = (SELECT count(*) FROM members)"

/* Each gives phrases that are true of all the members of the group in ?1. */
static const char *const shared_queries[] = {
    "WITH " MEMBERS " SELECT 'the culprit''s stack has ' || name_list(place) FROM"
    " (SELECT iif(places.function GLOB '*0x*', module, places.function) AS place"
    "  FROM members CROSS JOIN finding_threads USING (finding_id)"
    "  CROSS JOIN threads ON threads.id = thread_id"
    "  CROSS JOIN stacks ON stacks.id = coalesce(java_stack_id, native_stack_id)"
    "  CROSS JOIN stack_frames ON stack_id = stacks.id AND depth >= capture_frames"
    "  CROSS JOIN places USING (location_id) CROSS JOIN locations ON locations.id = location_id"
    "  WHERE role = 'culprit' AND NOT is_library AND place NOT NULL"
    "  GROUP BY place" IN_ALL_MEMBERS " ORDER BY min(depth), place LIMIT 3)"
    " HAVING count(*) > 0",

    "WITH RECURSIVE " MEMBERS ","
    " effects (incident_id, id, rule) AS ("
    "    SELECT incident_id, finding_id, NULL FROM members UNION"
    "    SELECT incident_id, findings.id, findings.rule"
    "    FROM effects JOIN findings ON caused_by = effects.id)"
    " SELECT 'it leads to ' || name_list(rule) FROM"
    " (SELECT rule FROM effects WHERE rule NOT NULL GROUP BY rule" IN_ALL_MEMBERS
    " ORDER BY min(id))"
    " HAVING count(*) > 0",

    "WITH " MEMBERS ","
    " facts AS (SELECT incident_id, key, value FROM grouped_dumps,"
    "           json_each(json_object('the runtime', runtime, 'the system', os,"
    "                                 'the processor', architecture))"
    "           WHERE signature = ?1 AND value NOT NULL)"
    " SELECT format('%s is %s', key, short_name(value)) FROM facts"
    " GROUP BY key, value" IN_ALL_MEMBERS,
};

void groups_release(struct groups *groups)
{
    arena_release(&groups->arena);
}

static const char *keep(struct groups *groups, const struct query *row, int column)
{
    return query_is_null(row, column) ? NULL : arena_copy(&groups->arena, query_slice(row, column));
}

static void add_texts(struct groups *groups, string_list *list, struct db *db, const char *sql,
                      struct value key)
{
    CLEANUP(query_close) struct query rows = query_open(db, sql, VALUES(key));
    while (query_next(&rows))
        VECTOR_ADD(&groups->arena, *list, keep(groups, &rows, 0));
}

static void read_quiet_incidents(struct groups *groups, struct quiet_incidents *quiet,
                                 struct db *db, bool is_inconclusive)
{
    quiet->count = db_run(db,
                          "SELECT count(DISTINCT incident_id) FROM grouped_dumps"
                          " WHERE signature IS NULL AND is_inconclusive = ?",
                          VALUES(as_int(is_inconclusive)));
    add_texts(groups, &quiet->paths, db,
              "SELECT DISTINCT path FROM grouped_dumps"
              " WHERE signature IS NULL AND is_inconclusive = ? ORDER BY path",
              as_int(is_inconclusive));
}

/* The example is the latest of the gravest. */
static void read_example(struct groups *groups, struct group *group, struct db *db)
{
    CLEANUP(query_close)
    struct query example = query_open(
        db,
        "SELECT rule, severity, known_as, message, path, id NOT IN causeless_findings"
        " FROM grouped_dumps AS member JOIN findings ON id = finding_id WHERE member.signature = ?"
        " ORDER BY instr('error warning note', severity), taken_at DESC, incident_id,"
        "          member.dump_id <> findings.dump_id LIMIT 1",
        VALUES(as_text(group->signature)));
    if (!query_next(&example))
        return;
    group->rule = keep(groups, &example, 0);
    group->severity = keep(groups, &example, 1);
    group->known_as = keep(groups, &example, 2);
    group->example = keep(groups, &example, 3);
    group->example_path = keep(groups, &example, 4);
    group->has_cause = query_int(&example, 5);
}

void groups_read(struct groups *groups, struct db *db)
{
    *groups = (struct groups){0};
    db_execute(db, preparation);
    read_quiet_incidents(groups, &groups->healthy, db, false);
    read_quiet_incidents(groups, &groups->inconclusive, db, true);
    CLEANUP(query_close)
    struct query rows =
        query_open(db,
                   "SELECT signature, count(DISTINCT incident_id), datetime(min(taken_at)),"
                   "       datetime(max(taken_at))"
                   " FROM grouped_dumps WHERE signature NOT NULL"
                   " GROUP BY signature ORDER BY 2 DESC, 4 DESC, 1",
                   NO_VALUES);
    while (query_next(&rows)) {
        struct group group = {keep(groups, &rows, 0), .count = query_int(&rows, 1),
                              .first_date = keep(groups, &rows, 2),
                              .last_date = keep(groups, &rows, 3)};
        groups->incident_count += group.count;
        add_texts(groups, &group.paths, db,
                  "SELECT DISTINCT path FROM grouped_dumps WHERE signature = ? ORDER BY path",
                  as_text(group.signature));
        read_example(groups, &group, db);
        for (size_t i = 0; i < COUNT_OF(shared_queries); i++)
            add_texts(groups, &group.shared, db, shared_queries[i], as_text(group.signature));
        VECTOR_ADD(&groups->arena, groups->list, group);
    }
}
