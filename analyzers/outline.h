/* The parts of a rule's query that can be tried one by one, to see where its rows are lost. */
#pragma once

#include "base/arena.h"

/* Each slice is of the query's own text. */
struct outline {
    VECTOR(struct slice) steps; /* the names that its WITH clause defines */
    const char *final_select;
    VECTOR(struct slice) sources;    /* the other names that it reads from, once each */
    VECTOR(struct slice) conditions; /* joined by AND in any of its WHERE clauses */
};

void outline_query(struct outline *outline, struct arena *arena, const char *sql);
