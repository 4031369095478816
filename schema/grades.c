#include "schema/grades.h"

#include "base/speller.h"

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

static struct error *parse(const char *const names[], size_t count, const char *expected,
                           struct slice name, size_t *index)
{
    struct speller speller = speller_for(name);
    for (*index = 0; *index < count; ++*index) {
        if (slice_equals(name, names[*index]))
            return NULL;
        speller_offer(&speller, slice_of(names[*index]));
    }
    return speller_suggest(&speller,
                           error_new("expected %s, found '%.*s'", expected, SLICE_ARGS(name)));
}

struct error *severity_parse(struct slice name, enum severity *severity)
{
    size_t index;
    TRY(parse(severities, COUNT_OF(severities), "the severity error, warning or note", name,
              &index));
    *severity = (enum severity)index;
    return NULL;
}

const char *confidence_name(enum confidence confidence)
{
    return confidences[confidence];
}

struct error *confidence_parse(struct slice name, enum confidence *confidence)
{
    size_t index;
    TRY(parse(confidences, COUNT_OF(confidences), "the confidence proved, likely or possible", name,
              &index));
    *confidence = (enum confidence)index;
    return NULL;
}
