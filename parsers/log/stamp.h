/* Time stamps, as logs write them. */
#pragma once

#include "base/slice.h"

enum stamp_form {
    STAMP_NONE,
    STAMP_DATED,       /* seconds since 1970 */
    STAMP_TIME_OF_DAY, /* seconds since midnight */
    STAMP_ELAPSED,     /* seconds since some start */
};

struct stamp {
    enum stamp_form form;
    double seconds;
};

/*
 * Each takes a stamp from the front of the text, and changes nothing if there is none.
 *
 * A time of day may follow a date. Only a date that starts with its year is counted, since the
 * others lack the year or leave the order of day and month open.
 */
bool stamp_take_time(struct slice *text, struct stamp *stamp);

/* Seconds since 1970, or thousandths, millionths or billionths of them. */
bool stamp_take_epoch(struct slice *text, struct stamp *stamp);

/* As in "[  12.345678]", "[1200ms]" or "12.345: ". The text starts at the first digit. */
bool stamp_take_elapsed(struct slice *text, struct stamp *stamp);

/* Negative if time went back. Without two dates, the shorter way round the clock is taken. */
double stamp_seconds_between(struct stamp from, struct stamp to);

/* Elapsed time cannot be held against the calendar. */
bool stamp_is_comparable(struct stamp one, struct stamp other);
