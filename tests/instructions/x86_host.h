/* How the processor that runs the test differs from the interpreter's x86-64. */
#pragma once

#include <Zydis/Zydis.h>

#include "analyzers/loops/obstacle.h"
#include "analyzers/loops/operation.h"

/* NULL if it has the extension. */
const char *x86_reason_to_skip(ZydisISASet extension);
bool x86_host_has(unsigned slot);
struct contents x86_meaning_of(unsigned slot, struct contents contents);
