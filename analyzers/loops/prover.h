/* The loop prover. docs/loops.md has its method, its verdicts and its limits. */
#pragma once

#include "schema/image.h"

/* Adds a loop to the dump for each thread that was running or in a short sleep. */
void prove_loops(const struct image *image, struct dump *dump);
