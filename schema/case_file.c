#include "schema/case_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/publish.h"
#include "schema/case.h"

/* Whoever had the lock before us may have replaced the file, and then we lock the new one. */
static struct error *lock_file(struct case_file *file)
{
    for (;;) {
        file->lock = open(file->path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
        file->exists = file->lock >= 0;
        if (!file->exists)
            return errno == ENOENT ? NULL : error_from_errno("cannot add to it");

        /* Some file systems have no locks; there the last save wins. */
        descriptor_lock(file->lock);
        struct stat locked, named;
        if (fstat(file->lock, &locked) != 0 || stat(file->path, &named) != 0)
            return error_from_errno("cannot add to it");
        if (file_is_same(&locked, &named))
            return NULL;
        case_file_close(file);
    }
}

/* Looks before SQLite does, because even opening another program's database can change it. */
static struct error *check_header(int descriptor)
{
    char head[CASE_HEADER_SIZE];
    ssize_t size = pread(descriptor, head, sizeof(head), 0);
    if (size < 0 || !case_has_header((struct slice){head, (size_t)size}))
        return error_new("exists and is not a triage case, so it is left untouched");

    /* A log that was left beside the new file would corrupt it. */
    if (case_has_log((struct slice){head, (size_t)size}))
        return error_new("is in WAL mode: run 'PRAGMA journal_mode = DELETE' on it first");
    return NULL;
}

static struct error *open_locked(struct case_file *file, struct db *db)
{
    TRY(lock_file(file));
    if (!file->exists)
        return NULL;
    TRY(check_header(file->lock));
    return case_load(db, file->path);
}

struct error *case_file_open(struct case_file *file, const char *path, struct db *db)
{
    *file = (struct case_file){.path = path};
    return error_within(open_locked(file, db), "%s", path);
}

struct error *case_file_save(const struct case_file *file, struct db *db)
{
    if (!sqlite3_get_autocommit(db->handle))
        db_execute(db, "COMMIT");
    TRY(error_within(db_take_error(db), "cannot save %s", file->path));

    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(db->handle, "main", &size, 0);
    if (!bytes)
        memory_exhausted();
    struct slice image = {(const char *)bytes, (size_t)size};
    struct error *error =
        file->exists ? publish_file(file->path, image) : publish_new_file(file->path, image);
    sqlite3_free(bytes);
    return error;
}

bool case_file_is_forestalled(const struct case_file *file)
{
    return !file->exists && case_is_at(file->path);
}

void case_file_close(struct case_file *file)
{
    if (file->exists)
        close(file->lock);
    file->exists = false;
}
