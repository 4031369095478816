/*
 * A directory beside a target, in which a result of many files is put together. The result is moved
 * out when it is complete, and whatever is left is removed.
 */
#pragma once

#include "base/error.h"

struct staging {
    char *path; /* TARGET.partial-XXXXXX */
};

MUST_CHECK struct error *staging_open(struct staging *staging, const char *target);
void staging_remove(struct staging *staging);
