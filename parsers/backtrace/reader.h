/* Cuts the lines of one process into pieces. */
#pragma once

#include "parsers/backtrace/incident.h"

/* The last frame, which the next line may go on with. */
struct open_frame {
    struct buffer text;
    struct printed_frame frame;
    struct buffer lines; /* as they came, each ended by a line feed */
    int64_t line_numbers[32];
    size_t line_count;
};

/* Zeroed, with `incidents.origin` set, it is ready. */
struct reader {
    struct incidents incidents;
    struct piece piece;
    struct open_frame open;
    struct buffer question; /* what the last command asked the debugger to print */
    int64_t prose_lines;    /* since the last line of ours */
    int64_t line;
};

/* The text is trimmed. Returns whether it is of this format. */
bool reader_read(struct reader *reader, struct slice text, int64_t number);

/* Moves last words that no stack has followed to the reader of the process that may have said them.
 */
void reader_pass_words(struct reader *from, struct reader *to);

/* Delivers what it has, and frees all that it holds but the error. It can go on being used. */
void reader_finish(struct reader *reader);
