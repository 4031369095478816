#include "base/transfer.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

enum {
    BLOCK_SIZE = 64 << 10
};

/* The kernel does not copy between all file systems. A true failure will come again here. */
static ssize_t copy_by_hand(struct transfer *transfer, uint64_t done)
{
    char block[BLOCK_SIZE];
    size_t size = transfer->size - done < BLOCK_SIZE ? transfer->size - done : BLOCK_SIZE;
    ssize_t count = TEMP_FAILURE_RETRY(
        pread(transfer->source, block, size, (off_t)(transfer->source_offset + done)));
    if (count == 0)
        transfer->failure = ENODATA;
    else if (count < 0 ||
             !descriptor_write_at(transfer->target, (struct slice){block, (size_t)count},
                                  transfer->target_offset + done))
        transfer->failure = errno;
    return count;
}

static void *run(void *context)
{
    struct transfer *transfer = context;
    for (uint64_t done = 0; done < transfer->size && !transfer->failure;) {
        off64_t from = (off64_t)(transfer->source_offset + done);
        off64_t to = (off64_t)(transfer->target_offset + done);
        ssize_t count = copy_file_range(transfer->source, &from, transfer->target, &to,
                                        transfer->size - done, 0);
        done += (uint64_t)(count > 0 ? count : copy_by_hand(transfer, done));
    }
    return NULL;
}

void transfer_start(struct transfer *transfer)
{
    static const uint64_t worth_a_thread = 4 << 20;

    transfer->is_running = transfer->size >= worth_a_thread &&
                           pthread_create(&transfer->thread, NULL, run, transfer) == 0;
    if (!transfer->is_running)
        run(transfer);
}

int transfer_finish(struct transfer *transfer)
{
    if (transfer->is_running)
        pthread_join(transfer->thread, NULL);
    transfer->is_running = false;
    return transfer->failure;
}
