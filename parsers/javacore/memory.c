/* The memory sections: native allocations, the heap, segments and collection history. */
#include <string.h>

#include "base/utf8.h"
#include "parsers/javacore/parser.h"

enum {
    /* In characters: every child repeats it. */
    MAX_PARENT_PATH = 1000
};

/* "1,234 bytes": drops the commas. */
static struct integer grouped_number(struct slice text)
{
    char digits[sizeof("9223372036854775807")];
    size_t count = 0;
    text = slice_trim(text);
    for (size_t i = 0; i < text.size && count < sizeof(digits); i++) {
        if (text.data[i] != ',')
            digits[count++] = text.data[i];
    }
    return integer_from_decimal((struct slice){digits, count});
}

/* "|  +--Classes: 3,353,656 bytes / 125 allocations". The tag's digit is the depth. */
static bool read_native_memory(struct parser *parser, struct slice text)
{
    struct slice name, amounts, bytes, allocations;
    if (!slice_split_last(text, ":", &name, &amounts))
        return true; /* only the tree's lines */
    if (!slice_split(amounts, "/", &bytes, &allocations))
        return false;
    slice_split(name, "+--", NULL, &name);

    size_t depth = (size_t)(parser->tag->name[0] - '1');
    const char **paths = parser->memory.native_paths;
    struct native_memory node = {
        .name = parser_copy(parser, name),
        .depth = (int64_t)depth,
        .bytes = grouped_number(bytes),
        .allocations = grouped_number(allocations),
        .input_line = parser->line,
    };
    node.path = node.name;
    if (depth > 0 && paths[depth - 1])
        node.path = arena_format(&parser->dump.arena, "%s > %s", paths[depth - 1], node.name);
    paths[depth] = parser_copy(parser, utf8_first(slice_of(node.path), MAX_PARENT_PATH));
    VECTOR_ADD(&parser->dump.arena, parser->dump.native_memory, node);
    return true;
}

/* Returns 1 + the index of the new area. */
static size_t add_area(struct parser *parser, const char *kind, const char *name)
{
    struct memory_area area = {.kind = kind, .name = name, .input_line = parser->line};
    VECTOR_ADD(&parser->dump.arena, parser->dump.memory_areas, area);
    return parser->dump.memory_areas.count;
}

static struct memory_area *open_area(struct parser *parser, size_t *place, const char *kind)
{
    if (*place == 0)
        *place = add_area(parser, kind, NULL);
    return &parser->dump.memory_areas.items[*place - 1];
}

static bool read_heap_type(struct parser *parser, struct slice text)
{
    parser->memory.vm_prints_totals = true;
    parser->memory.heap = add_area(parser, "heap", parser_copy(parser, text));
    return true;
}

/* id, start, end, size, name. */
static bool read_heap_region(struct parser *parser, struct slice text)
{
    slice_take_word(&text);
    struct integer start = integer_from_hex(slice_take_word(&text));
    slice_take_word(&text);
    struct integer size = integer_from_hex(slice_take_word(&text));
    if (!start.known || !size.known)
        return false;

    add_area(parser, "heap-region", parser_copy(parser, text));
    struct memory_area *region = VECTOR_LAST(parser->dump.memory_areas);
    region->address = start;
    region->total_bytes = size;
    return true;
}

/* "Total memory: 1024 (0x400)", or before Java 7 "Bytes of Heap Space Free: 400", in hex. */
static bool read_amount(struct parser *parser, struct slice text)
{
    bool is_old_form = slice_starts_with(text, "Bytes of");
    slice_take_until(&text, ":");
    struct integer amount = is_old_form ? integer_from_hex(text) : integer_from_decimal(text);
    if (!amount.known || !(is_old_form || slice_contains(text, "(")))
        return false;

    const char *kind = parser->tag->section;
    struct memory_state *memory = &parser->memory;
    size_t *place = strcmp(kind, "heap") == 0 ? &memory->heap : &memory->segments;
    struct memory_area *area = open_area(parser, place, kind);

    struct slice quantity = slice_of(parser->tag->label);
    if (slice_equals(quantity, "total")) {
        area->total_bytes = amount;
    } else if (slice_equals(quantity, "used")) {
        area->used_bytes = amount;
        area->used_line = parser->line;
    } else if (slice_equals(quantity, "free")) {
        area->free_bytes = amount;
        area->used_line = area->used_line ? area->used_line : parser->line;
    } else {
        area->limit_bytes = amount;
    }
    return true;
}

