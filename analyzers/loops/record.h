/* Turns a cycle into the rows of its loop, and into the records that findings cite. */
#pragma once

#include "analyzers/loops/cycle.h"
#include "schema/loops.h"

/* The bits by changing which something outside the thread could end the loop. */
uint64_t word_steering_bits(const struct word *word);

/* What has been recorded for one dump. */
struct accounts {
    struct dump *dump;
    size_t count;
    struct map instructions; /* by address */
};

/* Sets all but what other threads have a part in. The machine's words are gone afterwards. */
void record_cycle(struct accounts *accounts, struct loop *loop, struct cycle *cycle, size_t thread);
