/* Visits the entries of a DWARF unit in order, without recursion. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

enum {
    MAX_DWARF_DEPTH = 128
};

struct dwarf_walk {
    Dwarf_Die path[MAX_DWARF_DEPTH];
    int depth;
};

/* Each gives the next entry, or NULL at the end of the unit. */
Dwarf_Die *dwarf_walk_start(struct dwarf_walk *walk, Dwarf_Die *unit);
Dwarf_Die *dwarf_walk_next(struct dwarf_walk *walk, bool enters_children);
