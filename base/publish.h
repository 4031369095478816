/* Writing a whole file, so that it is either all there or as it was before. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

/* Fails for a link that leads nowhere. Those below neither replace one nor write through it. */
MUST_CHECK struct error *publish_check_link(const char *path);

/* Makes a file with these contents, and fails if the name is taken. */
MUST_CHECK struct error *publish_new_file(const char *path, struct slice contents);

/* Makes or replaces a file. It follows a link, and simply writes to a device or pipe. */
MUST_CHECK struct error *publish_file(const char *path, struct slice contents);
