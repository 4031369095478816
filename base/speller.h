/* Finds the word that someone probably meant, among those that are offered to it. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

enum {
    SPELLER_MAX_WORD = 100
};

struct speller {
    struct slice word;
    size_t distance; /* to `best`; until there is one, just past what would be too far */
    char best[SPELLER_MAX_WORD + 1];
};

struct speller speller_for(struct slice word);

/* Of equally near words, the first wins. */
void speller_offer(struct speller *speller, struct slice candidate);

/* Adds "did you mean" to the error, if some word was near and none was the same. */
MUST_CHECK struct error *speller_suggest(const struct speller *speller, struct error *error);
