/* Puts the lines of a log on one clock. */
#pragma once

#include "parsers/log/entry.h"

/*
 * Sets `seconds` and `is_timed` in each entry, once `recurs` is known. `clock` gets the index of
 * the stamps that were used. False if no stamps run like a clock.
 */
bool timeline_assign(struct entry *entries, size_t count, size_t *clock);
