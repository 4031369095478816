/* How much a finding matters, and how sure it is. Greater is graver, or surer. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

enum severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
};

enum confidence {
    CONFIDENCE_POSSIBLE,
    CONFIDENCE_LIKELY,
    CONFIDENCE_PROVED,
};

const char *severity_name(enum severity severity);
MUST_CHECK struct error *severity_parse(struct slice name, enum severity *severity);

const char *confidence_name(enum confidence confidence);
MUST_CHECK struct error *confidence_parse(struct slice name, enum confidence *confidence);
