#include "cli/run/leftovers.h"

#include <fcntl.h>
#include <fts.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "parsers/elf/headers.h"
#include "parsers/live/proc.h"
#include "schema/case.h"
#include "schema/merge.h"

enum {
    MAX_SEARCH_SECONDS = 10,
    MAX_LEFTOVERS = 50,
};

enum place {
    PLACE_WORKING,
    PLACE_GIVEN,
    PLACE_SHARED, /* where the kernel puts the cores of every process */
};

struct search {
    struct db *db;
    const struct options *options;
    struct timespec since;
    pid_t command;
    struct arena arena;
    size_t count;
};

struct timespec leftovers_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static bool is_new(const struct search *search, const struct stat *file)
{
    struct timespec time = file->st_mtim;
    return time.tv_sec > search->since.tv_sec ||
           (time.tv_sec == search->since.tv_sec && time.tv_nsec >= search->since.tv_nsec);
}

/* A core may have any name. */
static bool is_core(const char *path)
{
    char head[sizeof(Elf64_Ehdr)];
    CLEANUP(descriptor_close) int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    CLEANUP(arena_release) struct arena arena = {0};
    struct elf_headers headers;
    return file >= 0 && read(file, head, sizeof(head)) == sizeof(head) &&
           elf_read_headers(&arena, (struct slice){head, sizeof(head)}, &headers) &&
           headers.type == ET_CORE;
}

static bool is_evidence(const FTSENT *entry)
{
    struct slice name = slice_of(entry->fts_name);
    return slice_starts_with(name, "javacore") || slice_starts_with(name, "hs_err") ||
           is_core(entry->fts_accpath);
}

/* A file that only has the name of evidence is no trouble. */
static void complain(UNUSED void *context, struct error *error)
{
    if (error->kind == ERROR_UNRECOGNISED)
        error_free(error);
    else
        terminal_complain(error);
}

static pid_t id_in_core(struct db *found, const char *name)
{
    return (pid_t)db_run(found, "SELECT value FROM properties WHERE name = ?",
                         VALUES(as_text(name)));
}

/* What started before us is none of the command's. Pid 1 may be that of a container. */
static bool is_older_than_us(pid_t id)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct proc_stat theirs, ours;
    return id > 1 && proc_read_stat(&arena, (struct task){id, id}, &theirs) &&
           proc_read_stat(&arena, (struct task){getpid(), getpid()}, &ours) &&
           !theirs.is_kernel_thread && theirs.start_ticks < ours.start_ticks;
}

static bool is_wanted(const struct search *search, struct db *found, const char *path,
                      enum place place)
{
    int64_t pid = db_run(found,
                         "SELECT pid FROM processes JOIN dumps ON process_id = processes.id"
                         " WHERE kind = 'core'",
                         NO_VALUES);
    /* A crash that was caught needs no second telling. */
    if (db_run(search->db,
               "SELECT 1 FROM crashes JOIN dumps ON dumps.id = dump_id"
               " JOIN processes ON processes.id = process_id WHERE kind = 'capture' AND pid = ?",
               VALUES(as_int(pid))))
        return false;
    if (place == PLACE_GIVEN || pid == search->command)
        return true;

    pid_t group = id_in_core(found, "Process group");
    bool is_strangers = is_older_than_us(id_in_core(found, "Parent process")) ||
                        (group != getpgrp() && is_older_than_us(group));
    if (is_strangers && place == PLACE_WORKING)
        terminal_say("%s is passed over: the command did not start its process", path);
    return !is_strangers && (place == PLACE_WORKING || group == getpgrp());
}

/* A day allows for any time zone. */
static void warn_if_old(const struct search *search, struct db *found, const char *path)
{
    CLEANUP(query_close)
    struct query old = query_open(
        found,
        "SELECT date(taken_at) FROM dumps WHERE taken_at < datetime(?, 'unixepoch', '-1 day')",
        VALUES(as_int(search->since.tv_sec)));
    if (query_next(&old))
        terminal_say("%s is new, but is dated %s: it may be a copy from another run", path,
                     query_text(&old, 0));
}

static struct error *read_file(struct search *search, const char *path, enum place place)
{
    CLEANUP(db_close) struct db found;
    TRY(case_create(&found));
    struct input_reader reader = {&found, search->options->input, search->options->core, complain};
    input_read(&reader, path);
    if (!is_wanted(search, &found, path, place))
        return NULL;
    warn_if_old(search, &found, path);
    return merge_case(search->db, &found);
}

static bool is_worth_entering(const FTSENT *entry, enum place place)
{
    return entry->fts_level == FTS_ROOTLEVEL ||
           (place != PLACE_SHARED && strcmp(entry->fts_name, ".git") != 0 &&
            strcmp(entry->fts_name, "node_modules") != 0);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void search_directory(struct search *search, const char *directory, enum place place)
{
    char *roots[] = {arena_copy(&search->arena, slice_of(directory)), NULL};
    FTS *walk =
        fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, compare_names);
    if (!walk)
        return;

    VECTOR(const char *) paths = {0};
    double deadline = clock_seconds() + MAX_SEARCH_SECONDS;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (clock_seconds() > deadline) {
            terminal_say("the search of %s for what a crash left was given up after %d s",
                         directory, MAX_SEARCH_SECONDS);
            break;
        }
        struct slice path = slice_of(entry->fts_path);
        slice_take_prefix(&path, "./");
        if (entry->fts_info == FTS_D && !is_worth_entering(entry, place))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && is_new(search, entry->fts_statp) && is_evidence(entry))
            VECTOR_ADD(&search->arena, paths, arena_copy(&search->arena, path));
    }
    fts_close(walk);

    VECTOR_FOR_EACH (path, paths) {
        if (search->count++ < MAX_LEFTOVERS && !output_option_naming(search->options, *path))
            terminal_complain(read_file(search, *path, place));
    }
}

/* NULL if cores go to a program, or to each process's own directory. */
static const char *find_core_directory(struct arena *arena)
{
    struct slice pattern = proc_read_path(arena, "/proc/sys/kernel/core_pattern");
    struct slice directory;
    if (!slice_starts_with(pattern, "/") || !slice_split_last(pattern, "/", &directory, NULL))
        return NULL;
    return arena_format(arena, "%.*s/", SLICE_ARGS(directory));
}

void leftovers_collect(struct db *db, const struct options *options, struct timespec since,
                       pid_t command)
{
    struct search search = {db, options, since, command};
    search_directory(&search, ".", PLACE_WORKING);
    VECTOR_FOR_EACH (place, options->run.places)
        search_directory(&search, *place, PLACE_GIVEN);
    const char *core_directory = find_core_directory(&search.arena);
    if (core_directory)
        search_directory(&search, core_directory, PLACE_SHARED);

    if (search.count > MAX_LEFTOVERS)
        terminal_say("of %zu files that crashes left, only %d were read", search.count,
                     MAX_LEFTOVERS);
    arena_release(&search.arena);
}
