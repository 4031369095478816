#include "parsers/formats.h"

#include "base/parallel.h"
#include "parsers/bp/bp.h"
#include "parsers/bundle.h"
#include "parsers/text/text.h"
#include "schema/case.h"
#include "schema/merge.h"

void formats_explain(const struct input_reader *reader, const char *name, const char *format, ...)
{
    if (!reader->options.explain)
        return;
    CLEANUP(buffer_release) struct buffer remark = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&remark, format, arguments);
    va_end(arguments);
    reader->options.explain(NULL, name, remark.data);
}

static struct error *read_text(struct delivery *delivery, struct source *source)
{
    const struct input_options *options = &delivery->reader->options;
    struct text_options text = {
        .format = options->format,
        .max_line_size = options->max_line_size,
        .explain = options->explain,
    };
    return text_read(source, &text, delivery_sink(delivery));
}

static struct error *read_core(struct delivery *delivery, struct source *source)
{
    struct core_options options = delivery->reader->core;
    options.search.bundle = delivery->programs;
    return core_read(source, &options, delivery_sink(delivery));
}

/* SQLite reads a file or memory, so one from a stream is mapped from a spool. */
static struct error *read_case(struct delivery *delivery, struct source *source)
{
    CLEANUP(spool_close) struct spool spool = {0};
    CLEANUP(file_range_unmap) struct slice bytes = {0};
    CLEANUP(db_close) struct db saved = {0};
    if (source->can_reopen) {
        TRY(case_open_source(&saved, source->path));
    } else {
        struct file_range range;
        TRY(spool_add(&spool, source, &range));
        TRY(source_check(source));
        TRY(file_range_map(range, true, &bytes));
        TRY(case_open_source_bytes(&saved, (char *)bytes.data, bytes.size));
    }
    struct db *db = delivery_case(delivery);
    int64_t last_id = db_run(db, "SELECT max(id) FROM dumps", NO_VALUES);
    TRY(merge_case(db, &saved));
    case_note_origin(db, last_id, source->path);
    return NULL;
}

/* Text may hold its evidence anywhere, so it has no test, and is what remains. */
static const struct format {
    const char *name;
    const char *description;
    const char *sign;
    bool (*recognises)(struct slice head);
    struct error *(*read)(struct delivery *delivery, struct source *source);
} formats[] = {
    {FORMAT_CASE, "a saved case", "SQLite header", case_has_header, read_case},
    {FORMAT_CORE, "a core dump or program", "ELF header", bundle_recognises, read_core},
};

/* Files that people will try, and that are better named than searched for text. */
static const struct unread_kind {
    size_t offset;
    const char *magic;
    const char *explanation;
    bool is_dump; /* it is worth a message even inside a directory */
} unread_kinds[] = {
    {0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive: unpack it first"},
    {0, "Rar!\x1a\x07", "a RAR archive: unpack it first"},
    {0, "SQLite format 3", "a SQLite database, but not a triage case"},
    {0, "\xcf\xfa\xed\xfe", "a macOS (Mach-O) core dump or program; only Linux cores are read"},
    {0, "MDMP\x93\xa7", "a Windows minidump; only Linux cores are read", true},
    {0, "PAGEDU", "a Windows kernel dump; only Linux cores are read", true},
    {4, "\x0f\xee\xdd\xb1", "an AIX core dump; only Linux cores are read", true},
    {4, "\x0f\xee\xdd\xb2", "an AIX core dump; only Linux cores are read", true},
};

/* Our reports quote dumps, and would pass for fragments of them. */
bool formats_is_own_report(struct slice head)
{
    static const struct {
        const char *start;
        const char *mark;
    } reports[] = {
        {"{\n  \"format\": 1,\n", ""},
        {"### triage: ", ""},
        {"<!DOCTYPE html>", "\n<title>triage: "},
        {"<?xml ", "<testsuite name=\"triage\" "},
    };
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        if (slice_starts_with(head, reports[i].start) &&
            (!*reports[i].mark || slice_contains(head, reports[i].mark)))
            return true;
    }

    /* In the text report, the first line is a severity, a message and "[rule, confidence]". */
    struct slice line = slice_take_until(&head, "\n");
    struct slice tag;
    return (slice_starts_with(line, "error    ") || slice_starts_with(line, "warning  ") ||
            slice_starts_with(line, "note     ")) &&
           slice_split_last(line, "  [", NULL, &tag) &&
           (slice_contains(tag, ", proved") || slice_contains(tag, ", likely") ||
            slice_contains(tag, ", possible"));
}

static const struct format *find_format(struct slice head)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].recognises(head))
            return &formats[i];
    }
    return NULL;
}

static const struct unread_kind *find_unread_kind(struct slice head)
{
    for (size_t i = 0; i < COUNT_OF(unread_kinds); i++) {
        if (slice_starts_with(slice_from(head, unread_kinds[i].offset), unread_kinds[i].magic))
            return &unread_kinds[i];
    }
    return NULL;
}

void formats_add_names(struct buffer *out)
{
    text_add_format_names(out);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_add_format(out, ", %s", formats[i].name);
    buffer_add(out, ", " FORMAT_BP);
}

struct error *formats_check_name(const char *name)
{
    bool is_known = text_has_format(name) || strcmp(name, FORMAT_BP) == 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        is_known |= strcmp(name, formats[i].name) == 0;
    if (is_known)
        return NULL;

    CLEANUP(buffer_release) struct buffer names = {0};
    formats_add_names(&names);
    return error_new("expected one of %s, found '%s'", names.data, name);
}

bool formats_allow(const struct input_options *options, const char *name)
{
    return !options->format || strcmp(options->format, name) == 0;
}

bool formats_recognise(struct slice head)
{
    return find_format(head) || find_unread_kind(head);
}

static struct error *refuse_other_format(const struct input_options *options)
{
    return error_unrecognised("is not of the format '%s', which --input-format asks for",
                              options->format);
}

struct error *formats_read(struct delivery *delivery, struct source *source, bool is_named)
{
    const struct input_reader *reader = delivery->reader;
    const struct input_options *options = &reader->options;
    struct slice head = source_head(source);
    if (head.size == 0)
        return error_unrecognised("is empty");
    bool wants_text = options->format && text_has_format(options->format);
    if (wants_text && (is_named || !formats_recognise(head)))
        return read_text(delivery, source);

    const struct format *format = find_format(head);
    if (format && formats_allow(options, format->name)) {
        formats_explain(reader, source->path, "taken for %s, by its %s", format->description,
                        format->sign);
        return format->read(delivery, source);
    }
    if (options->format)
        return refuse_other_format(options);

    if (formats_is_own_report(head))
        return error_unrecognised("is a report of triage; give the evidence, or a saved case");

    const struct unread_kind *kind = find_unread_kind(head);
    if (!kind)
        return read_text(delivery, source);
    return kind->is_dump ? error_new("is %s", kind->explanation)
                         : error_unrecognised("is %s", kind->explanation);
}

struct error *formats_read_output(struct delivery *delivery, const struct file_tree *tree,
                                  const char *path)
{
    const struct input_reader *reader = delivery->reader;
    /* Those in an archive too are read one at a time. */
    parallel_take_turn();
    if (!formats_allow(&reader->options, FORMAT_BP))
        return refuse_other_format(&reader->options);
    TRY(bp_read(tree, path, reader->options.is_deep, delivery_sink(delivery)));

    CLEANUP(arena_release) struct arena arena = {0};
    formats_explain(reader, file_tree_name(tree, &arena, path),
                    "taken for a BP output, by the names and contents of its files");
    return NULL;
}
