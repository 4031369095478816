#include "schema/case.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "schema/functions.h"

extern const struct embedded_file schema_files[];

enum {
    APPLICATION_ID_OFFSET = 68
};

bool case_has_header(struct slice head)
{
    return slice_starts_with(head, "SQLite format 3") &&
           slice_starts_with(slice_from(head, APPLICATION_ID_OFFSET), "TRIA");
}

static struct error *check_version(struct db *db)
{
    int64_t version = db_run(db, "PRAGMA user_version", NO_VALUES);
    TRY(error_within(db_take_error(db), "cannot read the case"));
    if (version > CASE_FORMAT_VERSION) {
        return error_new("the case has format %" PRId64 ", and this triage reads up to %d: "
                         "use a newer triage",
                         version, CASE_FORMAT_VERSION);
    }
    if (version < 1)
        return error_new("the case is damaged: it has no format version");
    return NULL;
}

static struct error *create_in_memory(struct db *db)
{
    TRY(db_open(db, NULL, SQLITE_OPEN_READWRITE));
    db_execute(db, "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF; BEGIN");
    db_execute(db, arena_format(&db->arena, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                CASE_APPLICATION_ID, CASE_FORMAT_VERSION));
    db_execute_files(db, schema_files);
    return db_take_error(db);
}

/* Looks before SQLite does, because even opening another program's database can change it. */
static struct error *check_is_case(const char *path)
{
    CLEANUP(descriptor_close) int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_from_errno("cannot add to it");

    char head[CASE_HEADER_SIZE];
    ssize_t size = pread(descriptor, head, sizeof(head), 0);
    if (size < 0 || !case_has_header((struct slice){head, (size_t)size}))
        return error_new("exists and is not a triage case, so it is left untouched");
    return NULL;
}

static struct error *open_existing(struct db *db, const char *path)
{
    TRY(check_is_case(path));
    TRY(db_open(db, path, SQLITE_OPEN_READWRITE));
    TRY(check_version(db));
    /* With no spilling, nothing reaches the file before the commit. */
    db_execute(db, "PRAGMA temp_store = MEMORY; PRAGMA cache_spill = OFF; BEGIN IMMEDIATE");
    return db_take_error(db);
}

struct error *case_open(struct db *db, const char *path)
{
    if (path && (access(path, F_OK) == 0 || errno != ENOENT))
        TRY(error_within(open_existing(db, path), "%s", path));
    else
        TRY(create_in_memory(db));

    functions_register(db);
    return db_take_error(db);
}

struct error *case_save(struct db *db, const char *path)
{
    db_execute(db, "COMMIT");
    TRY(error_within(db_take_error(db), "cannot save %s", path));

    bool is_in_memory = sqlite3_db_filename(db->handle, "main")[0] == '\0';
    if (!is_in_memory)
        return NULL;

    sqlite3_int64 size;
    unsigned char *image = sqlite3_serialize(db->handle, "main", &size, 0);
    if (!image)
        memory_exhausted();
    struct error *error = file_create(path, (struct slice){(const char *)image, (size_t)size});
    sqlite3_free(image);
    return error;
}

static struct error *prepare_source(struct db *db)
{
    /* Only tables are copied, and a view in a table's place could run for ever. */
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    /* One transaction, so that the copy is consistent while another process adds. */
    db_execute(db, "BEGIN");
    return check_version(db);
}

struct error *case_open_source(struct db *db, const char *path)
{
    TRY(db_open(db, path, SQLITE_OPEN_READONLY));
    return prepare_source(db);
}

struct error *case_open_source_bytes(struct db *db, char *bytes, size_t size)
{
    TRY(db_open(db, NULL, SQLITE_OPEN_READWRITE));
    db_check(db, sqlite3_deserialize(db->handle, "main", (unsigned char *)bytes, (int64_t)size,
                                     (int64_t)size, SQLITE_DESERIALIZE_READONLY));
    return prepare_source(db);
}
