/*
 * One frame as some tool prints it:
 *
 *   gdb       #3  0x00005581 in parse (text=0x0) at parse.c:12
 *   eu-stack  #3  0x00005581 parse - app
 *   lldb      frame #3: 0x00005581 app`parse(text=0x0) at parse.c:12:5
 *   gfortran  #3  0x5581 in parse at parse.f90:12
 *   glibc     3: ./app(parse+0x1c) [0x5581]
 */
#pragma once

#include "schema/db.h"

enum dialect {
    DIALECT_UNKNOWN, /* a number and an address, which several tools print */
    DIALECT_GDB,
    DIALECT_EU_STACK,
    DIALECT_LLDB,
    DIALECT_GFORTRAN,
    DIALECT_GLIBC,
};

/* Its slices point into the text that was parsed. */
struct printed_frame {
    enum dialect dialect;
    struct integer number;
    struct integer address;
    struct slice function;
    struct slice arguments; /* without their parentheses */
    struct slice module;
    struct integer module_offset;
    struct slice file;
    struct integer line;
    bool is_inlined;
    bool is_signal;
    bool is_open;     /* it stops short, so the next line may hold the rest */
    bool is_doubtful; /* ordinary text can look like this */
    int64_t input_line;
};

/* The text starts with the frame. */
bool printed_frame_parse(struct slice text, struct printed_frame *frame);
bool printed_frame_parse_gdb(struct slice text, struct printed_frame *frame);

/* A line of glibc's is known by its end. `start` is where its number or else its module is. */
bool printed_frame_parse_glibc(struct slice text, struct printed_frame *frame, size_t *start);

/* What to put between the frame's text and a line that goes on with it; NULL if it does not. */
const char *printed_frame_joint(const struct printed_frame *frame, struct slice line);

/* What follows "name=", up to the end of all the arguments. Empty if there is none. */
struct slice printed_frame_argument(const struct printed_frame *frame, const char *name);

/* The same as a number, in decimal or with "0x". */
struct integer printed_frame_number(const struct printed_frame *frame, const char *name);

/* The function without C++ parameters, glibc's prefixes or leading underscores. */
struct slice printed_frame_plain_name(const struct printed_frame *frame);

/* "file:line", perhaps with a column. */
bool printed_frame_set_source(struct printed_frame *frame, struct slice text);

/* With "0x". Returns the number of digits, or 0. */
size_t take_address(struct slice *text, struct integer *address);

static inline bool is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

/* The list ends with NULL. A * at the end of an entry stands for any text. */
bool is_one_of(struct slice text, const char *const *list);

/* Whether the process printed the stack itself, and so shows one thread and the code that prints.
 */
static inline bool is_self_printed(enum dialect dialect)
{
    return dialect == DIALECT_GFORTRAN || dialect == DIALECT_GLIBC;
}
