/* The usual ways for a loop to be stuck. A shape is a likely explanation, and proves nothing. */
#pragma once

#include "analyzers/loops/cycle.h"

struct shape {
    const char *name;         /* NULL if it has none of them */
    const struct visit *exit; /* that shows it */
    bool has_address;
    uint64_t address; /* of the word or the node that it is about */
    struct integer amount;
};

/* It uses the cycle's machine, whose words are gone afterwards. */
struct shape shape_of(struct cycle *cycle, size_t thread);

/* hoisting.c: a word that was tested just before the loop, and would now keep a thread out. */
bool find_hoisted_load(struct cycle *cycle, size_t thread, struct origin *word);
