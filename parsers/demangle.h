#pragma once

#include "base/arena.h"

/* An Itanium C++ symbol as source text. Any other symbol is copied as it is. */
const char *demangle(struct arena *arena, struct slice symbol);

/* The same for the name of a type, as std::type_info holds it. */
const char *demangle_type(struct arena *arena, struct slice type);
