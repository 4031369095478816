/* Puts what a replay has found into phrases. */
#pragma once

#include "analyzers/loops/cycle.h"

/* Its symbol, or else the number. */
const char *name_of_address(const struct image *image, struct arena *arena, uint64_t address);
/* In assembly language, with the symbol of an address that it names. */
void describe_instruction(struct buffer *out, const struct code *code, uint64_t address);
/* Why the machine has stopped. */
void describe_obstacle(struct buffer *out, const struct machine *machine);
/* Why the exit is not taken: "compares ... with ...". */
void describe_exit(struct buffer *out, struct cycle *cycle, const struct visit *exit);
/* With the side that the loop never changes first. */
struct comparison comparison_in_order(struct cycle *cycle, const struct visit *exit);
