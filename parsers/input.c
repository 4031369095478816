/*
 * The order in which inputs are read, which alone decides the ids in a case. It goes by rounds:
 * first the files of some inputs, then the cores that had to wait for their programs.
 */
#include "parsers/input.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "parsers/archive/unpack.h"
#include "parsers/bp/bp.h"
#include "parsers/formats.h"
#include "parsers/procfs/copies.h"
#include "parsers/text/text.h"
#include "parsers/walk.h"

enum {
    /* Each may keep a temporary file open until its round ends. */
    DIRECTORIES_IN_ROUND = 64
};

/* It has one of a path, an error from listing a directory, and a file that was set aside. */
struct task {
    struct walk *walk;
    const char *path;
    struct error *error;
    const struct bundled_file *set_aside;
};

struct round {
    struct plan *plan;
    VECTOR(struct task) tasks;
    VECTOR(struct walk *) deferring;
    bool has_proc_copies;
};

struct plan {
    struct input_reader *reader;
    struct arena arena;
    VECTOR(struct round) rounds;
    struct walk *listed; /* the directory that is being listed */
    size_t done_count;
    size_t task_count;
};

static void plan_release(struct plan *plan)
{
    arena_release(&plan->arena);
}

static void add_task(struct plan *plan, struct task task)
{
    VECTOR_ADD(&plan->arena, VECTOR_LAST(plan->rounds)->tasks, task);
    plan->task_count++;
}

static void add_listed_file(void *context, const char *path, struct error *error)
{
    struct plan *plan = context;
    const struct input_reader *reader = plan->reader;
    if (error)
        add_task(plan, (struct task){plan->listed, .error = error});
    else if (!reader->is_excluded || !reader->is_excluded(reader->context, path))
        add_task(plan, (struct task){plan->listed, arena_copy(&plan->arena, slice_of(path))});
}

static struct round *round_for(struct plan *plan, const char *path)
{
    bool is_proc_copy = proc_copy_has_name(path);
    struct round *last = plan->rounds.count ? VECTOR_LAST(plan->rounds) : NULL;
    if (!last || last->deferring.count == DIRECTORIES_IN_ROUND ||
        last->has_proc_copies != is_proc_copy)
        VECTOR_ADD(&plan->arena, plan->rounds,
                   (struct round){plan, .has_proc_copies = is_proc_copy});
    return VECTOR_LAST(plan->rounds);
}

static void add_input(struct plan *plan, const char *path, bool is_only_one)
{
    struct round *round = round_for(plan, path);
    struct walk *walk = ARENA_NEW(&plan->arena, struct walk);
    walk_start(walk, plan->reader, path);
    walk->defers_cores = walk->is_directory || is_only_one;
    if (walk->defers_cores)
        VECTOR_ADD(&plan->arena, round->deferring, walk);

    plan->listed = walk;
    if (walk->is_directory)
        file_walk(path, add_listed_file, plan);
    else
        add_task(plan, (struct task){walk, path});
}

static void run_task(void *context, size_t index)
{
    struct round *round = context;
    const struct task *task = &round->tasks.items[index];
    if (task->error)
        walk_fail(task->walk, task->error);
    else if (task->set_aside)
        walk_visit_set_aside(task->walk, task->set_aside);
    else
        walk_visit(task->walk, task->path);
    if (!task->walk->defers_cores)
        walk_finish(task->walk);

    /* A core that is set aside is still to do. */
    struct plan *plan = round->plan;
    size_t waiting = 0;
    VECTOR_FOR_EACH (walk, round->deferring)
        waiting += task->set_aside ? 0 : (*walk)->bundle.cores.count;
    if (plan->reader->progress)
        plan->reader->progress(++plan->done_count, plan->task_count + waiting);
}

static void run_round(struct round *round)
{
    struct plan *plan = round->plan;
    const struct input_options *options = &plan->reader->options;
    /* Remarks are made on the way, and would come in any order. */
    size_t jobs = options->explain ? 1 : options->jobs;
    parallel_run(jobs, round->tasks.count, run_task, round);

    round->tasks.count = 0;
    VECTOR_FOR_EACH (walk, round->deferring) {
        bundled_files files = walk_files_set_aside(*walk);
        VECTOR_FOR_EACH (file, files)
            VECTOR_ADD(&plan->arena, round->tasks, (struct task){*walk, .set_aside = *file});
    }
    plan->task_count += round->tasks.count;
    parallel_run(jobs, round->tasks.count, run_task, round);

    VECTOR_FOR_EACH (walk, round->deferring)
        walk_finish(*walk);
}

/* A copy from /proc comes after the core that it serves. */
static int compare_paths(const void *first, const void *second)
{
    const char *a = *(const char *const *)first;
    const char *b = *(const char *const *)second;
    int order = proc_copy_has_name(a) - proc_copy_has_name(b);
    return order ? order : strcmp(a, b);
}

void input_read_all(struct input_reader *reader, const char **paths, size_t count)
{
    if (count == 0)
        return;
    qsort(paths, count, sizeof(*paths), compare_paths);

    CLEANUP(plan_release) struct plan plan = {reader};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(paths[i], paths[i - 1]) != 0)
            add_input(&plan, paths[i], count == 1);
    }
    VECTOR_FOR_EACH (round, plan.rounds)
        run_round(round);
}

void input_read(struct input_reader *reader, const char *path)
{
    input_read_all(reader, &path, 1);
}

static void keep_first_error(void *context, struct error *error)
{
    struct error **first = context;
    *first = error_prefer(*first, error);
}

struct error *input_read_bytes(struct db *db, const char *name, struct slice bytes)
{
    struct error *first = NULL;
    struct input_reader reader = {db, .fail = keep_first_error, .context = &first};
    struct walk walk = {&reader, name};
    walk_visit_bytes(&walk, bytes);
    walk_finish(&walk);
    return first;
}

static struct error *ignore_dump(UNUSED void *context, UNUSED struct dump *dump)
{
    return NULL;
}

bool input_may_be_evidence(const char *path)
{
    CLEANUP(string_free) char *output = bp_locate(path);
    if (output)
        return true;

    CLEANUP(source_close) struct source source;
    struct error *error = source_open(&source, path);
    struct slice head = source_head(&source);
    if (!error && formats_is_own_report(head))
        return false;
    if (!error && !formats_recognise(head) && !unpack_recognises(head))
        error =
            text_read(&source, &(struct text_options){0}, (struct dump_sink){ignore_dump, NULL});

    bool is_other = error && error->kind == ERROR_UNRECOGNISED;
    error_free(error);
    return !is_other;
}
