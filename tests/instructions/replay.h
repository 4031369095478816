/* The interpreter's side of a trial: a snapshot, presented to the machine as an image. */
#pragma once

#include "analyzers/loops/machine.h"
#include "tests/instructions/target.h"

struct replay {
    const struct target *target;
    const struct trial *trial;
    const struct snapshot *registers;
    struct image image;
    struct code code;
    struct machine *machine;

    struct arena arena;
    VECTOR(const char *) scalar_names;
    size_t last_read;
    bool splits_a_lock;
};

void replay_open(struct replay *replay, const struct target *target, const struct trial *trial);
void replay_close(struct replay *replay);

/* Puts the machine at the start of the trial as it now is. */
void replay_start(struct replay *replay);
/* Starts again with some bits unknown and spoilt, in the registers and in the words last used. */
void replay_restart_with_unknowns(struct replay *replay, struct dice *dice);
/* False if it meets an obstacle, repeats too often, or jumps into the trial's own code. */
bool replay_run(struct replay *replay);

/* The slots for a snapshot's registers. */
void replay_load(struct replay *replay, const struct snapshot *snapshot,
                 struct contents slots[FIRST_TEMPORARY]);
