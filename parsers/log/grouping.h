/* Sorts the lines of a log into groups that one statement of the program has probably written. */
#pragma once

#include "parsers/log/entry.h"

/* Settles each entry's shape, `recurs` and `is_new_wording`, and brings equal shapes together. */
void grouping_sort(struct entries all);

/* Takes the next group from the front of what grouping_sort() has sorted. */
struct entries grouping_take(struct entries *rest);
