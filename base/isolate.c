#include "base/isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

/* Only the pages that are used cost anything. */
static const size_t largest_region = (size_t)4 << 30;
static const size_t smallest_region = (size_t)16 << 20;

enum {
    EXIT_OUT_OF_MEMORY = 12,
    /* A child that waits uses no CPU. It gets longer, since it may be fetching debug files. */
    WAITING_FACTOR = 15,
};

struct outcome {
    bool is_complete;
    void *result;
    const char *message;
    enum error_kind kind;
    struct arena arena;
    alignas(max_align_t) char bytes[];
};

static bool map_region(struct isolation *isolation)
{
    for (size_t size = largest_region; size >= smallest_region; size /= 4) {
        void *region = mmap(NULL, size, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (region != MAP_FAILED) {
            *isolation = (struct isolation){region, size};
            return true;
        }
    }
    return false;
}

static void exit_for_lack_of_memory(void)
{
    _exit(EXIT_OUT_OF_MEMORY);
}

static void limit_child(unsigned cpu_seconds)
{
    memory_on_exhaustion(exit_for_lack_of_memory);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Our own core could land on top of the one that we are reading. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(SIGXCPU, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    alarm(WAITING_FACTOR * cpu_seconds);
    setrlimit(RLIMIT_CPU, &(struct rlimit){cpu_seconds, cpu_seconds + 1});
}

static _Noreturn void run_child(struct outcome *outcome, isolated_work *work, void *context)
{
    struct error *error = work(context, &outcome->arena, &outcome->result);
    if (error) {
        outcome->message = arena_copy(&outcome->arena, slice_of(error->message));
        outcome->kind = error->kind;
    }
    outcome->is_complete = true;
    _exit(0);
}

static struct error *explain_death(int status, unsigned cpu_seconds)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        return error_new("the reader was stopped after %u s", cpu_seconds);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return error_new("the reader was stopped after %u s", WAITING_FACTOR * cpu_seconds);
    if (WIFSIGNALED(status))
        return error_new("the reader crashed (%s)", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY)
        return error_new("the reader ran out of memory");
    return error_new("the reader crashed (status %d)", WEXITSTATUS(status));
}

struct error *isolation_run(struct isolation *isolation, isolated_work *work, void *context,
                            unsigned cpu_seconds, void **result)
{
    isolation_release(isolation);
    if (!map_region(isolation))
        return error_from_errno("cannot start a reader");
    struct outcome *outcome = isolation->region;
    outcome->arena = arena_in_region(outcome->bytes, isolation->size - sizeof(*outcome));

    pid_t child = fork();
    if (child < 0)
        return error_from_errno("cannot start a reader");
    if (child == 0) {
        limit_child(cpu_seconds);
        run_child(outcome, work, context);
    }

    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    isolation->has_died = !outcome->is_complete;
    if (isolation->has_died)
        return explain_death(status, cpu_seconds);

    if (outcome->message) {
        struct error *error = error_new("%s", outcome->message);
        error->kind = outcome->kind;
        return error;
    }
    *result = outcome->result;
    return NULL;
}

void isolation_release(struct isolation *isolation)
{
    if (isolation->region)
        munmap(isolation->region, isolation->size);
    *isolation = (struct isolation){0};
}
