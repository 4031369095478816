#include "parsers/input.h"

#include <elf.h>
#include <stdio.h>

#include "parsers/decompress.h"
#include "parsers/javacore/javacore.h"
#include "schema/case.h"
#include "schema/merge.h"
#include "schema/writer.h"

struct reading {
    struct db *db;
    const struct core_options *options;
    bool is_unpacking;
};

static struct error *read_source(struct source *source, struct reading reading);

static struct error *store_dump(void *db, struct dump *dump)
{
    return writer_add_dump(db, dump);
}

static struct error *read_javacore(struct source *source, struct reading reading)
{
    return javacore_read(source, (struct dump_sink){store_dump, reading.db});
}

static bool is_elf(struct slice head)
{
    return slice_starts_with(head, ELFMAG);
}

static struct error *read_core(struct source *source, struct reading reading)
{
    return core_read(source, reading.options, (struct dump_sink){store_dump, reading.db});
}

static struct error *read_compressed(struct source *source, struct reading reading)
{
    /* A file can be made to decompress into itself. */
    if (reading.is_unpacking)
        return error_unrecognised("is compressed twice: unpack it first");
    reading.is_unpacking = true;

    CLEANUP(source_close) struct source unpacked;
    TRY(decompress_open(&unpacked, source));
    return read_source(&unpacked, reading);
}

static struct error *read_to_end(struct source *source, struct buffer *bytes)
{
    for (;;) {
        char block[BUFSIZ];
        size_t size;
        TRY(source_read(source, block, sizeof(block), &size));
        if (size == 0)
            return NULL;
        buffer_add_slice(bytes, (struct slice){block, size});
    }
}

static struct error *read_case(struct source *source, struct reading reading)
{
    CLEANUP(buffer_release) struct buffer bytes = {0};
    CLEANUP(db_close) struct db saved = {0};
    if (source->can_reopen) {
        TRY(case_open_source(&saved, source->path));
    } else {
        TRY(read_to_end(source, &bytes));
        TRY(case_open_source_bytes(&saved, bytes.data, bytes.size));
    }
    return merge_case(reading.db, &saved);
}

/* Text may hold its evidence anywhere, so it has no test, and is what remains. */
static const struct format {
    bool (*recognises)(struct slice head);
    struct error *(*read)(struct source *source, struct reading reading);
} formats[] = {
    {case_has_header, read_case},
    {is_elf, read_core},
    {decompress_recognises, read_compressed},
};

/* Files that people will try, and that are better named than searched for text. */
static const struct unread_kind {
    size_t offset;
    const char *magic;
    const char *explanation;
    bool is_dump; /* it is worth a message even inside a directory */
} unread_kinds[] = {
    {0, "PK\x03\x04", "a zip archive: unpack it first"},
    {257, "ustar", "a tar archive: unpack it first"},
    {0, "SQLite format 3", "a SQLite database, but not a triage case"},
    {0, "\xcf\xfa\xed\xfe", "a macOS (Mach-O) core dump or program; only Linux cores are read"},
    {0, "MDMP\x93\xa7", "a Windows minidump; only Linux cores are read", true},
    {0, "PAGEDU", "a Windows kernel dump; only Linux cores are read", true},
    {4, "\x0f\xee\xdd\xb1", "an AIX core dump; only Linux cores are read", true},
    {4, "\x0f\xee\xdd\xb2", "an AIX core dump; only Linux cores are read", true},
};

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

static struct error *read_source(struct source *source, struct reading reading)
{
    struct slice head = source_head(source);
    if (head.size == 0)
        return error_unrecognised("is empty");
    const struct format *format = find_format(head);
    if (format)
        return format->read(source, reading);

    const struct unread_kind *kind = find_unread_kind(head);
    if (!kind)
        return read_javacore(source, reading);
    return kind->is_dump ? error_new("is %s", kind->explanation)
                         : error_unrecognised("is %s", kind->explanation);
}

struct error *input_read(struct db *db, const char *path, const struct core_options *options)
{
    CLEANUP(source_close) struct source source;
    struct error *error = source_open(&source, path);
    if (!error)
        error = read_source(&source, (struct reading){db, options});
    return error_within(error, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
}

struct error *input_read_bytes(struct db *db, const char *name, struct slice bytes)
{
    static const struct core_options defaults;

    struct source source;
    source_open_bytes(&source, name, bytes);
    return error_within(read_source(&source, (struct reading){db, &defaults}), "%s", name);
}

static struct error *ignore_dump(UNUSED void *context, UNUSED struct dump *dump)
{
    return NULL;
}

bool input_may_be_evidence(const char *path)
{
    CLEANUP(source_close) struct source source;
    struct error *error = source_open(&source, path);
    if (!error && !find_format(source_head(&source)) && !find_unread_kind(source_head(&source)))
        error = javacore_read(&source, (struct dump_sink){ignore_dump, NULL});

    bool is_other = error && error->kind == ERROR_UNRECOGNISED;
    error_free(error);
    return !is_other;
}
