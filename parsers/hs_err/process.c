/* The process around the failure: its version, arguments, memory and limits. */
#include "parsers/hs_err/report.h"

static void add_property(struct report *report, const char *section, struct slice name,
                         struct slice value, bool may_be_secret)
{
    struct arena *arena = &report->dump.arena;
    struct property property = {section, name.size ? arena_copy(arena, name) : NULL,
                                arena_copy(arena, slice_trim(value)), may_be_secret, report->line};
    VECTOR_ADD(arena, report->dump.properties, property);
}

/* "8192k", "4020K" or "119232Kb". A size that does not fit is unknown. */
static struct integer size_in_bytes(struct slice text)
{
    int64_t size;
    text = slice_trim(text);
    if (!slice_take_decimal(&text, &size))
        return (struct integer){0};

    int64_t unit = 1;
    if (slice_starts_with(text, "k") || slice_starts_with(text, "K"))
        unit = INT64_C(1) << 10;
    else if (slice_starts_with(text, "M"))
        unit = INT64_C(1) << 20;
    else if (slice_starts_with(text, "G"))
        unit = INT64_C(1) << 30;
    return size <= INT64_MAX / unit ? known_integer(size * unit) : (struct integer){0};
}

static struct integer labelled_size(struct slice text, const char *label)
{
    return slice_split(text, label, NULL, &text) ? size_in_bytes(text) : (struct integer){0};
}

/* "STACK 8192k/infinity , NOFILE 1024/4096". Before JDK 15 only the soft limit is there. */
static void read_limits(struct report *report, struct slice text)
{
    while (text.size > 0) {
        struct slice item = slice_trim(slice_take_until(&text, ","));
        struct slice name = slice_take_word(&item);
        struct slice soft = slice_take_until(&item, "/");
        struct limit limit = {NULL, size_in_bytes(soft), size_in_bytes(item), report->line};
        /* A limit that we cannot read must not pass for "unlimited". */
        if (!limit.soft.known && !slice_equals(soft, "infinity"))
            continue;
        limit.name = arena_format(&report->dump.arena, "RLIMIT_%.*s", SLICE_ARGS(name));
        VECTOR_ADD(&report->dump.arena, report->dump.limits, limit);
    }
}

/* "Sat Dec 26 10:09:30 2026 UTC" */
static void read_time(struct dump *dump, struct slice text)
{
    struct tm when = {0};
    if (strptime(arena_copy(&dump->arena, text), "%a %b %d %H:%M:%S %Y", &when))
        dump->taken_at = dump_format_time(dump, &when, 0);
}

static void read_uptime(struct dump *dump, struct slice text)
{
    if (slice_split(text, "elapsed time: ", NULL, &text))
        dump->uptime_seconds.known = slice_take_real(&text, &dump->uptime_seconds.value);
}

/* "OpenJDK 64-Bit Server VM (17.0.15+6, mixed mode, g1 gc, linux-amd64)" */
static void read_vm(struct dump *dump, struct slice text)
{
    dump->runtime = arena_copy(&dump->arena, text);
    slice_drop_suffix(&text, ")");
    slice_drop_suffix(&text, " compressed oops");

    struct slice os, architecture;
    if (slice_split_last(text, " ", NULL, &text) && slice_split(text, "-", &os, &architecture)) {
        dump->os = arena_copy(&dump->arena, os);
        dump->architecture = arena_copy(&dump->arena, architecture);
    }
}

/* "CodeHeap 'profiled nmethods': size=120032Kb used=5Kb max_used=5Kb free=120026Kb" */
static void read_code_cache(struct report *report, struct slice name, struct slice text)
{
    struct memory_area area = {
        .kind = "segments",
        .name = arena_copy(&report->dump.arena, name),
        .total_bytes = labelled_size(text, "size="),
        .used_bytes = labelled_size(text, " used="),
        .free_bytes = labelled_size(text, "free="),
        .limit_bytes = labelled_size(text, "size="),
        .input_line = report->line,
        .used_line = report->line,
    };
    VECTOR_ADD(&report->dump.arena, report->dump.memory_areas, area);
}

