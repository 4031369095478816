/*
 * Lines can have several stamps: a CI server's, a harness's and the job's. The outermost is on the
 * most lines and in one time zone, so it is preferred. But it stands still if the log was replayed
 * or buffered. Only lines that recur move the clock, so that a date in prose cannot upset it.
 */
#include "parsers/log/timeline.h"

#include <math.h>

struct clock {
    size_t index; /* among a line's stamps */
    struct stamp first;
    struct stamp last;
    double now;
    double latest;
    size_t readings;
    size_t setbacks;
};

/* Elapsed time or the calendar, whichever most lines have. */
static struct clock start_clock(const struct entry *entries, size_t count, size_t index)
{
    struct stamp firsts[2] = {0};
    size_t votes[2] = {0};
    for (size_t i = 0; i < count; i++) {
        struct stamp stamp = entries[i].stamps[index];
        bool is_elapsed = stamp.form == STAMP_ELAPSED;
        if (entries[i].recurs && stamp.form != STAMP_NONE && votes[is_elapsed]++ == 0)
            firsts[is_elapsed] = stamp;
    }
    struct stamp first = firsts[votes[true] > votes[false]];
    return (struct clock){.index = index, .first = first, .last = first};
}

/* Returns whether the line has a stamp of this clock. */
static bool read_clock(struct clock *clock, const struct entry *entry, double *seconds)
{
    /* Threads write their lines a little out of order. */
    static const double tolerated_setback = 2;

    struct stamp stamp = entry->stamps[clock->index];
    *seconds = clock->latest;
    if (!stamp_is_comparable(clock->last, stamp))
        return false;

    double step = stamp_seconds_between(clock->last, stamp);
    *seconds = fmax(clock->latest, clock->now + step);
    if (entry->recurs) {
        clock->last = stamp;
        clock->now += step;
        clock->latest = *seconds;
        clock->readings++;
        clock->setbacks += step < -tolerated_setback;
    }
    return true;
}

static struct clock try_clock(const struct entry *entries, size_t count, size_t index)
{
    struct clock clock = start_clock(entries, count, index);
    double seconds;
    for (size_t i = 0; clock.first.form != STAMP_NONE && i < count; i++)
        read_clock(&clock, &entries[i], &seconds);
    return clock;
}

static struct clock choose_clock(const struct entry *entries, size_t count)
{
    struct clock best = {0};
    for (size_t index = 0; index < MAX_STAMPS; index++) {
        struct clock clock = try_clock(entries, count, index);
        bool is_orderly = 4 * clock.setbacks < clock.readings;
        if (is_orderly && 2 * clock.readings > best.readings && clock.latest > 2 * best.latest)
            best = clock;
    }
    return best;
}

bool timeline_assign(struct entry *entries, size_t count, size_t *clock_index)
{
    struct clock chosen = choose_clock(entries, count);
    if (chosen.readings < MIN_PATTERN_LINES)
        return false;

    struct clock clock = {.index = chosen.index, .first = chosen.first, .last = chosen.first};
    for (size_t i = 0; i < count; i++)
        entries[i].is_timed = read_clock(&clock, &entries[i], &entries[i].seconds);

    /* A line that does not recur is held between its neighbours. */
    double next = INFINITY;
    for (size_t i = count; i-- > 0;) {
        if (entries[i].is_timed)
            next = entries[i].seconds = fmin(entries[i].seconds, next);
    }
    for (size_t i = 1; i < count; i++) {
        if (!entries[i].is_timed)
            entries[i].seconds = entries[i - 1].seconds;
    }
    *clock_index = chosen.index;
    return true;
}
