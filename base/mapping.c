#include "base/mapping.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

/* SIGBUS goes to the thread that touched the page. */
static _Thread_local volatile sig_atomic_t has_lost_page;
static atomic_size_t open_count;
static atomic_size_t page_size;

static void replace_page(int signal, siginfo_t *details, UNUSED void *context)
{
    char *address = details->si_addr;
    has_lost_page = true;
    if (open_count == 0 || details->si_code <= 0 ||
        mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(signal);
    }
}

static void catch_lost_pages(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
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
    if (!mapping_open_range(descriptor, offset, size, false, bytes))
        return error_from_errno("cannot map %s", path);
    return NULL;
}

bool mapping_open_range(int descriptor, uint64_t offset, size_t size, bool is_writable,
                        struct slice *bytes)
{
    *bytes = slice_of("");
    if (size == 0)
        return true;
    void *start = mmap(NULL, size, PROT_READ | (is_writable ? PROT_WRITE : 0),
                       MAP_PRIVATE | MAP_NORESERVE, descriptor, (off_t)offset);
    if (start == MAP_FAILED)
        return false;
    *bytes = (struct slice){start, size};

    catch_lost_pages();
    open_count++;
    return true;
}

void mapping_close(struct slice bytes)
{
    if (bytes.size == 0)
        return;
    munmap((void *)bytes.data, bytes.size);
    open_count--;
}

bool mapping_take_loss(void)
{
    bool has_lost = has_lost_page;
    has_lost_page = false;
    return has_lost;
}
