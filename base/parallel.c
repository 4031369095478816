#include "base/parallel.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    /* Beyond this, the work that is done in turn keeps the others waiting. */
    MOST_DEFAULT_JOBS = 8,
    /* That of a main thread. The default can be a quarter of it. */
    STACK_SIZE = 8 << 20,
    /* Under the limit on open files, each job is counted as needing so many. */
    DESCRIPTORS_PER_JOB = 16,
};

/* Under a limit on address space, each job is counted as needing this much. */
static const rlim_t address_space_per_job = (rlim_t)4 << 30;

struct team {
    parallel_task *task;
    void *context;
    size_t count;
    size_t next; /* the first task that has not been started */
    size_t turn; /* the first that has not ended */
    bool is_dismissed;
};

struct place {
    struct team *team; /* NULL outside a task */
    size_t index;
    bool has_turn;
};

static _Thread_local struct place own;

/* These guard every team, and the two counts below. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t change = PTHREAD_COND_INITIALIZER;

static size_t working_count = 1;
static size_t forking_count;

/* Fewer than `jobs` if the limit on a resource has no share for each. It may be 0. */
static size_t fit_jobs(size_t jobs, unsigned resource, rlim_t share)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur / share < jobs)
        return limit.rlim_cur / share;
    return jobs;
}

size_t parallel_default_jobs(void)
{
    cpu_set_t processors;
    size_t jobs = MOST_DEFAULT_JOBS;
    if (sched_getaffinity(0, sizeof(processors), &processors) == 0 &&
        (size_t)CPU_COUNT(&processors) < jobs)
        jobs = (size_t)CPU_COUNT(&processors);

    jobs = fit_jobs(jobs, RLIMIT_AS, address_space_per_job);
    return jobs ? jobs : 1;
}

/* Between stop_work() and resume_work() the caller has the mutex, and may only wait. */
static void stop_work(void)
{
    pthread_mutex_lock(&mutex);
    if (--working_count == 0 && forking_count > 0)
        pthread_cond_broadcast(&change);
}

static void resume_work(void)
{
    while (forking_count > 0)
        pthread_cond_wait(&change, &mutex);
    working_count++;
    pthread_mutex_unlock(&mutex);
}

void parallel_take_turn(void)
{
    if (!own.team || own.has_turn)
        return;
    stop_work();
    while (own.team->turn != own.index)
        pthread_cond_wait(&change, &mutex);
    resume_work();
    own.has_turn = true;
}

bool parallel_has_turn(void)
{
    if (!own.team || own.has_turn)
        return true;
    pthread_mutex_lock(&mutex);
    own.has_turn = own.team->turn == own.index;
    pthread_mutex_unlock(&mutex);
    return own.has_turn;
}

static bool start_task(struct team *team)
{
    pthread_mutex_lock(&mutex);
    own = (struct place){team, team->next++};
    pthread_mutex_unlock(&mutex);
    return own.index < team->count;
}

/* It gives way to a fork first: once the last task has ended, no helper may wait for one. */
static void end_task(struct team *team)
{
    parallel_take_turn();
    stop_work();
    resume_work();

    pthread_mutex_lock(&mutex);
    team->turn++;
    pthread_cond_broadcast(&change);
    pthread_mutex_unlock(&mutex);
}

static void run_tasks(struct team *team)
{
    struct place outer = own;
    while (start_task(team)) {
        team->task(team->context, own.index);
        end_task(team);
    }
    own = outer;
}

/* A thread takes locks as it starts, so it counts as working from before then. */
static void count_helpers(ptrdiff_t more)
{
    pthread_mutex_lock(&mutex);
    working_count += (size_t)more;
    pthread_cond_broadcast(&change);
    pthread_mutex_unlock(&mutex);
}

/* It takes locks as it ends too, so it ends only while its leader counts as working. */
static void *help(void *context)
{
    struct team *team = context;
    run_tasks(team);
    stop_work();
    while (!team->is_dismissed)
        pthread_cond_wait(&change, &mutex);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void dismiss_when_done(struct team *team)
{
    stop_work();
    while (team->turn < team->count)
        pthread_cond_wait(&change, &mutex);
    resume_work();

    pthread_mutex_lock(&mutex);
    team->is_dismissed = true;
    pthread_cond_broadcast(&change);
    pthread_mutex_unlock(&mutex);
}

/* Those that cannot be had are done without. */
static size_t start_helpers(struct team *team, pthread_t *helpers, size_t wanted)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    count_helpers((ptrdiff_t)wanted);
    size_t count = 0;
    while (count < wanted && pthread_create(&helpers[count], &attributes, help, team) == 0)
        count++;
    count_helpers((ptrdiff_t)count - (ptrdiff_t)wanted);
    pthread_attr_destroy(&attributes);
    return count;
}

void parallel_run(size_t jobs, size_t count, parallel_task *task, void *context)
{
    jobs = fit_jobs(jobs, RLIMIT_NOFILE, DESCRIPTORS_PER_JOB);
    if (jobs < 2 || count < 2) {
        for (size_t i = 0; i < count; i++)
            task(context, i);
        return;
    }

    parallel_take_turn();
    struct team team = {task, context, count};
    size_t wanted = (jobs < count ? jobs : count) - 1;
    pthread_t *helpers = memory_zeroed(wanted, sizeof(*helpers));
    size_t helper_count = start_helpers(&team, helpers, wanted);
    run_tasks(&team);
    dismiss_when_done(&team);
    for (size_t i = 0; i < helper_count; i++)
        pthread_join(helpers[i], NULL);
    free(helpers);
}

pid_t parallel_fork(void)
{
    stop_work();
    forking_count++;
    while (working_count > 0)
        pthread_cond_wait(&change, &mutex);

    pid_t child = fork();
    int cause = errno;
    if (child == 0) {
        own = (struct place){0};
        forking_count = 0;
        pthread_cond_init(&change, NULL);
    } else {
        forking_count--;
        pthread_cond_broadcast(&change);
    }
    resume_work();
    errno = cause;
    return child;
}

int parallel_wait(pid_t child)
{
    stop_work();
    pthread_mutex_unlock(&mutex);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    pthread_mutex_lock(&mutex);
    resume_work();
    return status;
}
