/* The lines above the first thread: when the dump was taken, and of what JVM. */
#include "parsers/hotspot/piece.h"
#include "parsers/java.h"

static const char banner[] = "Full thread dump ";
static const char debugger_banner[] = "Attaching to process ID ";

bool heading_is_banner(struct slice text)
{
    if (slice_starts_with(text, debugger_banner))
        return slice_contains(text, ", please wait");
    /* A sentence may start with the same words. */
    return slice_starts_with(text, banner) && slice_contains(text, "(") &&
           (slice_drop_suffix(&text, "):") || slice_contains(text, " VM ("));
}

bool heading_read_banner(struct piece *piece, struct slice text)
{
    struct heading *heading = &piece->heading;
    if (slice_take_prefix(&text, debugger_banner)) {
        heading->is_from_debugger = true;
        heading->pid.known = slice_take_decimal(&text, &heading->pid.value);
    } else if (slice_take_prefix(&text, banner)) {
        slice_drop_suffix(&text, ":");
        heading->runtime = arena_copy(piece->arena, text);
    } else {
        return false;
    }
    heading->is_present = true;
    return true;
}

/* "2022-01-18 17:46:18" in local time, or "2022-01-18T16:46:18.123456Z". */
bool heading_read_time(struct heading *heading, struct slice text)
{
    struct tm when = {0};
    if (!java_take_time_part(&text, "", 9999, &when.tm_year) ||
        !java_take_time_part(&text, "-", 12, &when.tm_mon) ||
        !java_take_time_part(&text, "-", 31, &when.tm_mday) ||
        !java_take_time_part(&text, slice_starts_with(text, "T") ? "T" : " ", 23, &when.tm_hour) ||
        !java_take_time_part(&text, ":", 59, &when.tm_min) || !slice_take_prefix(&text, ":"))
        return false;

    double seconds;
    bool is_utc = slice_drop_suffix(&text, "Z");
    if (!slice_take_real(&text, &seconds) || seconds >= 61 || text.size > 0)
        return false;

    when.tm_year -= 1900;
    when.tm_mon -= 1;
    heading->time = known_real((double)timegm(&when) + seconds);
    heading->time_is_utc = is_utc;
    return true;
}

bool heading_read_detail(struct piece *piece, struct slice text)
{
    struct heading *heading = &piece->heading;
    if (slice_take_prefix(&text, "JVM version is ")) {
        heading->runtime = arena_copy(piece->arena, text);
        return true;
    }
    if (slice_starts_with(text, "_java_thread_list=") &&
        slice_split(text, "length=", NULL, &text)) {
        struct integer *count = &heading->java_thread_count;
        count->known = slice_take_decimal(&text, &count->value);
        return true;
    }
    return false;
}
