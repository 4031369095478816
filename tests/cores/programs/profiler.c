/*
 * A library to preload, which hangs at exit. Its destructor holds the lock of its own malloc while
 * it runs an OpenMP loop, whose workers allocate.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");

static pthread_mutex_t profile_lock = PTHREAD_MUTEX_INITIALIZER;
static long call_count;
static _Thread_local bool is_reporting __attribute__((tls_model("initial-exec")));

void *malloc(size_t size)
{
    if (!is_reporting) {
        pthread_mutex_lock(&profile_lock);
        call_count++;
        pthread_mutex_unlock(&profile_lock);
    }
    return real_malloc(size);
}

__attribute__((destructor)) static void write_report(void)
{
    is_reporting = true;
    pthread_mutex_lock(&profile_lock);
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 8; i++) {
        void *volatile block = malloc(16);
        free(block);
    }
    pthread_mutex_unlock(&profile_lock);
}
