/* The text front end with every parser behind it, and copies of files in /proc. */
#include "parsers/text/text.h"
#include "parsers/procfs/copies.h"
#include "tests/fuzz/harness.h"

enum {
    CORE_PID = 700,
    SHORT_LINE_LIMIT = 100,
};

static void read_beside_core(struct source *source)
{
    CLEANUP(bundle_release) struct bundle bundle = {0};
    require_no_error(bundle_add_text(&bundle, source, MAX_PROC_COPY_SIZE));

    CLEANUP(dump_release)
    struct dump dump = {
        .path = "core", .kind = "core", .pid = known_integer(CORE_PID), .threads_complete = true};
    struct map thread_ids = {0};
    map_put(&thread_ids, &dump.arena, CORE_PID, &dump);
    proc_copies_record(&dump, &bundle, &thread_ids);
    require_no_error(checking_sink().accept(NULL, &dump));
}

static void hear_remark(UNUSED void *context, UNUSED const char *path, UNUSED const char *remark)
{
}

void fuzz(struct slice input)
{
    const char *proc_name = proc_copy_kind(slice_first(input, SOURCE_HEAD_SIZE));
    CLEANUP(source_close) struct source source;
    source_open_bytes(&source, proc_name ? proc_name : "input", input);
    if (proc_name) {
        read_beside_core(&source);
        return;
    }

    /* No input is long enough to meet the usual limit. */
    struct text_options options = {.max_line_size = input.size % 7 ? 0 : SHORT_LINE_LIMIT,
                                   .explain = hear_remark};
    error_free(text_read(&source, &options, checking_sink()));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_text(data, size, max_size, seed);
}
