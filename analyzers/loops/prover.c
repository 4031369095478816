#include "analyzers/loops/prover.h"

#include <signal.h>

#include "analyzers/loops/record.h"
#include "analyzers/loops/search.h"
#include "analyzers/loops/traffic.h"
#include "analyzers/loops/wording.h"

/* Budgets are in operations, of which an instruction has about four. */
enum {
    THREAD_BUDGET = 8 << 20,
    DUMP_BUDGET = 48 << 20,
};

struct candidate {
    size_t thread;
    struct loop *loop; /* NULL if it turns out to be asleep for long */
    int64_t budget;    /* that it was last given */
    bool wants_more;
};

struct prover {
    struct code code;
    struct machine *machine;
    struct dump *dump;
    struct arena arena;
    VECTOR(struct candidate) candidates;
    struct accounts accounts;
    struct traffic traffic;
};

static bool is_asleep(const struct thread *thread)
{
    return thread->system_call && thread->state != THREAD_RUNNING;
}

/* The end of its CPU time is how many a loop comes to leave a core, and is no fault. */
static bool has_faulted(const struct dump *dump, const struct thread *thread)
{
    const struct crash *crash = &dump->crash;
    return thread->is_current && crash->happened && strcmp(crash->origin, "kernel") == 0 &&
           crash->signal.value != SIGXCPU;
}

static void record_obstacle(struct prover *prover, struct loop *loop)
{
    enum obstacle_kind kind = prover->machine->obstacle.kind;
    CLEANUP(buffer_release) struct buffer reason = {0};
    describe_obstacle(&reason, prover->machine);
    loop->reason = arena_copy(&prover->dump->arena, buffer_slice(&reason));
    loop->has_run_out = kind == OBSTACLE_WORK_LIMIT || kind == OBSTACLE_MEMORY_LIMIT;
    if (loop->has_run_out)
        loop->verdict = VERDICT_NO_REPEAT;
    else if (kind == OBSTACLE_CLOCK)
        loop->verdict = VERDICT_EXTERNAL;
}

static void replay(struct prover *prover, struct candidate *candidate, int64_t budget)
{
    struct machine *machine = prover->machine;
    struct loop *loop = candidate->loop;
    machine_start(machine, candidate->thread);
    int64_t period = search_for_cycle(machine, budget);
    *loop = (struct loop){loop->thread, .steps = machine->steps};
    candidate->budget = budget;
    candidate->wants_more = machine->obstacle.kind == OBSTACLE_WORK_LIMIT;

    if (period) {
        CLEANUP(cycle_release) struct cycle cycle;
        cycle_watch(&cycle, machine, period);
        traffic_add_replay(&prover->traffic, loop, &machine->overlay, true);
        record_cycle(&prover->accounts, loop, &cycle, candidate->thread);
    } else if (is_asleep(loop->thread) && machine->steps == 0) {
        candidate->loop = NULL;
        candidate->wants_more = false;
    } else {
        if (prover->candidates.count > 1)
            traffic_add_replay(&prover->traffic, loop, &machine->overlay, false);
        record_obstacle(prover, loop);
    }
}

static void consider(struct prover *prover, size_t index)
{
    const struct image *image = prover->code.image;
    struct image_thread thread = image->thread_at(image->context, index);
    traffic_add_sleeper(&prover->traffic, thread.row->wait.lock);
    if (is_asleep(thread.row) && code_of_system_call(&prover->code, thread.call_number)->obstacle)
        return;

    struct loop *loop = ARENA_NEW(&prover->dump->arena, struct loop);
    *loop = (struct loop){thread.row, .reason = "it took the fault that ended the process"};
    VECTOR_ADD(
        &prover->arena, prover->candidates,
        ((struct candidate){index, loop, .wants_more = !has_faulted(prover->dump, thread.row)}));
}

/* Shares out the work among the threads that want it, where that is much more than they had. */
static void run_round(struct prover *prover, int64_t work)
{
    int64_t count = 0;
    VECTOR_FOR_EACH (candidate, prover->candidates)
        count += candidate->wants_more;
    int64_t share = count && work / count < THREAD_BUDGET ? work / count : THREAD_BUDGET;
    VECTOR_FOR_EACH (candidate, prover->candidates) {
        if (candidate->wants_more && share >= 2 * candidate->budget)
            replay(prover, candidate, share);
    }
}

static void prover_release(struct prover *prover)
{
    machine_free(&prover->machine);
    code_release(&prover->code);
    traffic_release(&prover->traffic);
    arena_release(&prover->arena);
}

void prove_loops(const struct image *image, struct dump *dump)
{
    CLEANUP(prover_release)
    struct prover prover = {{image, processor_for(image)}, .dump = dump, .accounts = {dump}};
    if (!prover.code.processor)
        return;
    prover.machine = machine_new(&prover.code);
    for (size_t i = 0; i < image->thread_count; i++)
        consider(&prover, i);

    /* Most threads need next to nothing, and leave their share to the others. */
    run_round(&prover, THREAD_BUDGET);
    run_round(&prover, DUMP_BUDGET - prover.code.work);

    traffic_settle(&prover.traffic);
    VECTOR_FOR_EACH (candidate, prover.candidates) {
        if (candidate->loop)
            VECTOR_ADD(&dump->arena, dump->loops, candidate->loop);
    }
}
