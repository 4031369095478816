#include "parsers/log/counter.h"

#include <math.h>

#include "base/attributes.h"

void counter_add(struct counter *counter, struct quantity quantity, double seconds)
{
    if (counter->readings++ == 0) {
        counter->first = quantity;
    } else {
        double step = quantity.value - counter->last.value;
        if (step != 0 && (counter->smallest_step == 0 || fabs(step) < counter->smallest_step))
            counter->smallest_step = fabs(step);
        counter->largest_step = fmax(counter->largest_step, fabs(step));
        counter->rises += step > 0;
        counter->falls += step < 0;
        counter->steps_of_one += fabs(step) == 1;
        if (step >= 0) {
            counter->gain += step;
            counter->gain_seconds += seconds - counter->last_seconds;
        }
    }
    counter->has_fractions |= quantity.value != floor(quantity.value);
    counter->last = quantity;
    counter->last_seconds = seconds;
}

static bool is_duration(const struct counter *counter)
{
    return counter->last.resolution > 0;
}

/* What falls in fractions is a residual or a loss, and a duration that falls is an estimate. */
static bool counts_down(const struct counter *counter)
{
    return counter_keeps_direction(counter->falls, counter->rises) && !counter->has_fractions &&
           !is_duration(counter) && counter->last.total == 0;
}

static bool is_elapsed_time(const struct counter *counter)
{
    double tolerance = 0.1 * counter->gain_seconds + counter->last.resolution;
    return is_duration(counter) && fabs(counter->gain - counter->gain_seconds) <= tolerance;
}

/* Whether it could be elapsed time whose unit is not written. */
static bool keeps_pace_with_clock(const struct counter *counter)
{
    static const double units[] = {0.001, 1, 60};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double error = fabs(counter->gain * units[i] - counter->gain_seconds);
        if (counter->gain > 0 && error <= 0.02 * counter->gain_seconds)
            return true;
    }
    return false;
}

/* A few sizes or response times often come in order. They seldom rise in even steps. */
static bool may_be_chance(const struct counter *counter)
{
    static const size_t convincing_moves = 5;

    bool rises_evenly = counter->falls == 0 && counter->largest_step <= 2 * counter->smallest_step;
    return counter->rises + counter->falls < convincing_moves &&
           (is_duration(counter) || !rises_evenly);
}

enum counter_kind counter_kind(const struct counter *counter)
{
    if (!counter_keeps_direction(counter->rises, counter->falls) && !counts_down(counter))
        return COUNTER_NONE;
    if (is_elapsed_time(counter))
        return COUNTER_TIME;
    if (counter->last.total > 0)
        return COUNTER_SHARE;
    if (counter->steps_of_one == counter->readings - 1 || keeps_pace_with_clock(counter))
        return COUNTER_TICKS;
    return may_be_chance(counter) ? COUNTER_NONE : COUNTER_WORK;
}

struct real counter_share_done(const struct counter *counter)
{
    if (counter_kind(counter) == COUNTER_SHARE)
        return known_real(counter->last.value / counter->last.total);
    if (counts_down(counter) && counter->last.value == 0)
        return known_real(1);
    return (struct real){0};
}
