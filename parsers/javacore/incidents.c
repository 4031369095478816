#include "parsers/javacore/incidents.h"

#include "base/hash.h"
#include "parsers/javacore/parser.h"

enum {
    HEADING_WEIGHT = 1000,
    /* Each side of a heading needs so many, to be taken for a story of its own. */
    THREADS_IN_STORY = 2,
    MAX_ENTRIES_SEARCHED = 2000,
};

/* A thread or a lock, with the lines under it. */
struct entry {
    size_t first_line;
    int64_t gap;    /* how much prose comes before it */
    int64_t gaps;   /* the same, summed from the first entry */
    size_t threads; /* entries before it that are threads */
    size_t partner; /* the earliest entry that gives one of its threads the same address */
};

/* That a name or an id goes with an address. */
struct claim {
    size_t entry;
    int64_t address;
};

struct sorter {
    struct arena *arena;
    VECTOR(struct entry) entries;
    struct map claims;
    size_t first;    /* entry of the dump in hand */
    size_t rival;    /* 1 + the latest entry that the last one contradicts, or 0 */
    int64_t address; /* of the last entry's thread */
    int64_t gap;
    size_t thread_count;
    int64_t parting_gap; /* the least that is known to lie between incidents on this page */
    bool *starts;
};

static struct claim *swap_claim(struct sorter *sorter, uint64_t key, int64_t address)
{
    struct claim *old = map_get(&sorter->claims, key);
    struct claim *claim = ARENA_NEW(sorter->arena, struct claim);
    *claim = (struct claim){sorter->entries.count - 1, address};
    map_put(&sorter->claims, sorter->arena, key, claim);
    return old && old->entry >= sorter->first && old->entry != claim->entry ? old : NULL;
}

static void contradict(struct sorter *sorter, const struct claim *claim)
{
    if (claim->entry >= sorter->rival)
        sorter->rival = claim->entry + 1;
}

static bool has_digit(struct slice name)
{
    while (name.size > 0 && !is_digit(name.data[0]))
        name = slice_from(name, 1);
    return name.size > 0;
}

/* One JVM may repeat a name, so that is a contradiction only with prose in between. */
static void claim_name(struct sorter *sorter, struct slice name, int64_t address, bool is_unique)
{
    struct entry *entry = VECTOR_LAST(sorter->entries);
    const struct claim *old = swap_claim(sorter, hash_slice(0, name), address);
    if (old && old->address == address && old->entry < entry->partner)
        entry->partner = old->entry;
    if (old && old->address != address && is_unique &&
        sorter->entries.items[old->entry].gaps < entry->gaps)
        contradict(sorter, old);
}

static void read_claims(struct sorter *sorter, struct slice tag, struct slice text)
{
    struct slice name, rest;
    struct integer address = field_hex(text, "J9VMThread:");
    if (address.known && split_quoted_name(text, &name, NULL))
        claim_name(sorter, name, address.value, has_digit(name) || slice_equals(name, "main"));
    if (slice_equals(tag, "2LKREGMON") && slice_split(text, " lock (", &name, &rest))
        claim_name(sorter, name, integer_from_hex(rest).value, slice_contains(name, "::"));

    const struct claim *old = NULL;
    struct integer id = field_hex(text, "getId:");
    if (slice_equals(tag, "3XMTHREADINFO")) {
        sorter->address = address.value;
        old = address.value ? swap_claim(sorter, hash_number(1, (uint64_t)address.value), 0) : NULL;
    } else if (id.known && sorter->address) {
        old = swap_claim(sorter, hash_number(2, (uint64_t)id.value), sorter->address);
        old = old && old->address != sorter->address ? old : NULL;
    }
    /* Some VMs list the current thread twice, so a bare repeat is left to the parser. */
    if (old &&
        (id.known || sorter->entries.items[old->entry].gaps < VECTOR_LAST(sorter->entries)->gaps))
        contradict(sorter, old);
}

