/* Command lines and environments often hold passwords, and cases get attached to bug reports. */
#pragma once

#include "schema/dump.h"

#define SECRET_MASK "***"

/* Masks what looks secret in each property that `may_be_secret`. */
MUST_CHECK struct error *secrets_mask_dump(struct dump *dump);
