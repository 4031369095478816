/* A debugger prints the strings that a function was passed, and those may be passwords. */
#pragma once

#include "base/buffer.h"

/* Adds the line, with the secrets masked that are among its quoted strings or in them. */
void masking_add_line(struct buffer *out, struct slice line);
