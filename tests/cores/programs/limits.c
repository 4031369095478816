/* Overruns that the compiler's checks catch, resources that run out, and queues at an rwlock. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "scenario.h"

/* What strcpy() becomes under _FORTIFY_SOURCE, which has no effect at -O0. */
#define CHECKED_COPY(to, from) __builtin___strcpy_chk(to, from, sizeof(to))

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static const char *volatile long_name = "a name that is longer than its buffer";
static volatile int calls;

static FRAME void copy_unchecked(void)
{
    char name[16];
    volatile char *volatile end = name;
    for (const char *next = long_name; *next && next < long_name + 32; next++)
        *end++ = *next;
}

static FRAME void copy_checked(void)
{
    char name[16];
    CHECKED_COPY(name, long_name);
    puts(name);
}

static FRAME void open_all(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    abort();
}

static FRAME void allocate_too_much(void)
{
    static volatile size_t size = (size_t)1 << 60;
    volatile char *volatile block = malloc(size);
    block[0] = 1;
}

static FRAME void *read_table(void *unused)
{
    for (;;) {
        pthread_rwlock_rdlock(&table_lock);
        for (int i = 0; i < 10000; i++)
            calls++;
        pthread_rwlock_unlock(&table_lock);
    }
    return unused;
}

static FRAME void *write_table(void *unused)
{
    for (;;) {
        pthread_rwlock_wrlock(&table_lock);
        calls++;
        pthread_rwlock_unlock(&table_lock);
    }
    return unused;
}

static void use_table(void)
{
    start(write_table, NULL);
    for (int i = 0; i < 4; i++)
        start(read_table, NULL);
    sleep(1000);
}

static void stalled_rwlock(void)
{
    pthread_rwlock_rdlock(&table_lock);
    use_table();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"smashed-stack", copy_unchecked},
        {"fortified-copy", copy_checked},
        {"no-descriptors", open_all},
        {"no-memory", allocate_too_much},
        {"stalled-rwlock", stalled_rwlock},
        {"busy-rwlock", use_table},
        {NULL, NULL},
    };
    return run_scenario(scenarios, argc, argv);
}
