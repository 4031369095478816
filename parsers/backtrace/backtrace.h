/* Native stacks as debuggers and programs print them. docs/backtraces.md lists the forms. */
#pragma once

#include "parsers/text/format.h"

extern const struct text_format backtrace_format;
