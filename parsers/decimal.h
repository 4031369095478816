/* Unsigned decimal numbers in text. One that is absent or too large is unknown. */
#pragma once

#include "base/slice.h"
#include "schema/db.h"

static inline struct integer decimal_take(struct slice *text)
{
    int64_t value;
    return slice_take_decimal(text, &value) ? known_integer(value) : (struct integer){0};
}

/* The number that the text starts with. */
static inline struct integer decimal_of(struct slice text)
{
    return decimal_take(&text);
}
