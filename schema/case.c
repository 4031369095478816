#include "schema/case.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/seal.h"
#include "schema/functions.h"
#include "schema/migration.h"

extern const struct embedded_file schema_files[];
extern const struct embedded_file unsaved_files[];

enum {
    WRITE_VERSION_OFFSET = 18,
    READ_VERSION_OFFSET = 19,
    APPLICATION_ID_OFFSET = 68,

    VERSION_WITH_JOURNAL = 1,
    VERSION_WITH_LOG = 2,
};

bool case_has_header(struct slice head)
{
    return slice_starts_with(head, "SQLite format 3") &&
           slice_starts_with(slice_from(head, APPLICATION_ID_OFFSET), "TRIA");
}

bool case_has_log(struct slice head)
{
    return case_has_header(head) && head.data[WRITE_VERSION_OFFSET] == VERSION_WITH_LOG;
}

static struct slice read_head(const char *path, char head[CASE_HEADER_SIZE])
{
    CLEANUP(descriptor_close) int descriptor = file_open_regular(path);
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, head, CASE_HEADER_SIZE);
    return (struct slice){head, size > 0 ? (size_t)size : 0};
}

bool case_is_at(const char *path)
{
    char head[CASE_HEADER_SIZE];
    return case_has_header(read_head(path, head));
}

const char *case_unsaved_table(const char *name)
{
    const struct embedded_file *file = unsaved_files;
    while (!slice_starts_with(slice_base_name(slice_of(file->path)), name))
        file++;
    return file->text;
}

static void add_unsaved_tables(struct db *db)
{
    db_execute(db, case_unsaved_table("unread_inputs"));
    db_execute(db, case_unsaved_table("dump_origins"));
}

void case_note_origin(struct db *db, int64_t last_earlier_id, const char *path)
{
    db_run(db, "INSERT INTO dump_origins SELECT id, ? FROM dumps WHERE id > ?",
           VALUES(as_text(path), as_int(last_earlier_id)));
}

static struct error *open_in_memory(struct db *db)
{
    TRY(db_open(db, NULL, SQLITE_OPEN_READWRITE));
    db_execute(db, "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF");
    return db_take_error(db);
}

static void add_functions(struct db *db)
{
    functions_register(db);
    stack_functions_register(db);
}

struct error *case_create(struct db *db)
{
    TRY(open_in_memory(db));
    add_functions(db);
    db_execute(db, arena_format(&db->arena,
                                "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
                                CASE_APPLICATION_ID, migration_latest_format()));
    db_execute_files(db, schema_files);
    add_unsaved_tables(db);
    return db_take_error(db);
}

/* Not the text of its definition, whose comments may differ between releases. */
static struct query describe_table(struct db *db, const char *table)
{
    return query_open(
        db,
        "SELECT (SELECT group_concat(format('%s %s %d %d %d', name, type, \"notnull\","
        "                                   pk, hidden)) FROM pragma_table_xinfo(?1))"
        " || (SELECT count(*) FROM pragma_foreign_key_list(?1))"
        " FROM sqlite_schema WHERE name = ?1 AND type = 'table' AND rootpage > 0",
        VALUES(as_text(table)));
}

/* A view or a computed column in the place of one of ours could run for ever. */
static struct error *check_tables(struct db *db, struct db *model)
{
    CLEANUP(query_close)
    struct query tables =
        query_open(model, "SELECT name FROM sqlite_schema WHERE type = 'table'", NO_VALUES);

    while (query_next(&tables)) {
        const char *table = query_text(&tables, 0);
        CLEANUP(query_close) struct query wanted = describe_table(model, table);
        CLEANUP(query_close) struct query found = describe_table(db, table);
        if (!query_next(&wanted) || !query_next(&found) ||
            !slice_equals(query_slice(&found, 0), query_text(&wanted, 0))) {
            TRY(db_take_error(db));
            return error_new("the table '%s' is missing or has been altered", table);
        }
    }
    return db_take_error(model);
}

/* A row that was quietly left out could make a hung process look healthy. */
static struct error *check_rows(struct db *db)
{
    CLEANUP(query_close) struct query pages = query_open(db, "PRAGMA quick_check(1)", NO_VALUES);
    if (query_next(&pages) && !slice_equals(query_slice(&pages, 0), "ok"))
        return error_new("%s", query_text(&pages, 0));

    CLEANUP(query_close)
    struct query orphans = query_open(db, "PRAGMA foreign_key_check", NO_VALUES);
    if (query_next(&orphans)) {
        return error_new("a row of '%s' refers to a missing row of '%s'", query_text(&orphans, 0),
                         query_text(&orphans, 2));
    }
    return db_take_error(db);
}

