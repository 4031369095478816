/* Finds the cycles and the roots of the wait graph, in time linear in its size. */
#pragma once

#include "schema/db.h"

/* Reads `wait_graph`, and fills `wait_cycles` and `wait_chains`. */
void wait_chains_compute(struct db *db);
