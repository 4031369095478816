/* The user's own files, where the XDG base directory specification puts them. */
#pragma once

#include "base/arena.h"

/* Each is NULL if the environment gives no absolute path. */
const char *home_rules_directory(struct arena *arena);
const char *home_history_file(struct arena *arena);

/* The path, with the home directory in the place of a leading "~/". */
const char *home_expand(struct arena *arena, const char *path);