/* Brings the copy of a saved case up to date, and checks it. No view of its own runs meanwhile. */
static struct error *admit(struct db *db, struct db *model)
{
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    db_execute(db, "BEGIN");
    TRY(migration_run(db, model));
    TRY(error_within(check_tables(db, model), "the case is damaged"));
    return error_within(check_rows(db), "the case is damaged");
}

static struct error *admit_source(struct db *db)
{
    CLEANUP(db_close) struct db model;
    TRY(case_create(&model));
    return admit(db, &model);
}

static struct error *open_bytes(struct db *db, char *bytes, size_t size)
{
    TRY(open_in_memory(db));
    /* SQLite has no WAL mode in memory. */
    if (case_has_log((struct slice){bytes, size}))
        bytes[WRITE_VERSION_OFFSET] = bytes[READ_VERSION_OFFSET] = VERSION_WITH_JOURNAL;
    db_check(db, sqlite3_deserialize(db->handle, "main", (unsigned char *)bytes, (int64_t)size,
                                     (int64_t)size, SQLITE_DESERIALIZE_READONLY));
    return db_take_error(db);
}

static struct error *copy_pages(struct db *db, struct db *saved)
{
    /* One transaction, so that the format that is checked is that of the pages. */
    db_execute(saved, "BEGIN");
    int64_t format = db_run(saved, "PRAGMA user_version", NO_VALUES);
    TRY(error_within(db_take_error(saved), "cannot read the case"));
    TRY(migration_check_format(format));

    sqlite3_backup *copy = sqlite3_backup_init(db->handle, "main", saved->handle, "main");
    if (copy)
        sqlite3_backup_step(copy, -1);
    db_check(db, copy ? sqlite3_backup_finish(copy) : SQLITE_ERROR);
    return error_within(db_take_error(db), "cannot read the case");
}

/* To read such a file, SQLite would make two more beside it, and leave them there. */
static bool lacks_its_log(const char *path)
{
    char head[CASE_HEADER_SIZE];
    if (!case_has_log(read_head(path, head)))
        return false;
    CLEANUP(string_free) char *real_path = file_real_path(path);
    CLEANUP(buffer_release) struct buffer log = {0};
    buffer_add_format(&log, "%s-wal", real_path ? real_path : path);
    return access(log.data, F_OK) != 0;
}

static struct error *copy_file(struct db *db, const char *path)
{
    CLEANUP(buffer_release) struct buffer bytes = {0};
    CLEANUP(db_close) struct db saved = {0};
    if (lacks_its_log(path)) {
        TRY(file_read(path, SIZE_MAX, &bytes));
        TRY(open_bytes(&saved, bytes.data, bytes.size));
    } else {
        TRY(db_open(&saved, path, SQLITE_OPEN_READONLY));
    }
    return copy_pages(db, &saved);
}

/* All further work is on the copy, so the file is never changed, and may change in its turn. */
static struct error *open_copy(struct db *db, const char *path)
{
    TRY(open_in_memory(db));
    CLEANUP(descriptor_close) int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct seal seal = seal_take(descriptor);
    struct error *error = copy_file(db, path);
    return error_prefer(seal_check(&seal, descriptor), error);
}

struct error *case_open_source(struct db *db, const char *path)
{
    TRY(open_copy(db, path));
    return admit_source(db);
}

struct error *case_open_source_bytes(struct db *db, char *bytes, size_t size)
{
    TRY(open_bytes(db, bytes, size));
    int64_t format = db_run(db, "PRAGMA user_version", NO_VALUES);
    TRY(error_within(db_take_error(db), "cannot read the case"));
    if (format == migration_latest_format())
        return admit_source(db);

    /* The steps need room to write in. */
    db_close(db);
    CLEANUP(db_close) struct db saved;
    TRY(open_bytes(&saved, bytes, size));
    TRY(open_in_memory(db));
    TRY(copy_pages(db, &saved));
    return admit_source(db);
}

/* Our views and indexes hold no facts, so they are made afresh instead of being checked. */
static struct error *renew_views_and_indexes(struct db *db, struct db *model)
{
    CLEANUP(query_close)
    struct query scripts =
        query_open(model,
                   "SELECT format('DROP %s IF EXISTS %s; %s', type, name, sql) FROM sqlite_schema"
                   " WHERE type <> 'table' AND sql NOT NULL",
                   NO_VALUES);
    while (query_next(&scripts))
        db_execute(db, query_text(&scripts, 0));
    TRY(db_take_error(model));
    return error_within(db_take_error(db), "the case is damaged");
}

struct error *case_load(struct db *db, const char *path)
{
    TRY(open_copy(db, path));
    CLEANUP(db_close) struct db model;
    TRY(case_create(&model));
    TRY(admit(db, &model));

    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
    add_functions(db);
    add_unsaved_tables(db);
    case_note_origin(db, INT64_MIN, path);
    return renew_views_and_indexes(db, &model);
}
