/* What the fuzz targets share. docs/fuzzing.md says how to run them. */
#pragma once

#include "parsers/text/format.h"

/* libFuzzer calls the first, and the second where a target has it. The third is its own. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Each target has this. */
void fuzz(struct slice input);

/* harness.c. The first two end the run with a finding. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1, 2);
void require_no_error(struct error *error);

/* One empty case for the whole run. Call case_undo() after changing it. */
struct db *case_borrow(void);
void case_undo(void);

/* The writer must take whatever a parser gives. It is slow, so only some inputs go that far. */
struct dump_sink checking_sink(void);

/* lines.c: gives a parser the lines as the front end would, each in a block of just its size. */
void feed_lines(const struct text_format *format, struct slice text);

/* mutators.c */
size_t draw_below(uint64_t *seed, size_t limit);
/* The first moves whole lines about. The second keeps offsets true, mostly. */
size_t mutate_text(uint8_t *data, size_t size, size_t max_size, uint64_t seed);
size_t mutate_binary(uint8_t *data, size_t size, size_t max_size, uint64_t seed);
