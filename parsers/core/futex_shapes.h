/*
 * What a futex word is part of. This needs no symbols: the operation, the expected value and the
 * memory around the word tell glibc's objects apart. An owner is given only for memory that has the
 * whole shape of a lock which records one.
 */
#pragma once

#include "parsers/core/process.h"

struct sleeper {
    uint64_t address;
    uint32_t expected;
    uint32_t word;
    bool is_readable;
    bool is_private; /* only this process can be using the word */
    bool has_bitset; /* glibc waits so for all but a mutex that has no time limit */
    bool inherits_priority;
    bool is_timed;
    bool is_foreign; /* the call is not glibc's own, so the word is part of none of its objects */
    bool is_parked;  /* it sleeps on a word of its own, in place of this one */
};

/* What a sleeper's word turns out to be part of. */
struct object {
    enum lock_kind kind;
    enum wait_kind wait;
    uint64_t address;
    int64_t owner_id; /* or the thread being joined */
    bool is_free;
    bool lacks_wake_up; /* even if its word has changed */
};

struct object futex_identify(const struct process *process, const struct sleeper *sleeper);

/* 0 unless a priority-inheriting mutex is at the address, and is held. */
int64_t futex_priority_mutex_owner(const struct process *process, uint64_t address);
