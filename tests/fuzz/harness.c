#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

#include "schema/case.h"
#include "schema/writer.h"

enum {
    INPUTS_FOR_EACH_STORED = 8
};

static struct db shared_case;
static bool is_input_stored;

void fail(const char *format, ...)
{
    CLEANUP(buffer_release) struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "ERROR: %s\n", buffer_text(&message));
    abort();
}

void require_no_error(struct error *error)
{
    if (error)
        fail("%s", error->message);
}

struct db *case_borrow(void)
{
    if (!shared_case.handle)
        require_no_error(case_create(&shared_case));
    db_begin(&shared_case);
    return &shared_case;
}

void case_undo(void)
{
    error_free(db_end(&shared_case, error_new("undone")));
}

static struct error *store(UNUSED void *context, struct dump *dump)
{
    if (is_input_stored) {
        require_no_error(writer_add_dump(case_borrow(), dump));
        case_undo();
    }
    return NULL;
}

struct dump_sink checking_sink(void)
{
    return (struct dump_sink){store};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* By the size, so that a replay does the same. */
    is_input_stored = size % INPUTS_FOR_EACH_STORED == 0;
    fuzz((struct slice){(const char *)data, size});
    return 0;
}