bool process_read_line(struct report *report, struct slice text)
{
    struct dump *dump = &report->dump;
    struct slice name, value;
    if (!slice_split(text, ":", &name, &value))
        return false;
    value = slice_trim(value);

    if (slice_equals(name, "Java VM")) {
        read_vm(dump, value);
    } else if (slice_equals(name, "JRE version")) {
        add_property(report, "runtime", name, value, false);
    } else if (slice_equals(name, "Host") || slice_equals(name, "Memory")) {
        add_property(report, "system", name, value, false);
    } else if (slice_equals(name, "Time") || slice_equals(name, "time")) {
        read_time(dump, value);
        read_uptime(dump, value);
    } else if (slice_equals(name, "elapsed time")) {
        read_uptime(dump, text);
    } else if (slice_equals(name, "CPU") && slice_starts_with(value, "total")) {
        dump->cpu_count = labelled_number(value, "total");
    } else if (slice_equals(name, "rlimit") || slice_equals(name, "rlimit (soft/hard)")) {
        read_limits(report, value);
    } else if (slice_starts_with(name, "Code") && slice_starts_with(value, "size=")) {
        read_code_cache(report, name, value);
    } else {
        return false;
    }
    return true;
}

static const char *kind_of_area(struct slice name)
{
    if (slice_equals(name, "Metaspace") || slice_contains(name, "class space"))
        return "segments";
    return slice_contains(name, "heap") || slice_contains(name, "Heap") ? "heap" : "heap-region";
}

/* "garbage-first heap   total 397312K, used 4020K [...]", or "ZHeap  used 10M, capacity 16M". */
bool process_read_heap(struct report *report, struct slice text)
{
    struct memory_area area = {
        .used_bytes = labelled_size(text, " used "),
        .input_line = report->line,
        .used_line = report->line,
    };
    if (!area.used_bytes.known)
        return false;

    static const char *const total_labels[] = {" committed ", " total ", ", capacity "};
    for (size_t i = 0; i < COUNT_OF(total_labels) && !area.total_bytes.known; i++)
        area.total_bytes = labelled_size(text, total_labels[i]);
    area.limit_bytes = labelled_size(text, "total reserved ");
    if (!area.limit_bytes.known)
        area.limit_bytes = labelled_size(text, "max capacity ");

    struct slice name = slice_take_until(&text, " used ");
    name = slice_trim(slice_take_until(&name, " total "));
    area.name = arena_copy(&report->dump.arena, name);
    area.kind = kind_of_area(name);
    VECTOR_ADD(&report->dump.arena, report->dump.memory_areas, area);
    return true;
}

static bool is_identifier(struct slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!is_digit(c) && c != '_' && (c < 'A' || c > 'Z') && (c < 'a' || c > 'z'))
            return false;
    }
    return text.size > 0;
}

bool process_read_container(struct report *report, struct slice text)
{
    struct slice name, value;
    if (!slice_split(text, ": ", &name, &value) || !is_identifier(name) ||
        !slice_contains(name, "_") || slice_equals(name, "vm_info"))
        return false;
    add_property(report, "cgroup", name, value, false);
    return true;
}

/* Blanks are not quoted, so an option is taken to go on until the next dash. */
static void read_options(struct report *report, struct slice text)
{
    while (text.size > 0) {
        struct slice option = text;
        slice_split(text, " -", &option, NULL);
        add_property(report, "option", slice_of(""), option, true);
        text = slice_from(text, option.size + 1);
    }
}

bool process_read_arguments(struct report *report, struct slice text)
{
    if (slice_take_prefix(&text, "jvm_args:"))
        read_options(report, slice_trim(text));
    else if (slice_take_prefix(&text, "Command Line:"))
        add_property(report, "runtime", slice_of("Command line"), text, true);
    else if (slice_take_prefix(&text, "java_command:"))
        add_property(report, "runtime", slice_of("Java command"), text, true);
    else
        return false;
    return true;
}

bool process_read_variable(struct report *report, struct slice text)
{
    struct slice name, value;
    if (!slice_split(text, "=", &name, &value) || !is_identifier(name))
        return false;
    add_property(report, "environment", name, value, true);
    return true;
}
