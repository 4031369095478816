/* Reads a source line by line, in bounded memory. */
#pragma once

#include "parsers/text/encoding.h"

enum {
    MAX_LINE_SIZE = 4 * 1024 * 1024
};

struct line {
    struct slice text; /* without its end; valid until the next line is read */
    int64_t number;
    int64_t offset;
    bool is_overlong; /* the text is only as much as the limit allows */
    bool had_zeros;   /* a run of them, before the text was cleaned for a parser */
};

struct line_reader {
    struct decoder decoder;
    struct error *error; /* why reading stopped early; the caller may take it */
    char terminator;     /* 0 until some bytes have been seen */
    size_t max_line_size;
    char *bytes;
    size_t capacity;
    size_t start;   /* of the next line */
    size_t scanned; /* no terminator lies between start and here */
    size_t end;
    int64_t offset_of_bytes;
    int64_t line_count;
    bool at_end;
    bool in_overlong_line;
};

/* A size of 0 is the default. */
void line_reader_init(struct line_reader *reader, struct source *source, size_t max_line_size);
void line_reader_release(struct line_reader *reader);

/* False at the end of the input, or on an error. */
bool line_reader_next(struct line_reader *reader, struct line *line);

/* False if the input was converted, so that offsets are not those of the file. */
bool line_reader_has_offsets(const struct line_reader *reader);
