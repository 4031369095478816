#include "analyzers/name_lists.h"

#include "base/embedded.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/utf8.h"
#include "schema/batch.h"

extern const struct embedded_file name_files[];

struct entry {
    const char *list;
    struct slice name; /* without its star */
    const struct entry *next;
};

struct matcher {
    struct arena arena;
    struct map exact; /* lists of entries, by the hash of their name */
    const struct entry *starts;
    const struct entry *ends;
};

static struct error *read_line(name_lists *lists, struct arena *arena, const char **list,
                               struct slice line)
{
    if (!utf8_is_clean(line))
        return error_new("the line is not UTF-8 text");
    if (slice_take_prefix(&line, "[")) {
        if (!slice_drop_suffix(&line, "]") || slice_trim(line).size == 0)
            return error_new("expected the name of a list between [ and ]");
        *list = arena_copy(arena, slice_trim(line));
        return NULL;
    }
    if (!*list)
        return error_new("expected a line such as [idle: waiting for work] before the first name");
    if (line.data[0] == '*' && line.data[line.size - 1] == '*')
        return error_new("a name may have a * at its start or at its end, but not at both");
    VECTOR_ADD(arena, *lists, ((struct listed_name){*list, arena_copy(arena, line)}));
    return NULL;
}

struct error *name_lists_parse(name_lists *lists, struct arena *arena, const char *path,
                               struct slice text)
{
    slice_take_prefix(&text, UTF8_BYTE_ORDER_MARK);
    text.data = arena_copy(arena, text); /* error_at() needs a NUL at the end */
    struct written_text whole = {path, text.data, 1};
    size_t count_before = lists->count;
    const char *list = NULL;
    while (text.size > 0) {
        struct slice line = slice_trim(slice_take_line(&text));
        if (line.size == 0 || line.data[0] == '#')
            continue;
        struct error *error = read_line(lists, arena, &list, line);
        if (error) {
            lists->count = count_before;
            return error_at(error, whole, line.data);
        }
    }
    return NULL;
}

static void matcher_release(struct matcher *matcher)
{
    arena_release(&matcher->arena);
}

static void add_entry(struct matcher *matcher, const struct listed_name *listed)
{
    struct entry *entry = ARENA_NEW(&matcher->arena, struct entry);
    *entry = (struct entry){listed->list, slice_of(listed->name)};
    if (slice_drop_suffix(&entry->name, "*")) {
        entry->next = matcher->starts;
        matcher->starts = entry;
    } else if (slice_take_prefix(&entry->name, "*")) {
        entry->next = matcher->ends;
        matcher->ends = entry;
    } else {
        uint64_t key = hash_slice(0, entry->name);
        entry->next = map_get(&matcher->exact, key);
        map_put(&matcher->exact, &matcher->arena, key, entry);
    }
}

/* Without C++ parameters, a symbol's version, a clone's suffix, or glibc's mark of an alias. */
static struct slice bare_name(struct slice function)
{
    static const char *const tails[] = {"@", ".part.", ".isra.", ".constprop.", ".cold"};

    if (!slice_starts_with(function, "("))
        slice_split(function, "(", &function, NULL);
    for (size_t i = 0; i < COUNT_OF(tails); i++)
        slice_split(function, tails[i], &function, NULL);
    slice_take_prefix(&function, "__GI_");
    return function;
}

static bool has_at(struct slice function, size_t offset, struct slice part)
{
    return part.size <= function.size && function.data[offset] == part.data[0] &&
           memcmp(function.data + offset, part.data, part.size) == 0;
}

static void match(const struct matcher *matcher, struct batch *rows, int64_t id, struct slice name)
{
    const struct entry *entry;
    for (entry = map_get(&matcher->exact, hash_slice(0, name)); entry; entry = entry->next)
        batch_add(rows, VALUES(as_text(entry->list), as_int(id)));
    for (entry = matcher->starts; entry; entry = entry->next) {
        if (has_at(name, 0, entry->name))
            batch_add(rows, VALUES(as_text(entry->list), as_int(id)));
    }
    for (entry = matcher->ends; entry; entry = entry->next) {
        if (has_at(name, name.size - entry->name.size, entry->name))
            batch_add(rows, VALUES(as_text(entry->list), as_int(id)));
    }
}

struct error *name_lists_store(struct db *db, const name_lists *more)
{
    CLEANUP(matcher_release) struct matcher matcher = {0};
    name_lists lists = {0};
    for (const struct embedded_file *file = name_files; file->path; file++)
        TRY(name_lists_parse(&lists, &matcher.arena, file->path, slice_of(file->text)));
    for (size_t i = 0; more && i < more->count; i++)
        VECTOR_ADD(&matcher.arena, lists, more->items[i]);

    CLEANUP(batch_flush) struct batch names = {db, "INSERT INTO names"};
    VECTOR_FOR_EACH (listed, lists) {
        batch_add(&names, VALUES(as_text(listed->list), as_text(listed->name)));
        add_entry(&matcher, listed);
    }

    CLEANUP(batch_flush) struct batch matches = {db, "INSERT OR IGNORE INTO named_locations"};
    CLEANUP(query_close)
    struct query locations =
        query_open(db, "SELECT id, function FROM locations WHERE function NOT NULL", NO_VALUES);
    while (query_next(&locations))
        match(&matcher, &matches, query_int(&locations, 0), bare_name(query_slice(&locations, 1)));
    return NULL;
}
