/* Quantities as people read them. */
#pragma once

#include "base/buffer.h"

/* "0.8 s", "42 s", "3 min 5 s", "1 h 47 min", "30 d 2 h". */
void units_add_duration(struct buffer *out, double seconds);

/* "512 bytes", "1.5 KiB", "250 MiB". */
void units_add_size(struct buffer *out, double bytes);
