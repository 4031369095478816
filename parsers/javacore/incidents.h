/*
 * A page of a bug report may hold pieces of several javacores, none with its header. Pieces are
 * kept together until one contradicts another, as when two give one thread different addresses.
 */
#pragma once

#include "base/arena.h"
#include "parsers/text/backlog.h"

/* For each line, whether another dump starts there. The array is in the arena. */
bool *incidents_find_starts(struct arena *arena, const struct backlog *lines);

/* The tag that starts the text: "NULL", or a digit and capitals. Empty if there is none. */
struct slice leading_tag(struct slice text);
