#include "cli/new_rule.h"

#include <sys/stat.h>

#include "analyzers/rule.h"
#include "base/embedded.h"
#include "base/publish.h"

extern const struct embedded_file template_files[];

struct error *new_rule_name(struct arena *arena, const char *name, struct new_rule *rule)
{
    struct slice stem = slice_of(name);
    slice_drop_suffix(&stem, ".sql");
    rule->path = arena_format(arena, "%.*s.sql", SLICE_ARGS(stem));
    rule->id = basename(arena_copy(arena, stem));
    return rule_check_id(slice_of(rule->id));
}

void new_rule_add_template(struct buffer *out, const char *id)
{
    struct slice rest = slice_of(template_files[0].text);
    for (struct slice before; slice_split(rest, "NAME", &before, &rest);) {
        buffer_add_slice(out, before);
        buffer_add(out, id);
    }
    buffer_add_slice(out, rest);
}

struct error *new_rule_save(const char *path, struct slice text)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return error_new("%s exists, and is left untouched", path);
    return publish_new_file(path, text);
}
