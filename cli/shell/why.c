/* .why: from a thread to its root cause, through the owners of locks and through findings. */
#include "cli/shell/shell.h"

/* The findings about thread ?1 in its dump. They name it as it was last seen. */
#define FINDINGS_OF_THREAD                                                                         \
    " FROM threads AS own CROSS JOIN finding_dumps AS seen ON seen.dump_id = own.dump_id"          \
    " CROSS JOIN findings ON findings.id = seen.finding_id"                                        \
    " CROSS JOIN threads AS named"                                                                 \
    "   ON named.dump_id = findings.dump_id AND named.identity = own.identity"                     \
    " CROSS JOIN finding_threads AS party"                                                         \
    "   ON party.finding_id = findings.id AND thread_id = named.id"                                \
    " WHERE own.id = ?1"

struct chain {
    struct shell *shell;
    struct map threads; /* that have been passed */
    struct map findings;
    int64_t cause; /* the last finding told */
};

static bool visit(struct chain *chain, struct map *seen, int64_t id)
{
    bool is_new = id && !map_get(seen, (uint64_t)id);
    map_put(seen, &chain->shell->arena, (uint64_t)id, chain);
    return is_new;
}

static bool tell_finding(struct chain *chain, int64_t id)
{
    if (!visit(chain, &chain->findings, id))
        return false;
    shell_add_lines(
        chain->shell, 2,
        "SELECT format('finding %d, %s: %s [%s, %s]', id, severity, message, rule, confidence)"
        " FROM findings WHERE id = ?",
        VALUES(as_int(id)));
    /* A note does not take the place of a graver finding. */
    if (!chain->cause ||
        db_run(chain->shell->db, "SELECT severity <> 'note' FROM findings WHERE id = ?",
               VALUES(as_int(id))))
        chain->cause = id;
    return true;
}

/* A thread that waits for another can still be at fault, as when it does so in exit(). */
static void tell_own_faults(struct chain *chain, int64_t thread_id)
{
    CLEANUP(query_close)
    struct query findings = query_open(chain->shell->db,
                                       "SELECT findings.id" FINDINGS_OF_THREAD
                                       " AND role = 'culprit' AND rule NOT GLOB 'deadlock*'",
                                       VALUES(as_int(thread_id)));
    while (query_next(&findings))
        tell_finding(chain, query_int(&findings, 0));
}

/* Each of these two returns the next thread, or 0. */
static int64_t follow_lock(struct chain *chain, int64_t thread_id)
{
    CLEANUP(query_close)
    struct query edge =
        query_open(chain->shell->db,
                   "SELECT blocker_id, CASE kind"
                   "  WHEN 'join' THEN format('waits for %s to end', thread_label(blocker_id))"
                   "  WHEN 'initialize'"
                   "    THEN format('waits for %s to initialise a class', thread_label(blocker_id))"
                   "  ELSE format('waits for %s, which %s holds', lock_label(lock_id),"
                   "              thread_label(blocker_id))"
                   " END || iif(is_timed, ', with a time limit', '')"
                   " FROM wait_graph WHERE thread_id = ?1"
                   "  AND (kind <> 'notify' OR ?1 IN (SELECT thread_id FROM wait_cycles))",
                   VALUES(as_int(thread_id)));
    if (!query_next(&edge))
        return 0;
    shell_add_prose(chain->shell, 2, "%s", query_text(&edge, 1));
    return query_int(&edge, 0);
}

static int64_t follow_findings(struct chain *chain, int64_t thread_id)
{
    struct db *db = chain->shell->db;
    int64_t id =
        db_run(db,
               "SELECT findings.id" FINDINGS_OF_THREAD
               " ORDER BY severity = 'note', role DESC, caused_by NOT NULL, severity, findings.id",
               VALUES(as_int(thread_id)));
    for (; tell_finding(chain, id);
         id = db_run(db, "SELECT caused_by FROM findings WHERE id = ?", VALUES(as_int(id)))) {
        int64_t culprit =
            db_run(db,
                   "SELECT thread_id FROM finding_threads JOIN threads ON id = thread_id"
                   " WHERE finding_id = ?1 AND role = 'culprit'"
                   " ORDER BY identity = (SELECT identity FROM threads WHERE id = ?2) DESC",
                   VALUES(as_int(id), as_int(thread_id)));
        bool is_another =
            db_run(db, "SELECT count(DISTINCT identity) = 2 FROM threads WHERE id IN (?, ?)",
                   VALUES(as_int(culprit), as_int(thread_id)));
        if (is_another && !map_get(&chain->threads, (uint64_t)culprit))
            return culprit;
    }
    return 0;
}

