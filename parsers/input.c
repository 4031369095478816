#include "parsers/input.h"

#include <stdio.h>
#include <string.h>

#include "parsers/javacore/javacore.h"
#include "schema/case.h"
#include "schema/merge.h"
#include "schema/writer.h"

static struct error *store_dump(void *db, struct dump *dump)
{
    return writer_add_dump(db, dump);
}

static struct error *read_javacore(struct source *source, struct db *db)
{
    return javacore_read(source, (struct dump_sink){store_dump, db});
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

static struct error *read_case(struct source *source, struct db *db)
{
    CLEANUP(buffer_release) struct buffer bytes = {0};
    CLEANUP(db_close) struct db saved = {0};
    if (source->can_reopen) {
        TRY(case_open_source(&saved, source->path));
    } else {
        TRY(read_to_end(source, &bytes));
        TRY(case_open_source_bytes(&saved, bytes.data, bytes.size));
    }
    return merge_case(db, &saved);
}

/* Tried in order. Text may hold its evidence anywhere, so it has no test and comes last. */
static const struct format {
    bool (*recognises)(struct slice head);
    struct error *(*read)(struct source *source, struct db *db);
} formats[] = {
    {case_has_header, read_case},
    {NULL, read_javacore},
};

/* Files that people will try, and that are better named than searched for text. */
static const struct unread_kind {
    const char *magic;
    const char *explanation;
} unread_kinds[] = {
    {"\x1f\x8b", "compressed with gzip: unpack it first"},
    {"\xfd\x37zXZ", "compressed with xz: unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
    {"BZh9", "compressed with bzip2: unpack it first"},
    {"PK\x03\x04", "a zip archive: unpack it first"},
    {"\177ELF", "an ELF program or core dump, not a javacore or a saved case"},
    {"SQLite format 3", "a SQLite database, but not a triage case"},
};

static const struct unread_kind *find_unread_kind(struct slice head)
{
    for (size_t i = 0; i < COUNT_OF(unread_kinds); i++) {
        if (slice_starts_with(head, unread_kinds[i].magic))
            return &unread_kinds[i];
    }
    return NULL;
}

static struct error *refuse_by_head(struct slice head)
{
    if (head.size == 0)
        return error_unrecognised("is empty");
    const struct unread_kind *kind = find_unread_kind(head);
    return kind ? error_unrecognised("is %s", kind->explanation) : NULL;
}

static struct error *read_source(struct source *source, struct db *db)
{
    const struct format *format = formats;
    while (format->recognises && !format->recognises(source_head(source)))
        format++;
    if (!format->recognises)
        TRY(refuse_by_head(source_head(source)));
    return format->read(source, db);
}

struct error *input_read(struct db *db, const char *path)
{
    CLEANUP(source_close) struct source source;
    struct error *error = source_open(&source, path);
    if (!error)
        error = read_source(&source, db);
    return error_within(error, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
}

struct error *input_read_bytes(struct db *db, const char *name, struct slice bytes)
{
    struct source source;
    source_open_bytes(&source, name, bytes);
    return error_within(read_source(&source, db), "%s", name);
}

bool input_may_be_evidence(const char *path)
{
    CLEANUP(source_close) struct source source;
    CLEANUP(db_close) struct db scratch = {0};
    struct error *error = source_open(&source, path);
    if (!error)
        error = case_create(&scratch);
    if (!error)
        error = read_source(&source, &scratch);

    bool is_other =
        error && error->kind == ERROR_UNRECOGNISED && !find_unread_kind(source_head(&source));
    error_free(error);
    return !is_other;
}
