#include "parsers/backtrace/last_words.h"

#include "parsers/backtrace/printed_frame.h"

/* Before 2.26, glibc wraps it as "*** Error in `app': MESSAGE: 0x1234 ***". */
static struct slice unwrap_old_message(struct slice text)
{
    if (slice_take_prefix(&text, "*** Error in ") ||
        slice_take_prefix(&text, "*** glibc detected *** ")) {
        slice_split(text, ": ", NULL, &text);
        slice_drop_suffix(&text, " ***");
        slice_split_last(text, ": 0x", &text, NULL);
    }
    return text;
}

static bool is_abort_message(struct slice text)
{
    static const char *const messages[] = {
        "malloc(): *",
        "free(): *",
        "realloc(): *",
        "munmap_chunk(): *",
        "mremap_chunk(): *",
        "malloc_consolidate(): *",
        "tcache_thread_shutdown(): *",
        "double free or corruption*",
        "corrupted size vs. prev_size*",
        "corrupted double-linked list*",
        "invalid fastbin entry*",
        "Fatal glibc error: *",
        "*** stack smashing detected *",
        "*** buffer overflow detected *",
        "*** longjmp causes uninitialized stack frame *",
        "pure virtual method called",
        "terminate called without an active exception",
        "Assertion failed: *",
        NULL,
    };
    return is_one_of(text, messages) ||
           (slice_drop_suffix(&text, " failed.") && slice_contains(text, ": Assertion "));
}

enum words_kind last_words_parse(struct slice text, struct slice *words, struct slice *what)
{
    *words = text;
    *what = slice_of("");
    if (slice_take_prefix(words, "terminate called after throwing an instance of '")) {
        slice_split_last(*words, "'", words, NULL);
        return WORDS_EXCEPTION;
    }
    if (slice_starts_with(text, "libc++abi") &&
        slice_split(text, " uncaught exception of type ", NULL, words)) {
        slice_split(*words, ": ", words, what);
        return WORDS_EXCEPTION;
    }
    if (slice_take_prefix(words, "what():")) {
        *words = slice_trim(*words);
        return WORDS_WHAT;
    }
    if (slice_starts_with(text, "Fortran runtime error: ") || slice_starts_with(text, "ERROR STOP"))
        return WORDS_FORTRAN;
    if (slice_drop_suffix(&text, "Resource temporarily unavailable"))
        return slice_contains(text, "timer_create") ? WORDS_NO_TIMER : WORDS_NONE;
    *words = unwrap_old_message(text);
    return is_abort_message(*words) ? WORDS_ABORT : WORDS_NONE;
}
