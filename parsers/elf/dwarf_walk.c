#include "parsers/elf/dwarf_walk.h"

Dwarf_Die *dwarf_walk_start(struct dwarf_walk *walk, Dwarf_Die *unit)
{
    walk->depth = 0;
    return dwarf_child(unit, walk->path) == 0 ? walk->path : NULL;
}

Dwarf_Die *dwarf_walk_next(struct dwarf_walk *walk, bool enters_children)
{
    Dwarf_Die *entry = &walk->path[walk->depth];
    if (enters_children && walk->depth + 1 < MAX_DWARF_DEPTH && dwarf_child(entry, entry + 1) == 0)
        return &walk->path[++walk->depth];

    for (; walk->depth >= 0; walk->depth--) {
        entry = &walk->path[walk->depth];
        if (dwarf_siblingof(entry, entry) == 0)
            return entry;
    }
    return NULL;
}
