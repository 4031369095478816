/* From an address to its function, source line and inlined calls, by DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"

enum {
    MAX_INLINED_CALLS = 64
};

/* The strings belong to libdw. Any may be NULL. */
struct source_place {
    const char *name;
    const char *linkage_name;
    const char *file;
    int line;
};

/* Zeroed but for `dwarf`, it is ready to use. */
struct source_index {
    Dwarf *dwarf;
    bool has_ranges;
    VECTOR(struct unit_range) ranges;
};

/* Fills `places` from the innermost inlined call outwards. Returns how many; 0 if none is known. */
size_t source_places_at(struct source_index *index, struct arena *arena, uint64_t address,
                        struct source_place places[MAX_INLINED_CALLS]);
