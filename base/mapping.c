#include "base/mapping.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

static volatile sig_atomic_t has_lost_page;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for the three below */
static uintptr_t page_size;
static size_t open_count;
static struct sigaction earlier_action;

static void replace_page(int signal, siginfo_t *details, UNUSED void *context)
{
    char *address = details->si_addr;
    has_lost_page = true;
    if (details->si_code <= 0 ||
        mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
        sigaction(signal, &earlier_action, NULL);
        raise(signal);
    }
}

struct error *mapping_open(const char *path, struct slice *bytes)
{
    /* Opening a pipe would wait for a writer. */
    CLEANUP(descriptor_close) int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return error_from_errno("cannot open %s", path);
    if (!S_ISREG(status.st_mode))
        return error_new("%s is not a regular file", path);
    return mapping_open_part(descriptor, 0, (size_t)status.st_size, path, bytes);
}

struct error *mapping_open_part(int descriptor, uint64_t offset, size_t size, const char *path,
                                struct slice *bytes)
{
    *bytes = slice_of("");
    if (size == 0)
        return NULL;
    void *start =
        mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_NORESERVE, descriptor, (off_t)offset);
    if (start == MAP_FAILED)
        return error_from_errno("cannot map %s", path);
    *bytes = (struct slice){start, size};

    pthread_mutex_lock(&mutex);
    if (open_count++ == 0) {
        page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
        struct sigaction action = {.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO};
        sigaction(SIGBUS, &action, &earlier_action);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

void mapping_close(struct slice bytes)
{
    if (bytes.size == 0)
        return;
    munmap((void *)bytes.data, bytes.size);
    pthread_mutex_lock(&mutex);
    if (--open_count == 0)
        sigaction(SIGBUS, &earlier_action, NULL);
    pthread_mutex_unlock(&mutex);
}

bool mapping_take_loss(void)
{
    bool has_lost = has_lost_page;
    has_lost_page = false;
    return has_lost;
}
