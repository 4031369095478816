#include "parsers/archive/gzip.h"

#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"

enum {
    BLOCK_SIZE = 64 * 1024,
    WITH_GZIP_HEADER = 16,
};

struct gzip_reader {
    struct source *packed;
    z_stream stream;
    int status; /* of the last inflate() */
    char block[BLOCK_SIZE];
};

struct gzip_reader *gzip_open(struct source *packed)
{
    struct gzip_reader *reader = memory_zeroed(1, sizeof(*reader));
    reader->packed = packed;
    if (inflateInit2(&reader->stream, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK)
        memory_exhausted();
    return reader;
}

void gzip_close(struct gzip_reader *reader)
{
    if (reader)
        inflateEnd(&reader->stream);
    free(reader);
}

static struct error *refill(struct gzip_reader *reader)
{
    size_t size;
    TRY(source_read(reader->packed, reader->block, sizeof(reader->block), &size));
    reader->stream.next_in = (Bytef *)reader->block;
    reader->stream.avail_in = (uInt)size;
    return NULL;
}

/* What was unpacked before a fault is given out first, and the fault by the next call. */
struct error *gzip_read(struct gzip_reader *reader, char *into, size_t room, size_t *size)
{
    z_stream *stream = &reader->stream;
    stream->next_out = (Bytef *)into;
    stream->avail_out = room < UINT_MAX ? (uInt)room : UINT_MAX;

    for (*size = 0; *size == 0; *size = (size_t)((char *)stream->next_out - into)) {
        if (reader->status != Z_OK && reader->status != Z_STREAM_END) {
            return error_new("cannot decompress: the gzip data is %s",
                             reader->status == Z_BUF_ERROR ? "cut short" : "damaged");
        }
        if (stream->avail_in == 0)
            TRY(refill(reader));

        /* Another stream may follow. Anything else is padding, as gzip itself takes it. */
        if (reader->status == Z_STREAM_END) {
            if (stream->avail_in == 0 || *stream->next_in != (Bytef)GZIP_MAGIC[0])
                return NULL;
            inflateReset(stream);
        }
        reader->status = inflate(stream, Z_NO_FLUSH);
    }
    return NULL;
}
