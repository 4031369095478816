#include "parsers/archive/member_name.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "parsers/file_tree.h"

struct slice member_name_base(struct slice name)
{
    slice_split_last(name, "/", NULL, &name);
    slice_split_last(name, "!", NULL, &name);
    return name;
}

const char *member_name_file(struct arena *arena, const char *name)
{
    if (strcmp(name, "-") == 0 || slice_starts_with(slice_of(name), "-!"))
        return NULL;

    char *path = arena_copy(arena, slice_first(slice_of(name), PATH_MAX));
    while (file_tree_kind(NULL, path) != FILE_REGULAR) {
        char *mark = strrchr(path, '!');
        if (!mark)
            return NULL;
        *mark = '\0';
    }
    return path;
}

const char *member_name_absolute(struct arena *arena, const char *name)
{
    const char *file = member_name_file(arena, name);
    CLEANUP(string_free) char *resolved = file ? file_real_path(file) : NULL;
    return resolved ? arena_format(arena, "%s%s", resolved, name + strlen(file)) : NULL;
}
