#include "parsers/bp/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

enum {
    /* Below this, the system calls cost more than the copying. */
    MIN_KERNEL_COPY = 64 << 10,
    MAX_PENDING = 256 << 10,
    PROGRESS_STRIDE = 32 << 20,
};

bool progress_add(struct progress *progress, uint64_t bytes)
{
    progress->done += bytes;
    if (progress->report && progress->done >= progress->next_report && !progress->is_abandoned) {
        progress->is_abandoned = !progress->report(progress->done, progress->total);
        progress->next_report = progress->done + PROGRESS_STRIDE;
    }
    return !progress->is_abandoned;
}

void sink_open(struct sink *sink, int descriptor, struct progress *progress)
{
    *sink =
        (struct sink){progress, descriptor, descriptor < 0 ? errno : 0, .source_descriptor = -1};
}

static void write_now(struct sink *sink, struct slice bytes)
{
    sink_write_ahead(sink, sink->flushed_size, bytes);
    sink->flushed_size += bytes.size;
}

static void flush_pending(struct sink *sink)
{
    write_now(sink, buffer_slice(&sink->pending));
    buffer_truncate(&sink->pending, 0);
}

static void add_pending(struct sink *sink, struct slice bytes)
{
    if (sink->pending.size + bytes.size > MAX_PENDING)
        flush_pending(sink);
    if (bytes.size > MAX_PENDING)
        write_now(sink, bytes);
    else
        buffer_add_slice(&sink->pending, bytes);
}

static void finish_transfer(struct sink *sink)
{
    int failure = transfer_finish(&sink->transfer);
    sink->failure = sink->failure ? sink->failure : failure;
}

static void copy_range(struct sink *sink, int source, uint64_t offset, uint64_t size)
{
    flush_pending(sink);
    finish_transfer(sink);
    sink->transfer = (struct transfer){source, offset, sink->descriptor, sink->flushed_size, size};
    sink->flushed_size += size;
    if (!sink->failure)
        transfer_start(&sink->transfer);
}

static void flush_run(struct sink *sink)
{
    if (sink->run_size == 0)
        return;
    if (sink->run_size >= MIN_KERNEL_COPY && sink->source_descriptor < 0 &&
        !sink->source->is_member)
        sink->source_descriptor = open(sink->source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (sink->run_size >= MIN_KERNEL_COPY && sink->source_descriptor >= 0)
        copy_range(sink, sink->source_descriptor, sink->run_offset, sink->run_size);
    else
        add_pending(sink,
                    (struct slice){sink->source->bytes.data + sink->run_offset, sink->run_size});
    sink->run_size = 0;
}

void sink_write(struct sink *sink, struct slice bytes)
{
    flush_run(sink);
    add_pending(sink, bytes);
    sink->size += bytes.size;
}

void sink_write_ahead(struct sink *sink, uint64_t offset, struct slice bytes)
{
    if (!sink->failure && !descriptor_write_at(sink->descriptor, bytes, offset))
        sink->failure = errno;
}

void sink_skip(struct sink *sink, uint64_t size)
{
    flush_run(sink);
    flush_pending(sink);
    sink->flushed_size += size;
    sink->size += size;
}

void sink_pad(struct sink *sink, uint64_t size)
{
    static const char zeros[STRIPE_UNIT];
    while (sink->size < size)
        sink_write(sink, slice_first((struct slice){zeros, sizeof(zeros)}, size - sink->size));
}

void sink_copy(struct sink *sink, const struct bp_file *source, uint64_t offset, uint64_t size)
{
    if (source != sink->source || offset != sink->run_offset + sink->run_size)
        flush_run(sink);
    if (source != sink->source) {
        finish_transfer(sink);
        descriptor_close(&sink->source_descriptor);
    }
    sink->source = source;
    sink->size += size;

    for (uint64_t end = offset + size; offset < end && !sink->failure;) {
        uint64_t count = end - offset < PROGRESS_STRIDE ? end - offset : PROGRESS_STRIDE;
        sink->run_offset = offset - sink->run_size;
        sink->run_size += count;
        offset += count;
        if (sink->run_size >= PROGRESS_STRIDE)
            flush_run(sink);
        if (!progress_add(sink->progress, count))
            sink->failure = ECANCELED;
    }
}

void sink_copy_back(struct sink *sink, struct sink *source, uint64_t offset, uint64_t size)
{
    flush_pending(source);
    flush_run(sink);
    sink->failure = sink->failure ? sink->failure : source->failure;
    copy_range(sink, source->descriptor, offset, size);
    finish_transfer(sink);
    sink->size += size;
}

int sink_close(struct sink *sink)
{
    if (!sink->progress)
        return 0;
    flush_run(sink);
    flush_pending(sink);
    finish_transfer(sink);
    buffer_release(&sink->pending);
    descriptor_close(&sink->source_descriptor);

    /* A network file system may find only now that it is full. */
    if (sink->descriptor >= 0 && close(sink->descriptor) != 0 && !sink->failure)
        sink->failure = errno;
    sink->progress = NULL;
    return sink->failure;
}
