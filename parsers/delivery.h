/*
 * What the reading of one file gives to the case. Files are read side by side, and each delivers
 * in its turn (base/parallel.h), so the case is the same however many are read at once.
 */
#pragma once

#include "parsers/input.h"

/* Set `reader` and `programs`, and zero the rest. End it with delivery_finish(). */
struct delivery {
    struct input_reader *reader;
    const struct bundle *programs; /* those that came with a core; may be NULL */
    bool expects_many; /* so a dump that is ready before its turn is not worth waiting with */
    struct db early;   /* those dumps */
};

struct dump_sink delivery_sink(struct delivery *delivery);

/* Takes the turn. The case then has all that came before, and the reader may be changed. */
struct db *delivery_case(struct delivery *delivery);

/* Takes over the error. */
void delivery_fail(struct delivery *delivery, struct error *error);

void delivery_finish(struct delivery *delivery);
