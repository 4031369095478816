/* Regular expressions over UTF-8, on PCRE2. Invalid text is tolerated, and matching is bounded. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

struct regex;

MUST_CHECK struct error *regex_compile(struct slice pattern, struct regex **regex);
void regex_free(struct regex *regex);

/* Looks for the first match at or after `start`. It fails if the match is too costly. */
MUST_CHECK struct error *regex_search(struct regex *regex, struct slice text, size_t start,
                                      bool *found);

/* Where the last search matched, as offsets into its text. */
void regex_last_match(const struct regex *regex, size_t *start, size_t *end);

/*
 * What a group matched in the last search, which was of `text`; with NULL for data if it took no
 * part. `group` is a number or a name, or NULL for the first group or else the whole match.
 */
MUST_CHECK struct error *regex_last_group(const struct regex *regex, const char *group,
                                          struct slice text, struct slice *part);
