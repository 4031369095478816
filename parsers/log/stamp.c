#include "parsers/log/stamp.h"

#include <math.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    NAME_SIZE = 3,
};

static inline bool take_one_of(struct slice *text, const char *choices)
{
    for (; text->size > 0 && *choices; choices++) {
        if (text->data[0] == *choices) {
            *text = slice_from(*text, 1);
            return true;
        }
    }
    return false;
}

static size_t count_digits(struct slice text)
{
    size_t count = 0;
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

static inline bool take_digits(struct slice *text, size_t fewest, size_t most, int *value)
{
    size_t count = 0;
    int number = 0;
    for (; count < most && count < text->size && is_digit(text->data[count]); count++)
        number = 10 * number + (text->data[count] - '0');
    if (count < fewest)
        return false;
    *text = slice_from(*text, count);
    *value = number;
    return true;
}

static double take_fraction(struct slice *text)
{
    struct slice rest = *text;
    if (!take_one_of(&rest, ".,") || count_digits(rest) == 0)
        return 0;

    double fraction = 0;
    double weight = 1;
    size_t count = count_digits(rest);
    for (size_t i = 0; i < count; i++) {
        weight *= 0.1;
        fraction += weight * (rest.data[i] - '0');
    }
    *text = slice_from(rest, count);
    return fraction;
}

/* Returns how many seconds the zone is ahead of UTC. */
static int take_zone(struct slice *text)
{
    if (take_one_of(text, "Z"))
        return 0;

    struct slice rest = *text;
    int hours, minutes;
    take_one_of(&rest, " ");
    int sign = slice_starts_with(rest, "-") ? -1 : 1;
    if (!take_one_of(&rest, "+-") || !take_digits(&rest, 2, 2, &hours))
        return 0;
    take_one_of(&rest, ":");
    if (!take_digits(&rest, 2, 2, &minutes) || count_digits(rest) > 0)
        return 0;
    *text = rest;
    return sign * (hours * HOUR + minutes * MINUTE);
}

static bool take_time_of_day(struct slice *text, double *seconds)
{
    struct slice rest = *text;
    int hour, minute, second;
    if (!take_digits(&rest, 1, 2, &hour) || !take_one_of(&rest, ":") ||
        !take_digits(&rest, 2, 2, &minute) || !take_one_of(&rest, ":") ||
        !take_digits(&rest, 2, 2, &second) || count_digits(rest) > 0 || minute >= MINUTE ||
        second > MINUTE)
        return false;

    double fraction = take_fraction(&rest);
    if (slice_take_prefix(&rest, " AM"))
        hour %= 12;
    else if (slice_take_prefix(&rest, " PM"))
        hour = hour % 12 + 12;
    *seconds = hour * HOUR + minute * MINUTE + second + fraction;
    *text = rest;
    return true;
}

/* Years are counted from March, which puts the leap day last. */
static int days_since_1970(int year, int month, int day)
{
    static const int days_before_1970 = 719469;

    if (month <= 2) {
        year--;
        month += 12;
    }
    int leap_days = year / 4 - year / 100 + year / 400;
    return 365 * year + leap_days + (153 * (month - 3) + 2) / 5 + day - days_before_1970;
}

/* 2023-03-07T04:13:10.353Z, 2023/03/07 04:13:10, 20230307-04:13:10 */
static bool take_dated_time(struct slice *text, double *seconds)
{
    struct slice rest = *text;
    int year, month, day;
    if (!take_digits(&rest, 4, 4, &year))
        return false;
    take_one_of(&rest, "-/.");
    if (!take_digits(&rest, 2, 2, &month) || month < 1 || month > 12)
        return false;
    take_one_of(&rest, "-/.");
    if (!take_digits(&rest, 2, 2, &day) || !take_one_of(&rest, "T -_"))
        return false;
    take_one_of(&rest, " ");

    double time;
    if (!take_time_of_day(&rest, &time))
        return false;
    *seconds = (double)days_since_1970(year, month, day) * DAY + time - take_zone(&rest);
    *text = rest;
    return true;
}

static bool take_month_or_weekday(struct slice *text)
{
    static const char names[] = "JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";

    if (text->size < NAME_SIZE || is_digit(text->data[0]))
        return false;
    for (const char *name = names; *name; name += NAME_SIZE) {
        if (memcmp(text->data, name, NAME_SIZE) == 0) {
            *text = slice_from(*text, NAME_SIZE);
            return true;
        }
    }
    return false;
}

/* Tue Mar  7 04:13:10, 07/Mar/2023:04:13:10, 3/7/23 4:13:10 */
static bool take_time_after_other_date(struct slice *text, double *seconds)
{
    static const int max_parts = 4;

    struct slice rest = *text;
    bool has_name = false;
    for (int parts = 1; parts <= max_parts; parts++) {
        int number;
        if (take_month_or_weekday(&rest))
            has_name = true;
        else if (!take_digits(&rest, 1, 4, &number))
            return false;
        if (!take_one_of(&rest, " ,-/.:"))
            return false;
        take_one_of(&rest, " ");

        if (parts >= (has_name ? 2 : 3) && take_time_of_day(&rest, seconds)) {
            *text = rest;
            return true;
        }
    }
    return false;
}

bool stamp_take_time(struct slice *text, struct stamp *stamp)
{
    double seconds;
    if (take_dated_time(text, &seconds))
        *stamp = (struct stamp){STAMP_DATED, seconds};
    else if (take_time_of_day(text, &seconds) || take_time_after_other_date(text, &seconds))
        *stamp = (struct stamp){STAMP_TIME_OF_DAY, seconds};
    else
        return false;
    return true;
}

bool stamp_take_epoch(struct slice *text, struct stamp *stamp)
{
    static const size_t whole_digits = 10, max_digits = 19;
    static const double year_2001 = 1e9, year_2065 = 3e9;

    size_t count = count_digits(*text);
    if (count < whole_digits || count > max_digits || (count - whole_digits) % 3 != 0)
        return false;

    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds = 10 * seconds + (text->data[i] - '0');
    seconds /= pow(10, (double)(count - whole_digits));
    if (seconds < year_2001 || seconds > year_2065)
        return false;
    *text = slice_from(*text, count);
    *stamp = (struct stamp){STAMP_DATED, seconds + take_fraction(text)};
    return true;
}

bool stamp_take_elapsed(struct slice *text, struct stamp *stamp)
{
    static const size_t max_digits = 9;

    struct slice rest = *text;
    int whole;
    if (!take_digits(&rest, 1, max_digits, &whole))
        return false;
    size_t size_with_fraction = rest.size;
    double seconds = whole + take_fraction(&rest);
    bool has_fraction = rest.size < size_with_fraction;

    /* A whole number with no unit is more often a rank or a process id. */
    bool has_unit = true;
    if (slice_take_prefix(&rest, "ms"))
        seconds /= 1000;
    else
        has_unit = slice_take_prefix(&rest, "s") || slice_take_prefix(&rest, " s");
    bool is_closed = slice_starts_with(rest, "]") || slice_starts_with(rest, ": ");
    bool stands_alone = has_unit && slice_starts_with(rest, " ");
    if (!stands_alone && !(is_closed && (has_unit || has_fraction)))
        return false;
    *text = rest;
    *stamp = (struct stamp){STAMP_ELAPSED, seconds};
    return true;
}

double stamp_seconds_between(struct stamp from, struct stamp to)
{
    double seconds = to.seconds - from.seconds;
    if (from.form == STAMP_TIME_OF_DAY || to.form == STAMP_TIME_OF_DAY)
        return remainder(seconds, DAY);
    return seconds;
}

bool stamp_is_comparable(struct stamp one, struct stamp other)
{
    return one.form != STAMP_NONE && other.form != STAMP_NONE &&
           (one.form == STAMP_ELAPSED) == (other.form == STAMP_ELAPSED);
}
