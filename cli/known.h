/*
 * The file behind --known. Each line has a signature and the bug's link or name:
 *
 *     # The compiler hangs in the load tests.
 *     long-compile:2d06800538d3  https://bugs.example/1234
 */
#pragma once

#include "schema/db.h"

/* Zeroed, it is empty. */
struct known_problems {
    struct arena arena;
    struct map links; /* by the hash of a signature */
};

MUST_CHECK struct error *known_load(struct known_problems *known, const char *path);
void known_release(struct known_problems *known);

/* Sets findings.known_as. What follows from a known problem is known too. */
void known_mark(const struct known_problems *known, struct db *db);
