/* Locks that are not glibc's, in memory that can be mistaken for one of its objects. */
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scenario.h"

/* libgomp's waiters sleep on -1. */
static void critical_section(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp critical
        sleep(3600);
    }
}

static void *sleep_on(void *word)
{
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, *(uint32_t *)word, NULL);
    return NULL;
}

/* As an idle thread of Rust's is. */
static void parked(void)
{
    static _Alignas(8) uint32_t parker[16] = {UINT32_MAX};
    start(sleep_on, parker);
    sleep(3600);
}

/* The data that it guards lies where a mutex has its owner. */
static void guarded_numbers(void)
{
    static _Alignas(8) uint32_t lock_and_data[16] = {2, 0, 5, 7};
    start(sleep_on, lock_and_data);
    sleep(3600);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"critical-section", critical_section},
        {"parked", parked},
        {"guarded-numbers", guarded_numbers},
        {NULL},
    };
    return run_scenario(scenarios, argc, argv);
}
