/* The registers and memory that a trial starts from. */
#pragma once

#include "tests/instructions/target.h"

/* Clears the code, and draws its address and the registers. */
void operands_draw(const struct target *target, struct dice *dice, struct trial *trial);

/* Once there is code: points its addresses at the data, and draws what they find there. */
void operands_aim(const struct target *target, struct dice *dice, const struct ir *first,
                  struct trial *trial);

/* Nothing is left to chance in a system call. It is always sched_yield. */
void operands_fix_for_system_call(const struct target *target, struct trial *trial);
