/* The pass over the lines: which section each is in, and where a report begins and ends. */
#include "parsers/hs_err/hs_err.h"

#include <stdlib.h>

#include "base/memory.h"
#include "parsers/hs_err/report.h"

struct reader {
    const struct text_origin *origin;
    struct report report;
    int64_t last_line; /* of the report */
    int64_t end_offset;
    struct error *error;
};

static const struct {
    const char *start;
    enum section section;
} headings[] = {
    {"Problematic frame:", SECTION_PROBLEMATIC_FRAME},
    {"Current CompileTask:", SECTION_COMPILE_TASK},
    {"Native frames:", SECTION_NATIVE_FRAMES},
    {"Java frames:", SECTION_JAVA_FRAMES},
    {"Java Threads:", SECTION_JAVA_THREADS},
    {"Heap:", SECTION_HEAP},
    {"Environment Variables:", SECTION_ENVIRONMENT},
    {"container (cgroup) information:", SECTION_CONTAINER},
    {"Registers:", SECTION_NONE},
    {"Other Threads:", SECTION_NONE},
    {"Heap Regions:", SECTION_NONE},
    {"Card table ", SECTION_NONE},
    {"Polling page:", SECTION_NONE},
    {"Event: ", SECTION_NONE},
    {"Signal Handlers:", SECTION_NONE},
    {"---------------  ", SECTION_NONE},
};

static void finish_report(struct reader *reader)
{
    struct report *report = &reader->report;
    struct dump *dump = &report->dump;
    if (!dump->event && (report->has_stack || report->has_current_thread_line))
        dump->event = "fault";

    if (dump->event && !reader->error) {
        if (report->has_banner && report->has_body && !report->has_ended) {
            struct damage cut = {"the report is cut short",
                                 {reader->origin->has_offsets, reader->end_offset},
                                 reader->last_line,
                                 .is_cut = true};
            VECTOR_ADD(&dump->arena, dump->damage, cut);
        }
        stacks_finish(report);
        dump->path = reader->origin->path;
        dump->kind = "hs_err";
        dump->is_fragment = !report->has_banner || !report->has_body;
        dump->world_stopped = known_integer(false);
        dump->crash.happened = true;
        reader->error = reader->origin->sink.accept(reader->origin->sink.context, dump);
    }
    dump_release(dump);
    *report = (struct report){0};
}

static bool starts_another_report(const struct report *report, struct slice text)
{
    if (error_is_banner(text))
        return report->dump.event || report->current;
    if (error_is_error_line(text))
        return report->has_error_line || report->has_stack || report->has_current_thread_line;
    if (slice_starts_with(text, "Current thread (0x"))
        return report->has_current_thread_line || report->has_stack;
    return slice_starts_with(text, "Native frames: (") && report->has_stack;
}

static bool read_heading(struct report *report, struct slice text)
{
    if (slice_equals(text, "Heap")) /* before JDK 8 */
        text = slice_of("Heap:");

    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        if (!slice_starts_with(text, headings[i].start))
            continue;
        report->section = headings[i].section;
        /* The Java frames are listed again, and this time all of them. */
        if (report->section == SECTION_JAVA_FRAMES && report->current)
            report->current->java_stack = (struct stack){0};
        report->has_body |= slice_contains(text, "  T H R E A D  ");
        return true;
    }
    return false;
}

static bool read_section_line(struct report *report, struct slice text)
{
    switch (report->section) {
    case SECTION_ERROR_MESSAGE:
        return error_read_message(report, text);
    case SECTION_COMPILE_TASK:
        return stacks_read_compile_task(report, text);
    case SECTION_PROBLEMATIC_FRAME:
    case SECTION_NATIVE_FRAMES:
    case SECTION_JAVA_FRAMES:
        return stacks_read_frame(report, text);
    case SECTION_JAVA_THREADS:
        return stacks_read_listed_thread(report, text);
    case SECTION_HEAP:
        return process_read_heap(report, text);
    case SECTION_CONTAINER:
        return process_read_container(report, text);
    default:
        return false;
    }
}

static bool read_public_line(struct report *report, struct slice text)
{
    if (error_read_line(report, text) || stacks_read_current_thread(report, text))
        return true;
    if (report->dump.event && process_read_line(report, text)) {
        if (report->section == SECTION_ERROR_MESSAGE)
            report->section = SECTION_NONE;
        return true;
    }
    return read_section_line(report, text);
}

static bool read_secret_line(struct report *report, struct slice text)
{
    return process_read_arguments(report, text) ||
           (report->section == SECTION_ENVIRONMENT && process_read_variable(report, text));
}

static struct slice without_hash(struct slice text)
{
    text = slice_trim(text);
    slice_take_prefix(&text, "#");
    return slice_trim(text);
}

static bool read_line(void *parser, const struct line *line)
{
    struct reader *reader = parser;
    struct report *report = &reader->report;
    struct slice text = without_hash(line->text);
    if (text.size == 0)
        return false;
    if (starts_another_report(report, text))
        finish_report(reader);

    report->line = line->number;
    if (report->has_ended) {
        /* Before JDK 9, the time follows the last section. */
        return report->has_body && !report->dump.uptime_seconds.known &&
               process_read_line(report, text);
    }
    report->has_ended = slice_starts_with(text, "vm_info:");
    if (!report->has_ended && !read_secret_line(report, text) && !read_heading(report, text)) {
        if (!read_public_line(report, text))
            return false;
        dump_keep_line(&report->dump, line->number, slice_trim(line->text));
    }
    reader->last_line = line->number;
    reader->end_offset = line->offset + (int64_t)line->text.size;
    return true;
}

static void *begin(const struct text_origin *origin)
{
    struct reader *reader = memory_zeroed(1, sizeof(*reader));
    reader->origin = origin;
    return reader;
}

static struct error *end(void *parser, UNUSED const struct line *last)
{
    struct reader *reader = parser;
    finish_report(reader);
    struct error *error = reader->error;
    free(reader);
    return error;
}

static bool is_current_thread(struct slice text)
{
    return slice_contains(text, "):") && slice_contains(text, "id=");
}

static bool is_legend(struct slice text)
{
    return slice_contains(text, "j=interpreted");
}

static bool find_start(struct slice line, size_t *start)
{
    static const struct {
        const char *opening;
        bool (*confirms)(struct slice text);
    } starts[] = {
        {"A fatal error ", error_is_banner},
        {"An unexpected error ", error_is_banner},
        {"There is insufficient ", error_is_banner},
        {"SIG", error_is_error_line},
        {"EXCEPTION_", error_is_error_line},
        {"Internal Error ", error_is_error_line},
        {"Out of Memory Error ", error_is_error_line},
        {"Current thread (0x", is_current_thread},
        {"Native frames: (", is_legend},
    };

    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct slice before;
        if (!slice_split(line, starts[i].opening, &before, NULL) ||
            !starts[i].confirms(slice_from(line, before.size)))
            continue;

        /* A sentence that quotes a banner has no "#" before it. */
        struct slice prefix = slice_trim_end(before);
        bool has_hash = slice_drop_suffix(&prefix, "#");
        *start = has_hash ? prefix.size : before.size;
        return has_hash || starts[i].confirms != error_is_banner;
    }
    return false;
}

static const char *const cues[] = {"Runtime", "HotSpot", "pid=", "JavaThread", "(J=", NULL};

const struct text_format hs_err_format = {"hs_err", cues, find_start, begin, read_line, end};
