/* What --version prints. */
#pragma once

#include "base/buffer.h"

/* The manual page and the Debian package take theirs from here. */
#define TRIAGE_VERSION "0.1.0"

/* Our version, and then a line for each library. It loads those that are optional. */
void version_add_all(struct buffer *out);
