/* Names of the form ARCHIVE!MEMBER, where the archive may be a member in its turn. */
#pragma once

#include "base/arena.h"

/* What follows the last directory or archive. */
struct slice member_name_base(struct slice name);

/* The regular file that has this name, or else holds that member. NULL if there is none. */
const char *member_name_file(struct arena *arena, const char *name);

/* The same name from the root directory. NULL if it is not that of a file or a file's member. */
const char *member_name_absolute(struct arena *arena, const char *name);
