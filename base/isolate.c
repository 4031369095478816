#include "base/isolate.h"

#include <malloc.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/parallel.h"

/* Only the pages that are used cost anything. */
static const size_t largest_region = (size_t)4 << 30;
static const size_t smallest_region = (size_t)16 << 20;

enum {
    EXIT_OUT_OF_MEMORY = 12,
    MEBIBYTE_SHIFT = 20,
};

struct outcome {
    bool is_complete;
    void *result;
    struct error error; /* if it has a message */
    struct arena arena;
    alignas(max_align_t) char bytes[];
};

static bool map_region(struct isolation *isolation, size_t wanted)
{
    for (size_t size = wanted; size == wanted || size >= smallest_region; size /= 4) {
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

/* What RLIMIT_DATA counts, and the stack. */
static size_t data_size(void)
{
    enum {
        DATA_FIELD = 5
    };

    CLEANUP(buffer_release) struct buffer text = {0};
    error_free(file_read("/proc/self/statm", BUFSIZ, &text));
    struct slice fields = buffer_slice(&text);
    for (int i = 0; i < DATA_FIELD; i++)
        slice_take_word(&fields);
    int64_t pages;
    if (slice_take_decimal(&fields, &pages))
        return (size_t)pages * (size_t)sysconf(_SC_PAGESIZE);
    struct mallinfo2 heap = mallinfo2();
    return heap.arena + heap.hblkhd;
}

static void limit_child(struct isolation_limits limits)
{
    static const double microseconds = 1e6;

    memory_on_exhaustion(exit_for_lack_of_memory);
    memory_require_all();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (limits.mebibytes > 0) {
        rlim_t size = data_size() + (limits.mebibytes << MEBIBYTE_SHIFT);
        setrlimit(RLIMIT_DATA, &(struct rlimit){size, size});
    }
    /* Our own core could land on top of the one that we are reading. */
    prctl(PR_SET_DUMPABLE, 0);

    if (signal(SIGINT, SIG_DFL) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
    signal(SIGXCPU, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    time_t whole = (time_t)limits.seconds;
    struct timeval delay = {whole, (suseconds_t)((limits.seconds - (double)whole) * microseconds)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
    if (limits.cpu_seconds > 0)
        setrlimit(RLIMIT_CPU, &(struct rlimit){limits.cpu_seconds, limits.cpu_seconds + 1});
}

static _Noreturn void run_child(struct outcome *outcome, isolated_work *work, void *context)
{
    struct error *error = work(context, &outcome->arena, &outcome->result);
    if (error) {
        outcome->error = *error;
        outcome->error.message = arena_copy(&outcome->arena, slice_of(error->message));
        if (error->excerpt)
            outcome->error.excerpt = arena_copy(&outcome->arena, slice_of(error->excerpt));
    }
    outcome->is_complete = true;
    _exit(0);
}

static struct error *explain_death(int status, struct isolation_limits limits)
{
    const char *subject = limits.subject;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        return error_new("%s was stopped after %u s", subject, limits.cpu_seconds);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return error_new("%s was stopped at its time limit of %g s", subject, limits.seconds);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
        return error_new("%s was interrupted", subject);
    if (WIFSIGNALED(status))
        return error_new("%s crashed (%s)", subject, strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != EXIT_OUT_OF_MEMORY)
        return error_new("%s crashed (status %d)", subject, WEXITSTATUS(status));
    if (limits.mebibytes > 0)
        return error_new("%s was stopped at its memory limit of %zu MiB", subject,
                         limits.mebibytes);
    return error_new("%s ran out of memory", subject);
}

static struct error *copy_error(const struct error *shared)
{
    struct error *error = memory_zeroed(1, sizeof(*error));
    *error = *shared;
    error->message = memory_copy_string(shared->message);
    error->excerpt = shared->excerpt ? memory_copy_string(shared->excerpt) : NULL;
    return error;
}

struct error *isolation_run(struct isolation *isolation, isolated_work *work, void *context,
                            struct isolation_limits limits, void **result)
{
    isolation_release(isolation);
    if (!map_region(isolation,
                    limits.mebibytes ? limits.mebibytes << MEBIBYTE_SHIFT : largest_region))
        return error_from_errno("cannot start %s", limits.subject);
    struct outcome *outcome = isolation->region;
    outcome->arena = arena_in_region(outcome->bytes, isolation->size - sizeof(*outcome));

    pid_t child = parallel_fork();
    if (child < 0)
        return error_from_errno("cannot start %s", limits.subject);
    if (child == 0) {
        limit_child(limits);
        run_child(outcome, work, context);
    }

    int status = parallel_wait(child);
    isolation->has_died = !outcome->is_complete;
    isolation->has_lacked_memory = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY;
    if (isolation->has_died)
        return explain_death(status, limits);
    if (outcome->error.message)
        return copy_error(&outcome->error);
    *result = outcome->result;
    return NULL;
}

void isolation_release(struct isolation *isolation)
{
    if (isolation->region)
        munmap(isolation->region, isolation->size);
    *isolation = (struct isolation){0};
}
