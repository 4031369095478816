/* Looks for a cycle by Brent's method, in windows that grow fourfold. */
#pragma once

#include "analyzers/loops/machine.h"

/*
 * Runs a machine that has just been started. Gives the period in instructions, and leaves the
 * machine on the cycle with its words' steering planes set; or gives 0, and leaves the obstacle.
 */
int64_t search_for_cycle(struct machine *machine, int64_t budget);
