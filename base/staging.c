#include "base/staging.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"

enum {
    MAX_OPEN_DIRECTORIES = 4
};

struct error *staging_open(struct staging *staging, const char *target)
{
    CLEANUP(buffer_release) struct buffer path = {0};
    buffer_add_format(&path, "%s.partial-XXXXXX", target);
    if (!mkdtemp(path.data))
        return error_from_errno("cannot write %s", target);
    staging->path = buffer_detach(&path);
    return NULL;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void staging_remove(struct staging *staging)
{
    if (staging->path)
        nftw(staging->path, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    string_free(&staging->path);
    staging->path = NULL;
}
