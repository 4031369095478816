/* Between a snapshot and the registers that a signal has saved. Each processor has a file. */
#pragma once

#include <ucontext.h>

#include "tests/instructions/snapshot.h"

void context_load(mcontext_t *context, const struct snapshot *snapshot);
void context_save(const mcontext_t *context, struct snapshot *snapshot);
