/* Finds out whether one number in a group of lines counts something. */
#pragma once

#include "parsers/log/quantity.h"
#include "schema/logs.h"

/* A zeroed counter has seen no line. */
struct counter {
    struct quantity first;
    struct quantity last;
    double last_seconds;
    size_t readings;
    size_t rises;
    size_t falls;
    size_t steps_of_one;
    double smallest_step; /* of those that are not 0, and without its sign */
    double largest_step;
    bool has_fractions;

    /* Over the steps that do not fall, so that a restart does not hide a clock. */
    double gain;
    double gain_seconds;
};

void counter_add(struct counter *counter, struct quantity quantity, double seconds);

enum counter_kind counter_kind(const struct counter *counter);

/* How much of the work is done, from 0 to 1. Unknown if the log does not say how much there is. */
struct real counter_share_done(const struct counter *counter);

/* A counter may start again now and then. A gauge turns all the time. */
static inline bool counter_keeps_direction(size_t onward, size_t back)
{
    return onward >= 2 && onward > 4 * back;
}
