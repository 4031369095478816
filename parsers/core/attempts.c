#include "parsers/core/attempts.h"

#include "base/isolate.h"
#include "parsers/core/process.h"

struct attempt {
    dump_builder *build;
    const void *context;
    struct means means;
    const char *earlier_failure;
    const char *further_loss;
};

static struct error *run_attempt(void *context, struct arena *shared, void **result)
{
    const struct attempt *attempt = context;
    struct dump *dump = ARENA_NEW(shared, struct dump);
    dump->arena = *shared;
    *result = dump;
    struct error *error = attempt->build(attempt->context, attempt->means, dump);
    if (!error && attempt->earlier_failure) {
        const char *message = arena_format(
            &dump->arena,
            "%s, so the %s was read again without debug information or unwind tables%s",
            attempt->earlier_failure, dump->kind, attempt->further_loss);
        VECTOR_ADD(&dump->arena, dump->damage, (struct damage){message, known_integer(0)});
    }
    *shared = dump->arena;
    return error;
}

/* A lack of memory is no fault of the core's, and a lesser reading could pass it for healthy. */
static bool is_worth_another_try(const struct isolation *isolation)
{
    return isolation->has_died && !isolation->has_lacked_memory;
}

struct error *attempts_build(dump_builder *build, const void *context, image_examiner *examine,
                             struct dump_sink sink)
{
    CLEANUP(isolation_release) struct isolation isolation = {0};
    struct attempt attempt = {build, context, {true, examine}, .further_loss = ""};
    void *dump;
    struct error *error = isolation_run(&isolation, run_attempt, &attempt, READER_LIMITS, &dump);

    /* Threads, locks and symbols need nothing from libdw, nor from the examiner. */
    struct error *first = is_worth_another_try(&isolation) ? error : NULL;
    if (first) {
        attempt.earlier_failure = first->message;
        attempt.means.uses_libdw = false;
        error = isolation_run(&isolation, run_attempt, &attempt, READER_LIMITS, &dump);
    }
    if (is_worth_another_try(&isolation) && examine) {
        error_free(error);
        attempt.means.examine = NULL;
        attempt.further_loss = ", and its threads were not replayed";
        error = isolation_run(&isolation, run_attempt, &attempt, READER_LIMITS, &dump);
    }
    error_free(first);
    return error ? error : sink.accept(sink.context, dump);
}
