/* A signature names a problem and not a run. Users keep them in files, so they must not change. */
#pragma once

#include "base/arena.h"

/* Counts, times and addresses change from dump to dump while the problem stays the same. */
uint64_t hash_without_numbers(const char *message);

/* "rule:hash", of the text that the rule gives for it, or if that is NULL of the message. */
const char *signature_make(struct arena *arena, const char *rule, const char *text,
                           const char *message);