/* At the widest gap after the rival that parts no partners; among equals, the latest. */
static size_t best_cut(const struct sorter *sorter)
{
    const struct entry *entries = sorter->entries.items;
    size_t last = sorter->entries.count - 1;
    size_t best = last;
    int64_t best_gap = -1;
    size_t earliest_partner = SIZE_MAX;
    for (size_t i = last; i >= sorter->rival && last - i < MAX_ENTRIES_SEARCHED; i--) {
        if (entries[i].partner >= sorter->rival && entries[i].partner < earliest_partner)
            earliest_partner = entries[i].partner;
        if (earliest_partner >= i && entries[i].gap > best_gap) {
            best = i;
            best_gap = entries[i].gap;
        }
    }
    return best;
}

static void end_entry(struct sorter *sorter)
{
    if (sorter->rival) {
        sorter->first = best_cut(sorter);
        sorter->starts[sorter->entries.items[sorter->first].first_line] = true;
        int64_t gap = sorter->entries.items[sorter->first].gap;
        if (gap > 0 && gap < sorter->parting_gap)
            sorter->parting_gap = gap;
    }
    sorter->rival = 0;
    sorter->address = 0;
}

static void start_entry(struct sorter *sorter, size_t line, bool is_thread)
{
    end_entry(sorter);
    size_t count = sorter->entries.count;
    int64_t gaps = sorter->gap + (count ? VECTOR_LAST(sorter->entries)->gaps : 0);
    VECTOR_ADD(sorter->arena, sorter->entries,
               ((struct entry){line, sorter->gap, gaps, sorter->thread_count, count}));
    sorter->thread_count += is_thread;
    sorter->gap = 0;
}

static int64_t weight_of_prose(struct slice text)
{
    static const char *const headings[] = {"# ",  "## ",  "### ", "---",
                                           "***", "h1. ", "h2. ", "h3. "};

    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        if (slice_starts_with(text, headings[i]))
            return HEADING_WEIGHT;
    }
    return text.size > 0 && !slice_equals(text, "...");
}

/* With nothing to contradict, such a gap still parts two stories that share no thread. */
static void cut_at_wide_gaps(const struct sorter *sorter)
{
    const struct entry *entries = sorter->entries.items;
    size_t *threads_before = arena_allocate(sorter->arena, sorter->entries.count, sizeof(size_t));
    for (size_t i = 0, first = 0; i < sorter->entries.count; i++) {
        threads_before[i] = entries[i].threads - entries[first].threads;
        first = sorter->starts[entries[i].first_line] ? i : first;
    }

    size_t threads_at_end = sorter->thread_count;
    size_t earliest_partner = SIZE_MAX;
    for (size_t i = sorter->entries.count; i-- > 0;) {
        bool *is_start = &sorter->starts[entries[i].first_line];
        if (entries[i].partner < earliest_partner)
            earliest_partner = entries[i].partner;
        *is_start |= entries[i].gap >= sorter->parting_gap && earliest_partner >= i &&
                     threads_before[i] >= THREADS_IN_STORY &&
                     threads_at_end - entries[i].threads >= THREADS_IN_STORY;
        if (*is_start) {
            threads_at_end = entries[i].threads;
            earliest_partner = SIZE_MAX;
        }
    }
}

bool *incidents_find_starts(struct arena *arena, const struct backlog *lines)
{
    struct sorter sorter = {arena, .parting_gap = HEADING_WEIGHT,
                            .starts = arena_allocate(arena, lines->count + 1, sizeof(bool))};
    struct line line;
    for (size_t position = 0, number = 0; backlog_next(lines, &position, &line); number++) {
        struct slice text = slice_trim(line.text);
        struct slice tag = leading_tag(text);
        bool is_thread = slice_equals(tag, "3XMTHREADINFO");
        if (tag.size == 0) {
            sorter.gap += weight_of_prose(text);
            continue;
        }
        if (is_thread || slice_equals(tag, "2LKREGMON") || slice_equals(tag, "3LKMONOBJECT") ||
            sorter.gap > 0 || sorter.entries.count == 0)
            start_entry(&sorter, number, is_thread);
        read_claims(&sorter, tag, slice_trim(slice_from(text, tag.size)));
    }
    end_entry(&sorter);
    cut_at_wide_gaps(&sorter);
    return sorter.starts;
}
