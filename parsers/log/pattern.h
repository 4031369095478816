/* Describes a group of lines of one shape: its rhythm, and what it counts. */
#pragma once

#include "parsers/log/entry.h"

/*
 * The group has MIN_PATTERN_LINES or more, and `clock` is from timeline_assign(). The lines that
 * the description names get `is_kept`.
 */
struct log_pattern *pattern_describe(struct arena *arena, struct entries group, size_t clock);
