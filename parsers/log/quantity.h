/* The numbers in a line of a log. */
#pragma once

#include "base/slice.h"

struct quantity {
    double value;      /* in seconds, if it is a duration */
    double total;      /* what it is a part of, as in "3/8", "3 of 8" and "37%"; else 0 */
    double resolution; /* of a duration: its smallest unit, in seconds; else 0 */
    const char *place;
};

/* The text starts with a digit. */
struct quantity quantity_take(struct slice *text);

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80);
}
