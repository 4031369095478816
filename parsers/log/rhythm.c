#include "parsers/log/rhythm.h"

#include <math.h>
#include <stdlib.h>

static int compare_gaps(const void *one, const void *other)
{
    double difference = *(const double *)one - *(const double *)other;
    return (difference > 0) - (difference < 0);
}

static double sort_and_sum(double *gaps, size_t count)
{
    qsort(gaps, count, sizeof(*gaps), compare_gaps);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += gaps[i];
    return sum;
}

/* Gaps are weighed by their length, so that a burst of lines at each beat counts as one line. */
struct log_beat rhythm_find_beat(double *gaps, size_t count)
{
    double sum = sort_and_sum(gaps, count);
    if (sum == 0)
        return (struct log_beat){0};

    size_t middle = 0;
    for (double passed = gaps[0]; middle + 1 < count && passed < sum / 2;)
        passed += gaps[++middle];

    /* Stamps in whole seconds can be out by one. */
    double tolerance = fmax(gaps[middle] / 5, fmin(1, gaps[middle] / 2));
    int64_t beats = 0;
    double covered = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(gaps[i] - gaps[middle]) <= tolerance) {
            beats++;
            covered += gaps[i];
        }
    }
    return (struct log_beat){covered / (double)beats, beats, covered / sum};
}

struct log_pace rhythm_find_pace(double *gaps, size_t count)
{
    double sum = sort_and_sum(gaps, count);
    struct log_pace pace = {.usual_seconds = gaps[count / 2], .longest_seconds = gaps[count - 1]};
    if (pace.usual_seconds == 0)
        pace.usual_seconds = sum / (double)count;

    size_t near = 0;
    for (size_t i = 0; i < count; i++)
        near += gaps[i] >= pace.usual_seconds / 2 && gaps[i] <= 2 * pace.usual_seconds;
    pace.steadiness = (double)near / (double)count;
    return pace;
}
