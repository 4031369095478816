/* The title and environment sections: why and when the dump was taken, and of what process. */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/hash.h"
#include "parsers/java.h"
#include "parsers/javacore/parser.h"

static bool read_charset(struct parser *parser, struct slice text)
{
    parser->title.is_present = true;
    converter_open(&parser->title.charset, text);
    return parser_read_labelled(parser, text);
}

/* `Detail "java/lang/OutOfMemoryError" "Java heap space" received`; the message is optional. */
static void read_event_detail(struct parser *parser, struct slice text)
{
    if (!slice_split(text, "Detail \"", NULL, &text))
        return;
    parser->dump.event_detail = parser_copy_dotted(parser, slice_take_until(&text, "\""));

    /* The closing quote is missing if the message goes on over more lines. */
    struct slice message;
    if (split_quoted_name(text, &message, NULL) || slice_split(text, "\"", NULL, &message))
        parser->dump.event_message = parser_copy(parser, message);
}

static bool read_event(struct parser *parser, struct slice text)
{
    struct dump *dump = &parser->dump;
    parser->title.is_present = true;
    dump->event_line = parser->line;
    parser_read_labelled(parser, text);

    struct slice rest, name;
    if (slice_split(text, "Dump Event \"", NULL, &rest) && slice_split(rest, "\"", &name, &rest)) {
        dump->event = parser_copy(parser, name);
        read_event_detail(parser, rest);
    } else if (slice_contains(text, "Dump Requested")) {
        dump->event = "request";
        if (slice_split(text, "Through ", NULL, &rest))
            dump->event_detail = parser_copy(parser, rest);
    } else if (slice_starts_with(text, "signal ")) {
        dump->event = "signal";
        dump->event_detail = parser_copy(parser, field_word(text, "signal "));
    } else if (slice_starts_with(text, "OUTOFMEMORY")) { /* Java 1.4 */
        dump->event = "systhrow";
        dump->event_detail = "java.lang.OutOfMemoryError";
    }
    return dump->event != NULL;
}

/* "Date: 2019/11/05 at 23:34:42:109"; older VMs have no milliseconds. */
static bool read_time(struct parser *parser, struct slice text, const char **iso_text,
                      struct real *seconds)
{
    parser_read_pair(parser, text);
    slice_split(text, ":", NULL, &text);
    text = slice_trim(text);

    struct tm when = {0};
    if (!java_take_time_part(&text, "", 9999, &when.tm_year) ||
        !java_take_time_part(&text, "/", 12, &when.tm_mon) ||
        !java_take_time_part(&text, "/", 31, &when.tm_mday) ||
        !java_take_time_part(&text, " at ", 23, &when.tm_hour) ||
        !java_take_time_part(&text, ":", 59, &when.tm_min) ||
        !java_take_time_part(&text, ":", 60, &when.tm_sec))
        return false;
    int milliseconds = 0;
    java_take_time_part(&text, ":", 999, &milliseconds);

    when.tm_year -= 1900;
    when.tm_mon -= 1;
    *iso_text = dump_format_time(&parser->dump, &when, milliseconds);
    *seconds = known_real((double)timegm(&when) + milliseconds / 1e3);
    return true;
}

static bool read_local_time(struct parser *parser, struct slice text)
{
    parser->title.is_present = true;
    return read_time(parser, text, &parser->dump.taken_at, &parser->title.taken_at);
}

static bool read_utc_time(struct parser *parser, struct slice text)
{
    struct real unused;
    return read_time(parser, text, &parser->dump.taken_at_utc, &unused);
}

static bool read_start_time(struct parser *parser, struct slice text)
{
    return read_time(parser, text, &parser->dump.started_at, &parser->title.started_at);
}

/* Reads "name: value" as a property, and gives the value. */
static struct slice pair_value(struct parser *parser, struct slice text)
{
    parser_read_pair(parser, text);
    slice_take_until(&text, ":");
    return slice_trim(text);
}

static bool read_nanotime(struct parser *parser, struct slice text)
{
    parser->title.nanotime = integer_from_decimal(pair_value(parser, text));
    return true;
}

static bool read_start_nanotime(struct parser *parser, struct slice text)
{
    parser->title.start_nanotime = integer_from_decimal(pair_value(parser, text));
    return true;
}

