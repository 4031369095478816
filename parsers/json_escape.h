/* The escapes of a JSON string, which logfmt's quoted values share. */
#pragma once

#include "base/slice.h"

/*
 * Consumes what follows a backslash, from a text that is not empty, and gives the character that it
 * stands for. An unknown escape stands for its own letter.
 */
uint32_t json_escape_take(struct slice *text);
