#include "cli/home.h"

#include <stdlib.h>

/* A relative path would lead into the current directory, which may hold a stranger's files. */
static const char *absolute_from(const char *variable)
{
    const char *path = getenv(variable);
    return path && path[0] == '/' ? path : NULL;
}

static const char *find(struct arena *arena, const char *variable, const char *usual,
                        const char *name)
{
    const char *base = absolute_from(variable);
    if (base)
        return arena_format(arena, "%s/triage/%s", base, name);
    const char *home = absolute_from("HOME");
    return home ? arena_format(arena, "%s/%s/triage/%s", home, usual, name) : NULL;
}

const char *home_rules_directory(struct arena *arena)
{
    return find(arena, "XDG_CONFIG_HOME", ".config", "rules");
}

const char *home_history_file(struct arena *arena)
{
    return find(arena, "XDG_STATE_HOME", ".local/state", "history");
}

const char *home_expand(struct arena *arena, const char *path)
{
    const char *home = absolute_from("HOME");
    return home && slice_starts_with(slice_of(path), "~/")
               ? arena_format(arena, "%s%s", home, path + 1)
               : path;
}