static bool read_process_id(struct parser *parser, struct slice text)
{
    parser->dump.pid = integer_from_decimal(pair_value(parser, text));
    return parser->dump.pid.known;
}

static bool read_file_name(struct parser *parser, struct slice text)
{
    parser->title.file_name = parser_copy(parser, pair_value(parser, text));
    return true;
}

/* The bits differ between releases; the words do not. */
static bool read_preparation(struct parser *parser, struct slice text)
{
    parser->dump.world_stopped = known_integer(slice_contains(text, "exclusive_vm_access"));
    if (!parser->dump.world_stopped.value)
        dump_add_caveat(&parser->dump, "not-stopped", parser_copy(parser, text), parser->line);
    return parser_read_pair(parser, text);
}

static bool read_not_stopped(struct parser *parser, struct slice text)
{
    parser->dump.world_stopped = known_integer(false);
    return parser_read_caveat(parser, text);
}

static bool read_os(struct parser *parser, struct slice text)
{
    parser->dump.os = parser_copy(parser, pair_value(parser, text));
    return true;
}

static bool read_architecture(struct parser *parser, struct slice text)
{
    parser->dump.architecture = parser_copy(parser, pair_value(parser, text));
    return true;
}

static bool read_cpu_count(struct parser *parser, struct slice text)
{
    parser->dump.cpu_count = integer_from_decimal(pair_value(parser, text));
    return true;
}

static bool read_java_version(struct parser *parser, struct slice text)
{
    parser->dump.runtime = parser_copy(parser, text);
    return parser_read_labelled(parser, text);
}

/* "Full thread dump Classic VM (J2RE 1.3.1 IBM ..., native threads):" is all that 1.3 has. */
static bool read_thread_dump_banner(struct parser *parser, struct slice text)
{
    if (!parser->dump.runtime && slice_split(text, "(", NULL, &text))
        parser->dump.runtime = parser_copy(parser, slice_take_until(&text, ","));
    return true;
}

static bool read_assignment(struct parser *parser, struct slice text)
{
    struct slice name, value;
    if (slice_split(text, "=", &name, &value))
        parser_add_property(parser, parser_copy(parser, slice_trim(name)), value);
    return true;
}

static bool read_limit(struct parser *parser, struct slice text)
{
    struct limit limit = {.input_line = parser->line};
    limit.name = parser_copy(parser, slice_take_word(&text));
    struct slice soft = slice_take_word(&text);
    struct slice hard = slice_take_word(&text);
    limit.soft = integer_from_decimal(soft);
    limit.hard = integer_from_decimal(hard);

    /* A limit that we cannot read must not pass for "unlimited". */
    if (hard.size == 0 || !(is_digit(soft.data[0]) || slice_equals(soft, "unlimited")))
        return slice_contains(soft, "unavailable") || slice_contains(soft, "not");
    VECTOR_ADD(&parser->dump.arena, parser->dump.limits, limit);
    return true;
}

/* javacore.DATE.TIME.PID[.SEQUENCE].txt, or on AIX before Java 5 javacorePID.EPOCH.txt. */
static struct integer pid_in_file_name(struct slice name)
{
    if (!slice_take_prefix(&name, "javacore"))
        return (struct integer){0};
    if (slice_take_prefix(&name, ".")) {
        bool has_date = slice_take_until(&name, ".").size == strlen("YYYYMMDD");
        bool has_time = slice_take_until(&name, ".").size == strlen("HHMMSS");
        if (!has_date || !has_time)
            return (struct integer){0};
    }
    return integer_from_decimal(name);
}

/* Pids are reused, so the start time must agree too; failing that, the VM and its directory. */
static void identify_process(struct parser *parser)
{
    struct dump *dump = &parser->dump;
    struct slice path = slice_of_optional(parser->title.file_name);
    struct slice name = slice_base_name(path);
    if (!dump->pid.known)
        dump->pid = pid_in_file_name(name);
    if (!dump->pid.known || !parser->title.is_present)
        return;

    uint64_t key = hash_number(0, (uint64_t)dump->pid.value);
    if (dump->started_at || parser->title.start_nanotime.known) {
        key = hash_number(key, (uint64_t)parser->title.start_nanotime.value);
        dump->process_key = hash_text(key, dump->started_at);
    } else {
        key = hash_slice(key, slice_first(path, path.size - name.size));
        dump->process_key = hash_text(key, dump->runtime);
    }
}

