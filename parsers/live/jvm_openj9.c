/* An OpenJ9 javacore: SIGQUIT makes the JVM write one, and we look for it where it may appear. */
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "parsers/live/jvm.h"

struct lookout {
    struct snapshot *snapshot;
    VECTOR(const char *) directories;
    struct map earlier; /* files that were there before, by the hash of their path */
};

/* As the JVM sees it, which may be from inside a container. */
static void add_directory(struct lookout *lookout, struct slice path)
{
    struct snapshot *snapshot = lookout->snapshot;
    struct proc_path base =
        proc_path(snapshot->task, slice_starts_with(path, "/") ? "root" : "cwd");
    VECTOR_ADD(&snapshot->arena, lookout->directories,
               arena_format(&snapshot->arena, "%s/%.*s", base.text, SLICE_ARGS(path)));
}

static struct slice take_value(struct slice text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] != ',' && text.data[size] != ' ')
        size++;
    return slice_first(text, size);
}

/* -Xdump:directory=DIR and -Xdump:java:file=DIR/NAME, as an argument or inside a variable. */
static void add_from_options(struct lookout *lookout, struct slice text)
{
    struct slice rest;
    while (slice_split(text, "-Xdump:", NULL, &text)) {
        struct slice option = slice_take_word(&(struct slice){text.data, text.size});
        if (slice_split(option, "directory=", NULL, &rest))
            add_directory(lookout, take_value(rest));
        if (slice_split(option, "file=", NULL, &rest) &&
            slice_split_last(take_value(rest), "/", &rest, NULL))
            add_directory(lookout, rest);
    }
}

static void add_from_strings(struct lookout *lookout, struct slice strings)
{
    while (strings.size > 0) {
        struct slice entry = slice_of(strings.data);
        strings = slice_from(strings, entry.size + 1);
        if (slice_take_prefix(&entry, "IBM_JAVACOREDIR=") || slice_take_prefix(&entry, "TMPDIR="))
            add_directory(lookout, entry);
        else
            add_from_options(lookout, entry);
    }
}

/* The usual name is javacore.DATE.TIME.PID.NUMBER.txt. */
static bool may_be_its_javacore(const struct lookout *lookout, const char *name)
{
    struct snapshot *snapshot = lookout->snapshot;
    if (!strstr(name, "javacore"))
        return false;
    CLEANUP(buffer_release) struct buffer pid = {0};
    buffer_add_format(&pid, ".%" PRId64 ".", snapshot->status.inner_process_id.value);
    return strstr(name, pid.data) != NULL;
}

/* NULL if there is none. Whatever is met counts as old from then on. */
static const char *find_new_javacore(struct lookout *lookout)
{
    struct arena *arena = &lookout->snapshot->arena;
    const char *found = NULL;
    VECTOR_FOR_EACH (directory, lookout->directories) {
        DIR *entries = opendir(*directory);
        for (const struct dirent *entry; entries && (entry = readdir(entries));) {
            uint64_t key = hash_slice(hash_slice(0, slice_of(*directory)), slice_of(entry->d_name));
            if (map_get(&lookout->earlier, key) || !may_be_its_javacore(lookout, entry->d_name))
                continue;
            map_put(&lookout->earlier, arena, key, lookout);
            found = arena_format(arena, "%s/%s", *directory, entry->d_name);
        }
        if (entries)
            closedir(entries);
    }
    return found;
}

static bool read_if_complete(const char *path, struct buffer *text)
{
    static const size_t last_lines_size = 500;

    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if ((size_t)status.st_size != text->size) {
        buffer_truncate(text, 0);
        error_free(file_read(path, JVM_MAX_DUMP_SIZE, text));
    }
    size_t start = text->size > last_lines_size ? text->size - last_lines_size : 0;
    return slice_contains(slice_from(buffer_slice(text), start), "END OF DUMP");
}

struct error *openj9_request_dump(struct snapshot *snapshot, struct waiter waiter,
                                  struct jvm_dump *dump)
{
    struct lookout lookout = {snapshot};
    add_from_strings(&lookout, snapshot->arguments);
    add_from_strings(&lookout, proc_read(&snapshot->arena, snapshot->task, "environ"));
    add_directory(&lookout, slice_of("."));
    add_directory(&lookout, slice_of("/tmp"));
    find_new_javacore(&lookout);
    if (!process_name_signal(snapshot->name, SIGQUIT))
        return error_from_errno("cannot send it SIGQUIT");

    const char *path = NULL;
    double deadline = clock_seconds() + JVM_PATIENCE_SECONDS;
    while (clock_seconds() < deadline && !(path && read_if_complete(path, &dump->text))) {
        if (!waiter.wait(waiter.context, 5 * JVM_POLL_SECONDS))
            return error_new("the sampling was interrupted");
        path = path ? path : find_new_javacore(&lookout);
    }

    /* A hung JVM often gets only part of the way, and that part is worth having. */
    if (!path || dump->text.size == 0) {
        return error_new("no javacore appeared within %d s in its working directory, "
                         "IBM_JAVACOREDIR, an -Xdump directory, TMPDIR or /tmp",
                         JVM_PATIENCE_SECONDS);
    }
    CLEANUP(string_free) char *plain_path = snapshot->has_own_root ? NULL : file_real_path(path);
    dump->path = arena_copy(&snapshot->arena, slice_of(plain_path ? plain_path : basename(path)));
    return NULL;
}
