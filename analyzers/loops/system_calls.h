/* The system calls that a replay goes through: those that only let a short time pass. */
#pragma once

#include "analyzers/loops/ir.h"

/* Emits the tests that show it to be short, or gives the reason to stop. `name` may be NULL. */
enum obstacle_kind system_call_lower(struct ir *ir, const char *name);
