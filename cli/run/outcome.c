#include "cli/run/outcome.h"

#include <sys/wait.h>

#include "base/hash.h"
#include "base/units.h"
#include "schema/kernel.h"
#include "schema/writer.h"

static const char *name_signal(struct arena *arena, int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? arena_format(arena, "SIG%s", name) : arena_format(arena, "signal %d", signal);
}

static const char *describe(struct arena *arena, const struct run_row *run, enum ending ending)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (ending != ENDING_OWN)
        buffer_add(&text, ending == ENDING_STALL ? "was found silent" : "was still running");
    else if (run->signal_name)
        buffer_add_format(&text, "was killed by %s", run->signal_name);
    else
        buffer_add_format(&text, "exited with status %d", (int)run->exit_status.value);
    buffer_add(&text, " after ");
    units_add_duration(&text, run->seconds);
    return arena_format(arena, "%s %s", run->program, text.data);
}

static struct run_row *make_row(struct arena *arena, const struct outcome *outcome)
{
    struct run_row *run = ARENA_NEW(arena, struct run_row);
    run->program = basename(outcome->arguments.items[0]);
    run->seconds = outcome->seconds;
    if (outcome->has_status && WIFSIGNALED(outcome->status))
        run->signal_name = name_signal(arena, WTERMSIG(outcome->status));
    else if (outcome->has_status)
        run->exit_status = known_integer(WEXITSTATUS(outcome->status));

    if (outcome->ending == ENDING_OWN) {
        run->outcome = run->signal_name ? "signal" : "exit";
    } else {
        run->outcome = outcome->ending == ENDING_STALL ? "stall" : "timeout";
        run->limit_seconds = known_real(outcome->limit_seconds);
    }
    return run;
}

struct error *outcome_store(struct db *db, const struct outcome *outcome)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    CLEANUP(dump_release)
    struct dump dump = {
        .path = "run",
        .kind = "run",
        .pid = known_integer(outcome->command),
        .digest = hash_number(hash_number((uint64_t)outcome->command, (uint64_t)now.tv_sec),
                              (uint64_t)now.tv_nsec),
    };
    dump_set_time(&dump, now);
    dump.run = make_row(&dump.arena, outcome);
    dump.run->input_line = dump_add_record(&dump, (struct integer){0},
                                           describe(&dump.arena, dump.run, outcome->ending), NULL);

    CLEANUP(buffer_release) struct buffer line = {0};
    VECTOR_FOR_EACH (argument, outcome->arguments)
        buffer_add_format(&line, "%s%s", line.size ? " " : "", *argument);
    dump_add_property(&dump, "Command line", buffer_slice(&line));
    return writer_add_dump(db, &dump);
}
