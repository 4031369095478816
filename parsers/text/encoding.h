/* Turning an input's bytes into UTF-8, on iconv. */
#pragma once

#include <iconv.h>

#include "base/buffer.h"
#include "parsers/source.h"

struct converter {
    bool is_open;
    iconv_t handle;
};

/* Opens it if iconv knows the charset, under this name or as a Windows code page. */
void converter_open(struct converter *converter, struct slice charset);
void converter_close(struct converter *converter);

/*
 * The line as UTF-8 with no NUL, in `out` unless it was so already. One that is not UTF-8 goes
 * through the converter, or is Latin-1 if that is NULL or closed. What is invalid becomes U+FFFD.
 */
struct slice encoding_clean_line(struct converter *converter, struct slice line,
                                 struct buffer *out);

/* A source whose bytes are converted if they are not a superset of ASCII: UTF-16 and EBCDIC. */
struct decoder {
    struct source *source;
    const char *charset; /* NULL if they are not converted */
    struct converter converter;
    bool is_ebcdic;
    char pending[SOURCE_HEAD_SIZE];
    size_t pending_size;
};

void decoder_init(struct decoder *decoder, struct source *source);
void decoder_release(struct decoder *decoder);

/* Like source_read(). `room` must be at least SOURCE_HEAD_SIZE. */
MUST_CHECK struct error *decoder_read(struct decoder *decoder, char *into, size_t room,
                                      size_t *size);