static struct real uptime(const struct title_state *title)
{
    struct real seconds = {0};
    if (title->nanotime.known && title->start_nanotime.known)
        seconds = known_real((double)(title->nanotime.value - title->start_nanotime.value) / 1e9);
    else if (title->taken_at.known && title->started_at.known)
        seconds = known_real(title->taken_at.value - title->started_at.value);
    seconds.known &= seconds.value >= 0;
    return seconds;
}

void title_finish(struct parser *parser)
{
    parser->dump.is_fragment = !parser->title.is_present;
    parser->dump.uptime_seconds = uptime(&parser->title);
    identify_process(parser);
}

const struct tag title_tags[] = {
    {"1TICHARSET", read_charset, .section = "dump", .label = "Charset"},
    {"1TISIGINFO", read_event, .section = "dump", .label = "Event"},
    {"1TIDATETIME", read_local_time, .section = "dump"},
    {"1TIDATETIMEUTC", read_utc_time, .section = "dump"},
    {"1TITIMEZONE", parser_read_pair, .section = "dump"},
    {"1TINANOTIME", read_nanotime, .section = "dump"},
    {"1TIFILENAME", read_file_name, .section = "dump"},
    {"1TIREQFLAGS", parser_read_pair, .section = "dump"},
    {"1TIPREPSTATE", read_preparation, .section = "dump"},
    {"1TIPREPINFO", read_not_stopped, .label = "not-stopped"},
    {"1TIDMPDURATION", parser_read_pair, .section = "dump"},

    {"2XHOSLEVEL", read_os, .section = "system"},
    {"3XHCPUARCH", read_architecture, .section = "system"},
    {"3XHNUMCPUS", read_cpu_count, .section = "system"},
    {"2CISYSINFO", read_assignment, .section = "system"},
    {"2CIPHYSCPU", parser_read_pair, .section = "system"},
    {"2CIONLNCPU", parser_read_pair, .section = "system"},
    {"2CIBOUNDCPU", parser_read_pair, .section = "system"},
    {"2CITARGETCPU", parser_read_pair, .section = "system"},
    {"1CICONTINFO", parser_read_pair, .section = "system"},
    {"3CICGRPINFO", parser_read_pair, .section = "cgroup"},
    {"2CIUSERLIMIT", read_limit, .flags = 0},

    {"1CIJAVAVERSION", read_java_version, .section = "runtime", .label = "Java version"},
    {"2XMFULLTHDDUMP", read_thread_dump_banner, .flags = 0},
    {"1CIVMVERSION", parser_read_labelled, .section = "runtime", .label = "VM version"},
    {"1CIJ9VMTAG", parser_read_labelled, .section = "runtime", .label = "OpenJ9 tag"},
    {"1CIJ9VMVERSION", parser_read_labelled, .section = "runtime", .label = "OpenJ9 version"},
    {"1CIJITVERSION", parser_read_labelled, .section = "runtime", .label = "JIT version"},
    {"1CIGCVERSION", parser_read_labelled, .section = "runtime", .label = "GC version"},
    {"1CIOMRVERSION", parser_read_labelled, .section = "runtime", .label = "OMR version"},
    {"1CIJCLVERSION", parser_read_labelled, .section = "runtime", .label = "Library version"},
    {"1CIVENDOR", parser_read_labelled, .section = "runtime", .label = "Vendor"},
    {"1CIPRODUCT", parser_read_labelled, .section = "runtime", .label = "Product"},
    {"1CIJITMODES", parser_read_labelled, .section = "runtime", .label = "JIT modes"},
    {"1CIVMIDLESTATE", parser_read_pair, .section = "runtime"},
    {"1CIJAVAHOMEDIR", parser_read_pair, .section = "runtime"},
    {"1CISTARTTIME", read_start_time, .section = "runtime"},
    {"1CISTARTNANO", read_start_nanotime, .section = "runtime"},
    {"1CIPROCESSID", read_process_id, .section = "runtime"},

    {"1CICMDLINE", parser_read_labelled, TAG_SECRET, "runtime", "Command line"},
    {"2CIUSERARG", parser_read_labelled, TAG_SECRET, "option", NULL},
    {"2CIENVVAR", read_assignment, TAG_SECRET, "environment", NULL},
    {0},
};
