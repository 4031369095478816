/*
 * The index of versions 1 to 4: a list of process groups, one of variables and one of attributes.
 * It can be a quarter of the file, so it is streamed to a visitor and never held.
 */
#pragma once

#include "parsers/bp/group.h"

enum index_section {
    SECTION_GROUPS,
    SECTION_VARIABLES,
    SECTION_ATTRIBUTES,
    SECTION_COUNT,
};

struct group_entry {
    uint64_t position; /* in the index's file */
    uint32_t rank;
    uint32_t time;
    uint64_t offset;
};

struct index {
    const struct bp_file *file;
    /* Where each section should start, and then the end. Any but the first may be 0, for unknown.
     */
    uint64_t expected[SECTION_COUNT + 1];

    /* What reading it showed. */
    uint64_t found[SECTION_COUNT + 1];
    bool is_whole[SECTION_COUNT];
    struct bp_fault fault; /* the first, if it has a file */
    uint32_t first_time;
};

struct index_visitor {
    void (*group)(void *context, const struct group_entry *entry);
    /* `is_last` if what follows the set cannot be read, so that the set itself is in doubt. */
    void (*block)(void *context, const struct label *label, const struct set *set, bool is_last);
    void (*attribute)(void *context, const struct label *label, const struct set *set);
    void *context;
};

void index_read(struct index *index, const struct bp_dialect *dialect,
                const struct index_visitor *visitor);

static inline bool index_is_whole(const struct index *index)
{
    return index->is_whole[SECTION_GROUPS] && index->is_whole[SECTION_VARIABLES] &&
           index->is_whole[SECTION_ATTRIBUTES];
}

/*
 * index_writer.c: counts what the group that was last read needs in an index, or with a `sign` of
 * -1 takes that back. So a recovery knows beforehand where each part of its index goes.
 */
void index_tally(struct bp_output *output, int sign);

bool index_starts_at(const struct bp_dialect *dialect, struct slice file, uint64_t offset);

/* Whether these bytes start somewhere inside an index. */
bool index_shows_in(const struct bp_dialect *dialect, struct slice bytes);

/*
 * crosscheck.c: holds an index against the parts that were walked. It marks damaged parts, tells
 * the steps what is listed for them, and leaves the index's own first fault in `index->fault`.
 */
void index_check(struct bp_output *output, struct index *index);
