/* The real side of a trial: a runner, on the processor itself or under qemu-user. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "tests/instructions/snapshot.h"

struct hardware {
    pid_t process;
    int socket;
};

/* False, with errno set, if the command cannot be started. */
bool hardware_open(struct hardware *hardware, char *const *command);
void hardware_close(struct hardware *hardware);

/* False if the runner has died. */
bool hardware_run(struct hardware *hardware, const struct snapshot *start, struct snapshot *end);