static bool read_segment_type(struct parser *parser, struct slice text)
{
    parser->memory.segments = add_area(parser, "segments", parser_copy(parser, text));
    return true;
}

static void accumulate(struct integer *sum, uint64_t amount)
{
    *sum = known_integer((int64_t)((uint64_t)sum->value + amount));
}

/* id, start, allocation pointer, end, type, size. Only older VMs leave the adding up to us. */
static bool read_segment(struct parser *parser, struct slice text)
{
    struct memory_area *area = open_area(parser, &parser->memory.segments, "segments");
    accumulate(&area->segment_count, 1);
    if (parser->memory.vm_prints_totals)
        return true;

    enum {
        START = 1,
        ALLOCATED = 2,
        SIZE = 5,
        COLUMNS
    };
    uint64_t columns[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        struct slice word = slice_take_word(&text);
        if (!slice_take_hex(&word, &columns[i]))
            return false;
    }
    accumulate(&area->total_bytes, columns[SIZE]);
    accumulate(&area->used_bytes, columns[ALLOCATED] - columns[START]);
    return true;
}

/* "23:25:03:587014000 GMT j9mm.475 -   GlobalGC end: ..." */
static bool read_history(struct parser *parser, struct slice text)
{
    struct history_entry entry = {.subject = parser->tag->label, .input_line = parser->line};
    struct slice clock, seconds, fraction, trace_point, rest;
    if (slice_split(text, " GMT ", &clock, &rest) &&
        slice_split_last(clock, ":", &seconds, &fraction) &&
        slice_split(rest, " -", &trace_point, &rest)) {
        char *time_of_day = arena_copy(&parser->dump.arena, clock);
        time_of_day[seconds.size] = '.';
        entry.time_of_day = time_of_day;
        entry.trace_point = parser_copy(parser, slice_trim(trace_point));
        text = slice_trim(rest);
    }
    entry.text = parser_copy(parser, text);
    VECTOR_ADD(&parser->dump.arena, parser->dump.history, entry);
    return true;
}

static struct integer remainder_of(struct integer total, struct integer part)
{
    if (!total.known || !part.known || part.value < 0 || part.value > total.value)
        return (struct integer){0};
    return known_integer(total.value - part.value);
}

void memory_finish(struct parser *parser)
{
    VECTOR_FOR_EACH (area, parser->dump.memory_areas) {
        if (!area->used_bytes.known)
            area->used_bytes = remainder_of(area->total_bytes, area->free_bytes);
        if (!area->free_bytes.known)
            area->free_bytes = remainder_of(area->total_bytes, area->used_bytes);
    }
}

const struct tag memory_tags[] = {
    {"1MEMUSER", read_native_memory, .flags = 0},
    {"2MEMUSER", read_native_memory, .flags = 0},
    {"3MEMUSER", read_native_memory, .flags = 0},
    {"4MEMUSER", read_native_memory, .flags = 0},
    {"5MEMUSER", read_native_memory, .flags = 0},
    {"6MEMUSER", read_native_memory, .flags = 0},
    {"7MEMUSER", read_native_memory, .flags = 0},
    {"1STHEAPTYPE", read_heap_type, .flags = 0},
    {"1STHEAPREGION", read_heap_region, .flags = 0},
    {"1STHEAPTOTAL", read_amount, .section = "heap", .label = "total"},
    {"1STHEAPALLOC", read_amount, .section = "heap", .label = "total"},
    {"1STHEAPINUSE", read_amount, .section = "heap", .label = "used"},
    {"1STHEAPFREE", read_amount, .section = "heap", .label = "free"},
    {"1STSEGTYPE", read_segment_type, .flags = 0},
    {"1STSEGMENT", read_segment, .flags = TAG_BULK},
    {"1STSEGTOTAL", read_amount, .section = "segments", .label = "total"},
    {"1STSEGINUSE", read_amount, .section = "segments", .label = "used"},
    {"1STSEGFREE", read_amount, .section = "segments", .label = "free"},
    {"1STSEGLIMIT", read_amount, .section = "segments", .label = "limit"},
    {"3STHSTTYPE", read_history, .label = "gc"},
    {"3XEHSTTYPE", read_history, .label = "thread"},
    {0},
};
