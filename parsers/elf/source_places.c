#include "parsers/elf/source_places.h"

#include <dwarf.h>

#include "parsers/elf/dwarf_walk.h"

struct unit_range {
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Die unit;
};

/* A function, then each call that is inlined into the one before. */
struct scopes {
    Dwarf_Die entries[MAX_INLINED_CALLS];
    size_t count;
};

static void index_ranges(struct source_index *index, struct arena *arena)
{
    index->has_ranges = true;
    struct unit_range range;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(index->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0;) {
        Dwarf_Addr base;
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;) {
            /* The linker leaves code that it has discarded at address 0. */
            if (range.start != 0)
                VECTOR_ADD(arena, index->ranges, range);
        }
    }
}

/* libdw needs .debug_aranges for this, which clang does not write. */
static bool find_unit(struct source_index *index, struct arena *arena, uint64_t address,
                      Dwarf_Die *unit)
{
    if (dwarf_addrdie(index->dwarf, address, unit) && dwarf_haspc(unit, address) > 0)
        return true;
    if (!index->has_ranges)
        index_ranges(index, arena);

    VECTOR_FOR_EACH (range, index->ranges) {
        if (address >= range->start && address < range->end) {
            *unit = range->unit;
            return true;
        }
    }
    return false;
}

static bool holds(Dwarf_Die *entry, uint64_t address)
{
    Dwarf_Addr start;
    bool is_discarded = dwarf_lowpc(entry, &start) == 0 && start == 0;
    return !is_discarded && dwarf_haspc(entry, address) > 0;
}

/* The assembler describes a function once for each of its names, and gdb shows the last. */
static void take_last_alias(Dwarf_Die *function, uint64_t address)
{
    for (Dwarf_Die entry = *function; dwarf_siblingof(&entry, &entry) == 0;) {
        if (dwarf_tag(&entry) == DW_TAG_subprogram && holds(&entry, address))
            *function = entry;
    }
}

/*
 * The function that holds the address. It may be nested in entries that do not: a namespace, a
 * class, or the function that a lambda or an OpenMP region is written in.
 */
static bool find_function(Dwarf_Die *unit, uint64_t address, Dwarf_Die *function)
{
    struct dwarf_walk walk;
    for (Dwarf_Die *entry = dwarf_walk_start(&walk, unit); entry;) {
        int tag = dwarf_tag(entry);
        if (tag == DW_TAG_subprogram && holds(entry, address)) {
            *function = *entry;
            if (dwarf_srclang(unit) == DW_LANG_Mips_Assembler)
                take_last_alias(function, address);
            return true;
        }
        entry = dwarf_walk_next(&walk,
                                tag != DW_TAG_enumeration_type && tag != DW_TAG_inlined_subroutine);
    }
    return false;
}

static void add_inlined_calls(struct scopes *scopes, uint64_t address)
{
    Dwarf_Die entry;
    int status = dwarf_child(&scopes->entries[0], &entry);
    while (status == 0 && scopes->count < MAX_INLINED_CALLS) {
        int tag = dwarf_tag(&entry);
        bool is_scope = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
        if (!is_scope || !holds(&entry, address)) {
            status = dwarf_siblingof(&entry, &entry);
            continue;
        }
        if (tag == DW_TAG_inlined_subroutine)
            scopes->entries[scopes->count++] = entry;
        status = dwarf_child(&entry, &entry);
    }
}

static const char *linkage_name(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute) &&
        !dwarf_attr_integrate(entry, DW_AT_MIPS_linkage_name, &attribute))
        return NULL;
    return dwarf_formstring(&attribute);
}

static struct source_place call_site(Dwarf_Die *unit, Dwarf_Die *call)
{
    struct source_place place = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) == 0)
        place.line = (int)number;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &number) == 0 &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0)
        place.file = dwarf_filesrc(files, number, NULL, NULL);
    return place;
}

/* An address can have several rows. Like gdb, we prefer the last that starts a statement. */
static Dwarf_Line *find_line(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *last = dwarf_getsrc_die(unit, address);
    Dwarf_Lines *lines;
    size_t end;
    Dwarf_Addr start, other;
    if (!last || dwarf_lineaddr(last, &start) != 0 || dwarf_getsrclines(unit, &lines, &end) != 0)
        return NULL;

    for (size_t low = 0; low < end;) {
        size_t middle = (low + end) / 2;
        if (dwarf_lineaddr(dwarf_onesrcline(lines, middle), &other) == 0 && other <= start)
            low = middle + 1;
        else
            end = middle;
    }
    for (; end > 0; end--) {
        Dwarf_Line *line = dwarf_onesrcline(lines, end - 1);
        bool is_statement, is_end;
        if (dwarf_lineaddr(line, &other) != 0 || other != start ||
            dwarf_lineendsequence(line, &is_end) != 0 || is_end)
            break;
        if (dwarf_linebeginstatement(line, &is_statement) == 0 && is_statement)
            return line;
    }
    return last;
}

size_t source_places_at(struct source_index *index, struct arena *arena, uint64_t address,
                        struct source_place places[MAX_INLINED_CALLS])
{
    Dwarf_Die unit;
    if (!index->dwarf || !find_unit(index, arena, address, &unit))
        return 0;

    struct source_place place = {0};
    Dwarf_Line *line = find_line(&unit, address);
    if (line && dwarf_lineno(line, &place.line) == 0)
        place.file = dwarf_linesrc(line, NULL, NULL);
    places[0] = place;

    struct scopes scopes = {.count = 1};
    if (!find_function(&unit, address, &scopes.entries[0]))
        return 1;
    add_inlined_calls(&scopes, address);

    for (size_t i = 0; i < scopes.count; i++) {
        Dwarf_Die *entry = &scopes.entries[scopes.count - 1 - i];
        place.name = dwarf_diename(entry);
        place.linkage_name = linkage_name(entry);
        places[i] = place;
        place = call_site(&unit, entry);
    }
    return scopes.count;
}
