/* Lines that tie a thread to a lock. locks.c works out what they amount to. */
#include "parsers/hotspot/piece.h"
#include "parsers/java.h"

/* Where one phrase starts another, the longer comes first. */
static const struct {
    const char *words;
    enum relation relation;
} phrases[] = {
    {"locked ", RELATION_HOLDS},
    {"waiting to lock ", RELATION_ENTERS},
    {"blocked on ", RELATION_ENTERS},
    {"waiting to re-lock in wait() ", RELATION_REENTERS},
    {"waiting on the Class initialization monitor for ", RELATION_AWAITS_CLASS},
    {"waiting on ", RELATION_AWAITS},
    {"parking to wait for ", RELATION_PARKS},
};

/* Markdown and Jira turn the dash into another bullet, or into none. */
static struct slice without_bullet(struct slice text)
{
    if (slice_take_prefix(&text, "- ") || slice_take_prefix(&text, "* "))
        return slice_trim(text);
    return text;
}

static bool take_phrase(struct slice *text, enum relation *relation)
{
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (slice_take_prefix(text, phrases[i].words)) {
            *text = slice_trim(*text);
            *relation = phrases[i].relation;
            return true;
        }
    }
    return false;
}

/* `"name" Id=12` or `"name" t@12`. Some tools leave out the quotes. */
void mention_parse_owner(struct arena *arena, struct slice text, struct mention *mention)
{
    static const char *const labels[] = {" Id=", " id=", " t@"};

    for (size_t i = 0; i < COUNT_OF(labels) && !mention->owner_id.known; i++) {
        struct slice id;
        if (slice_split_last(text, labels[i], &text, &id))
            mention->owner_id.known = slice_take_decimal(&id, &mention->owner_id.value);
    }
    if (slice_take_prefix(&text, "\"") && !slice_split_last(text, "\"", &text, NULL))
        return;
    mention->owner_name = arena_copy(arena, text);
}

/* "(a java.lang.Class for Shop)". A wrapped line may lack the end. */
static void read_class(struct arena *arena, struct slice text, struct mention *mention)
{
    struct slice name;
    if (slice_take_prefix(&text, "(a ") && slice_split(text, ")", &name, NULL))
        mention->class_name = java_copy_name(arena, name);
}

/* "java.lang.Object@1b6d3586" */
static bool read_identity(struct arena *arena, struct slice word, struct mention *mention)
{
    struct slice name, digits;
    uint64_t hash;
    if (!slice_split_last(word, "@", &name, &digits) || !slice_take_hex(&digits, &hash) ||
        digits.size > 0)
        return false;
    mention->class_name = java_copy_name(arena, name);
    mention->address = known_integer((int64_t)hash);
    return true;
}

static bool read_bracketed(struct arena *arena, struct slice inside, struct mention *mention)
{
    uint64_t address;
    if (slice_contains(inside, "@"))
        return read_identity(arena, inside, mention);
    if (slice_equals(inside, "no object reference available"))
        return true;
    if (!slice_take_hex(&inside, &address) || inside.size > 0)
        return false;
    mention->address = (struct integer){address != 0, (int64_t)address};
    return true;
}

/* "<0x70fe20f48> (a CLASS)", "<CLASS@HASH>" or "CLASS@HASH", and then perhaps its owner. */
bool mention_parse_object(struct arena *arena, struct slice text, struct mention *mention)
{
    struct slice inside, owner;
    if (slice_take_prefix(&text, "<")) {
        if (!slice_split(text, ">", &inside, &text) || !read_bracketed(arena, inside, mention))
            return false;
    } else if (!slice_starts_with(text, "(a ")) { /* a web page took the address for a tag */
        if (!read_identity(arena, slice_take_word(&text), mention))
            return false;
    }

    read_class(arena, slice_trim(text), mention);
    if (slice_split(text, "owned by ", NULL, &owner))
        mention_parse_owner(arena, owner, mention);
    else if (slice_split(text, "owner #", NULL, &owner))
        mention->owner_id.known = slice_take_decimal(&owner, &mention->owner_id.value);
    return true;
}

/* An object with no phrase is an item in a list of synchronizers. */
bool mention_parse(struct arena *arena, struct slice text, struct mention *mention)
{
    text = without_bullet(text);
    if (!take_phrase(&text, &mention->relation))
        mention->relation = RELATION_OWNS;
    if (mention->relation != RELATION_AWAITS_CLASS)
        return mention_parse_object(arena, text, mention);
    mention->class_name = java_copy_name(arena, slice_take_word(&text));
    return true;
}

/* The JVM prints these under the innermost frame only. */
bool mention_starts_stack(struct slice text)
{
    enum relation relation;
    text = without_bullet(text);
    return take_phrase(&text, &relation) && relation != RELATION_HOLDS &&
           relation != RELATION_REENTERS && slice_starts_with(text, "<0x");
}

bool mention_is_wait(const struct mention *mention)
{
    return mention->relation != RELATION_HOLDS && mention->relation != RELATION_OWNS;
}
