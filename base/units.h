/* Quantities as people read them. */
#pragma once

#include "base/buffer.h"

/* "0.8 s", "42 s", "3 min 5 s", "1 h 47 min", "30 d 2 h". */
void units_add_duration(struct buffer *out, double seconds);

/* "512 bytes", "1.5 KiB", "250 MiB". */
void units_add_size(struct buffer *out, double bytes);

/* Bytes, as "4096", "64K", "1.5GiB" or "2 GB". Every unit is a power of 1024. */
bool units_parse_size(struct slice text, uint64_t *bytes);

/* Seconds, as "90", "500ms", "30s", "1.5m", "1h30m" or "2d". */
bool units_parse_duration(struct slice text, double *seconds);
