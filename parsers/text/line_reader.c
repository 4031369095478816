#include "parsers/text/line_reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Small enough to stay in the processor's cache between the read and the scan. */
enum {
    FIRST_CAPACITY = 128 * 1024
};

void line_reader_init(struct line_reader *reader, struct source *source, size_t max_line_size)
{
    *reader = (struct line_reader){.capacity = FIRST_CAPACITY,
                                   .max_line_size = max_line_size ? max_line_size : MAX_LINE_SIZE};
    reader->bytes = memory_resize(NULL, reader->capacity, 1);
    decoder_init(&reader->decoder, source);
}

void line_reader_release(struct line_reader *reader)
{
    decoder_release(&reader->decoder);
    error_free(reader->error);
    free(reader->bytes);
    *reader = (struct line_reader){0};
}

bool line_reader_has_offsets(const struct line_reader *reader)
{
    return !reader->decoder.converter.is_open;
}

static void refill(struct line_reader *reader)
{
    if (reader->start > 0) {
        memmove(reader->bytes, reader->bytes + reader->start, reader->end - reader->start);
        reader->offset_of_bytes += (int64_t)reader->start;
        reader->end -= reader->start;
        reader->start = 0;
    }
    reader->scanned = reader->end;

    if (reader->capacity - reader->end < SOURCE_HEAD_SIZE) {
        reader->capacity *= 2;
        reader->bytes = memory_resize(reader->bytes, reader->capacity, 1);
    }

    size_t size = 0;
    reader->error = decoder_read(&reader->decoder, reader->bytes + reader->end,
                                 reader->capacity - reader->end, &size);
    reader->end += size;
    reader->at_end = size == 0;

    /* Only where there is no line feed at all: elsewhere a CR may be part of a thread's name. */
    struct slice head = {reader->bytes, reader->end};
    if (!reader->terminator) {
        bool has_only_returns = !slice_contains(head, "\n") && slice_contains(head, "\r") &&
                                !memchr(head.data, '\0', head.size);
        reader->terminator = has_only_returns ? '\r' : '\n';
    }
}

static void give_line(struct line_reader *reader, size_t end, size_t next, struct line *line)
{
    size_t size = end - reader->start;
    line->is_overlong = size > reader->max_line_size;
    line->text.data = reader->bytes + reader->start;
    line->text.size = line->is_overlong ? reader->max_line_size : size;
    line->number = reader->line_count;
    line->offset = reader->offset_of_bytes + (int64_t)reader->start;
    reader->start = reader->scanned = next;
}

/*
 * The rest of an overlong line comes as further overlong pieces with the same number and no
 * text, so that a caller can give up on an endless one.
 */
static void give_piece(struct line_reader *reader, size_t end, size_t next, struct line *line)
{
    if (!reader->in_overlong_line)
        reader->line_count++;
    give_line(reader, end, next, line);
    if (reader->in_overlong_line) {
        line->text.size = 0;
        line->is_overlong = true;
    }
    reader->in_overlong_line = end == next;
}

bool line_reader_next(struct line_reader *reader, struct line *line)
{
    for (;;) {
        const char *found = memchr(reader->bytes + reader->scanned, reader->terminator,
                                   reader->end - reader->scanned);
        if (found) {
            size_t end = (size_t)(found - reader->bytes);
            give_piece(reader, end, end + 1, line);
            return true;
        }

        size_t size = reader->end - reader->start;
        if (size > reader->max_line_size || (reader->at_end && size > 0)) {
            give_piece(reader, reader->end, reader->end, line);
            return true;
        }
        if (reader->at_end)
            return false;
        refill(reader);
    }
}
