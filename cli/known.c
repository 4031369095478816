#include "cli/known.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "cli/terminal.h"

enum {
    MAX_FILE_SIZE = 16 << 20,
    HASH_DIGITS = 12,
};

void known_release(struct known_problems *known)
{
    arena_release(&known->arena);
    *known = (struct known_problems){0};
}

static bool is_signature(struct slice word)
{
    struct slice rule, digits;
    uint64_t hash;
    return slice_split(word, ":", &rule, &digits) && rule.size > 0 && digits.size == HASH_DIGITS &&
           slice_take_hex(&digits, &hash) && digits.size == 0;
}

static struct error *read_line(struct known_problems *known, struct slice line)
{
    static const size_t max_quote_size = 60;

    if (line.size == 0 || slice_starts_with(line, "#"))
        return NULL;
    struct slice signature = slice_take_word(&line);
    if (!is_signature(signature)) {
        signature = utf8_first(signature, max_quote_size);
        return error_new("expected a signature such as deadlock:0123456789ab, found '%.*s'",
                         SLICE_ARGS(signature));
    }
    if (line.size == 0)
        return error_new("expected the bug's link or name after the signature");
    map_put(&known->links, &known->arena, hash_slice(0, signature),
            arena_copy(&known->arena, line));
    return NULL;
}

struct error *known_load(struct known_problems *known, const char *path)
{
    CLEANUP(buffer_release) struct buffer contents = {0};
    TRY(error_within(file_read(path, MAX_FILE_SIZE, &contents), "--known"));
    struct slice text = buffer_slice(&contents);
    slice_take_prefix(&text, UTF8_BYTE_ORDER_MARK);
    if (text.size > 0 && memchr(text.data, '\0', text.size))
        return error_new("%s: is not text in UTF-8", path);

    for (int number = 1; text.size > 0; number++) {
        struct slice line = slice_trim(slice_take_line(&text));
        TRY(error_within(read_line(known, line), "%s:%d", path, number));
    }
    return NULL;
}

static void mark_with_effects(struct db *db, int64_t id, const char *link)
{
    db_run(db,
           "WITH RECURSIVE story (id) AS"
           " (SELECT ?1 UNION SELECT findings.id FROM story JOIN findings ON caused_by = story.id)"
           " UPDATE findings SET known_as = ?2 WHERE id IN story",
           VALUES(as_int(id), as_text(link)));
}

/* A cause comes before its effects, so an effect that is listed too keeps its own link. */
void known_mark(const struct known_problems *known, struct db *db)
{
    if (known->links.count == 0)
        return;
    CLEANUP(query_close)
    struct query findings = query_open(
        db, "SELECT id, signature, id IN causeless_findings FROM findings ORDER BY id", NO_VALUES);
    while (query_next(&findings)) {
        const char *link = map_get(&known->links, hash_slice(0, query_slice(&findings, 1)));
        if (link && query_int(&findings, 2))
            terminal_say("--known: %s names no cause, so it cannot be known",
                         query_text(&findings, 1));
        else if (link)
            mark_with_effects(db, query_int(&findings, 0), link);
    }
}
