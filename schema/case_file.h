/* The file behind --db. It is never changed in place: a save puts a whole new file there. */
#pragma once

#include "schema/db.h"

/* Zeroed, it is closed. */
struct case_file {
    const char *path;
    bool exists; /* and so is locked, against others who would add to it */
    int lock;
};

/* Opens `db` with a copy of the case at `path`. If there is no such file, `db` is left alone. */
MUST_CHECK struct error *case_file_open(struct case_file *file, const char *path, struct db *db);

MUST_CHECK struct error *case_file_save(const struct case_file *file, struct db *db);

/*
 * After a failed save: whether another process has made the case since we found none. There was no
 * file to lock then. Open it again, and add to it.
 */
bool case_file_is_forestalled(const struct case_file *file);

void case_file_close(struct case_file *file);
