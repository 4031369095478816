/* Measures the gaps between events. Each function sorts the gaps, of which there is at least one.
 */
#pragma once

#include "schema/logs.h"

struct log_beat rhythm_find_beat(double *gaps, size_t count);
struct log_pace rhythm_find_pace(double *gaps, size_t count);
