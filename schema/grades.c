#include "schema/grades.h"

static const char *const severities[] = {
    [SEVERITY_NOTE] = "note",
    [SEVERITY_WARNING] = "warning",
    [SEVERITY_ERROR] = "error",
};

static const char *const confidences[] = {
    [CONFIDENCE_POSSIBLE] = "possible",
    [CONFIDENCE_LIKELY] = "likely",
    [CONFIDENCE_PROVED] = "proved",
};

const char *severity_name(enum severity severity)
{
    return severities[severity];
}

struct error *severity_parse(struct slice name, enum severity *severity)
{
    for (size_t i = 0; i < COUNT_OF(severities); i++) {
        if (slice_equals(name, severities[i])) {
            *severity = (enum severity)i;
            return NULL;
        }
    }
    return error_new("expected the severity error, warning or note, found '%.*s'",
                     SLICE_ARGS(name));
}

const char *confidence_name(enum confidence confidence)
{
    return confidences[confidence];
}

struct error *confidence_parse(struct slice name, enum confidence *confidence)
{
    for (size_t i = 0; i < COUNT_OF(confidences); i++) {
        if (slice_equals(name, confidences[i])) {
            *confidence = (enum confidence)i;
            return NULL;
        }
    }
    return error_new("expected the confidence proved, likely or possible, found '%.*s'",
                     SLICE_ARGS(name));
}
