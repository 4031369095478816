/* Signals as Linux numbers them, for the parsers of cores and of backtraces. */
#pragma once

#include "base/arena.h"

/* Whether an instruction can bring it on. */
bool signal_is_fault(int signal);

/* Whether it means a crash. SIGTRAP does so only where no debugger has caused it. */
bool signal_is_fatal(int signal);

/* Such as "SIGSEGV". NULL if it has no name. */
const char *signal_name(struct arena *arena, int signal);
