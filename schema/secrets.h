/* Command lines and environments often hold passwords, and cases get attached to bug reports. */
#pragma once

#include "base/buffer.h"
#include "schema/dump.h"

#define SECRET_MASK "***"

/* Masks what looks secret in each property that `may_be_secret`. */
MUST_CHECK struct error *secrets_mask_dump(struct dump *dump);

enum token_kind {
    TOKEN_GITHUB,
    TOKEN_GITLAB,
    TOKEN_GITLAB_JOB, /* it cannot post */
};

/* The first that our own environment has of that kind. Empty if it has none. */
struct slice secrets_find_token(enum token_kind kind);

/* Masks the token, wherever it is in the text. */
void secrets_mask_token(struct buffer *text, const char *token);