/* It claims no more than the finding does. */
static void add_verdict(struct chain *chain, const char *subject)
{
    shell_add_lines(
        chain->shell, 0,
        "SELECT CASE WHEN severity = 'note'"
        "              THEN 'Only a note, which a healthy process can have, points at: '"
        "            WHEN confidence = 'possible' THEN 'Possible root cause: '"
        "            WHEN severity = 'warning' THEN 'Likely root cause: ' ELSE 'Root cause: ' END"
        " || coalesce(?2, (SELECT name_list(thread_label(thread_id)) FROM finding_threads"
        "                  WHERE finding_id = ?1 AND role = 'culprit'),"
        "             format('what finding %d says', id))"
        " FROM findings WHERE id = ?1",
        VALUES(as_int(chain->cause), as_text(subject)));
}

static void conclude_cycle(struct chain *chain, int64_t thread_id)
{
    struct shell *shell = chain->shell;
    CLEANUP(query_close)
    struct query members =
        query_open(shell->db,
                   "SELECT name_list(thread_label(thread_id)) FROM wait_cycles"
                   " WHERE cycle_id = (SELECT cycle_id FROM wait_cycles WHERE thread_id = ?)",
                   VALUES(as_int(thread_id)));
    const char *names = query_next(&members) && !query_is_null(&members, 0)
                            ? query_text(&members, 0)
                            : "these threads";
    int64_t id =
        db_run(shell->db, "SELECT findings.id" FINDINGS_OF_THREAD " AND rule GLOB 'deadlock*'",
               VALUES(as_int(thread_id)));
    if (!id) {
        shell_add_prose(shell, 0,
                        "The chain ends in a cycle of %s, which no rule calls a deadlock.", names);
        return;
    }
    tell_finding(chain, id);
    chain->cause = id;
    add_verdict(chain, arena_format(&shell->arena, "a deadlock of %s", names));
}

static void conclude(struct chain *chain, int64_t thread_id, bool has_moved)
{
    struct shell *shell = chain->shell;
    if (chain->cause) {
        add_verdict(chain, NULL);
        return;
    }
    shell_add_lines(
        shell, 2,
        "SELECT format('waits on %s, %s', lock_label(lock_id), CASE owner_state"
        "  WHEN 'unowned' THEN 'which nobody holds' WHEN 'exited' THEN 'whose owner has exited'"
        "  WHEN 'owned' THEN 'to be notified' ELSE 'which has no known owner' END)"
        " FROM lock_waits WHERE thread_id = ?",
        VALUES(as_int(thread_id)));
    shell_add_lines(
        shell, 0,
        "SELECT iif(?2, format('The chain ends at %s, and no rule finds fault with it.',"
        "                      thread_label(?1)),"
        "           'It waits for no known thread, and no rule finds fault with it.')",
        VALUES(as_int(thread_id), as_int(has_moved)));
}

static void explain(struct shell *shell, int64_t first)
{
    struct chain chain = {shell};
    int64_t thread_id = first;
    for (int64_t next; visit(&chain, &chain.threads, thread_id); thread_id = next) {
        buffer_add(&shell->out, thread_id == first ? "" : "-> ");
        thread_add_headline(shell, thread_id);
        next = follow_lock(&chain, thread_id);
        if (next)
            tell_own_faults(&chain, thread_id);
        else
            next = follow_findings(&chain, thread_id);
        if (!next) {
            conclude(&chain, thread_id, thread_id != first);
            return;
        }
    }
    conclude_cycle(&chain, thread_id);
}

struct error *run_why(struct shell *shell, const struct arguments *arguments)
{
    id_list threads;
    TRY(threads_named(shell, arguments->text, &threads));
    VECTOR_FOR_EACH (id, threads) {
        buffer_add(&shell->out, id == threads.items ? "" : "\n");
        explain(shell, *id);
    }
    return NULL;
}
