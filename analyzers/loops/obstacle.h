/* Why a replay has stopped, or why some bits of a value are unknown. */
#pragma once

#include <stdint.h>

enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_INSTRUCTION, /* it is not on the list, or is used in a way that is not modelled */
    OBSTACLE_RESULT,      /* its result is undefined, or is not modelled */
    OBSTACLE_TRAP,        /* it would raise a signal */
    OBSTACLE_SYSTEM_CALL,
    OBSTACLE_LONG_WAIT,
    OBSTACLE_CLOCK,
    OBSTACLE_BAD_ADDRESS,
    OBSTACLE_ABSENT_MEMORY,
    OBSTACLE_ABSENT_REGISTER,
    OBSTACLE_ABSENT_CODE,
    OBSTACLE_CHANGED_CODE,
    OBSTACLE_NOT_YET_IN_CYCLE,
    OBSTACLE_WORK_LIMIT,
    OBSTACLE_MEMORY_LIMIT,
};

struct obstacle {
    enum obstacle_kind kind;
    uint64_t detail; /* a slot, a call's number, or the address of the memory or instruction */
};

/* The unknown bits may hold anything. */
struct contents {
    uint64_t bits;
    uint64_t unknown;
};
