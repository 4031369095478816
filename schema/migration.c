#include "schema/migration.h"

#include <inttypes.h>

/*
 * The first script takes a case from format 1 to 2, the second from 2 to 3, and so on. To add one
 * is to raise the format. One that has been released is never changed.
 */
static const char *const own_steps[] = {
    NULL,
};

static const char *const *steps = own_steps;

/* A view or a trigger, set aside. */
struct dependent {
    const char *removal;
    const char *definition;
    const char *subject; /* the table or view that a trigger is on; NULL for a view */
};

typedef VECTOR(struct dependent) dependent_list;

void migration_use_steps(const char *const *other_steps)
{
    steps = other_steps ? other_steps : own_steps;
}

int migration_latest_format(void)
{
    int count = 0;
    while (steps[count])
        count++;
    return 1 + count;
}

struct error *migration_check_format(int64_t format)
{
    if (format > migration_latest_format()) {
        return error_new("the case has format %" PRId64 ", and this triage reads up to %d: "
                         "use a newer triage",
                         format, migration_latest_format());
    }
    return format < 1 ? error_new("the case is damaged: it has no format version") : NULL;
}

static dependent_list list_dependents(struct db *db, struct arena *arena)
{
    dependent_list dependents = {0};
    CLEANUP(query_close)
    struct query rows = query_prepare(
        db, "SELECT format('DROP %s IF EXISTS \"%w\"', type, name), sql,"
            "       iif(lower(type) = 'trigger', tbl_name, NULL)"
            " FROM sqlite_schema WHERE lower(type) IN ('view', 'trigger') ORDER BY 3");
    while (query_next(&rows)) {
        struct dependent dependent = {
            arena_copy(arena, query_slice(&rows, 0)),
            arena_copy(arena, query_slice(&rows, 1)),
            query_is_null(&rows, 2) ? NULL : arena_copy(arena, query_slice(&rows, 2)),
        };
        VECTOR_ADD(arena, dependents, dependent);
    }
    return dependents;
}

static void restore(struct db *db, const struct dependent *dependent)
{
    if (dependent->subject &&
        !db_run(db, "SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE",
                VALUES(as_text(dependent->subject))))
        return;
    /* Only its first statement, since it may be a stranger's and hide more. */
    CLEANUP(query_close) struct query definition = query_prepare(db, dependent->definition);
    query_next(&definition);
}

static void drop_indexes(struct db *db, struct db *model)
{
    CLEANUP(query_close)
    struct query removals =
        query_prepare(model, "SELECT 'DROP INDEX IF EXISTS ' || name"
                             " FROM sqlite_schema WHERE type = 'index' AND sql NOT NULL");
    while (query_next(&removals))
        db_execute(db, query_text(&removals, 0));
}

struct error *migration_run(struct db *db, struct db *model)
{
    int64_t format = db_run(db, "PRAGMA user_version", NO_VALUES);
    TRY(db_take_error(db));
    TRY(migration_check_format(format));
    if (format == migration_latest_format())
        return NULL;

    /* ALTER TABLE fails if any view, trigger or index uses what it removes, or is broken. */
    CLEANUP(arena_release) struct arena arena = {0};
    dependent_list dependents = list_dependents(db, &arena);
    VECTOR_FOR_EACH (dependent, dependents)
        db_execute(db, dependent->removal);
    drop_indexes(db, model);
    TRY(db_take_error(model));

    for (; format < migration_latest_format(); format++) {
        db_execute(db, steps[format - 1]);
        TRY(error_within(db_take_error(db),
                         "cannot bring the case from format %" PRId64 " to %" PRId64, format,
                         format + 1));
    }

    VECTOR_FOR_EACH (dependent, dependents)
        restore(db, dependent);
    db_execute(db, arena_format(&arena, "PRAGMA user_version = %" PRId64, format));
    return db_take_error(db);
}
