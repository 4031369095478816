/* A progress bar on stderr, which appears only on a terminal. */
#pragma once

#include <stdint.h>

void progress_bar_show(const char *activity, uint64_t done, uint64_t total);

/* For work that may well be over at once: the bar appears only a while after the start. */
void progress_bar_start(void);
void progress_bar_count(const char *activity, uint64_t done, uint64_t total);

void progress_bar_clear(void);
