/* The cores, javacores and hs_err files that a command has left behind. */
#pragma once

#include "cli/options.h"

/* On the clock that the kernel stamps files with. */
struct timespec leftovers_now(void);

/* Adds those made since then to the case. Trouble with one of them is said on stderr. */
void leftovers_collect(struct db *db, const struct options *options, struct timespec since,
                       pid_t command);
