#pragma once

#include "base/arena.h"

/* An Itanium C++ symbol as source text. Any other symbol is copied as it is. */
const char *demangle(struct arena *arena, struct slice symbol);
