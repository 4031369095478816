/* What --help prints. */
#pragma once

#include "base/buffer.h"

void help_add_usage(struct buffer *out);

/* The usage, the options and some examples. */
void help_add_all(struct buffer *out);
