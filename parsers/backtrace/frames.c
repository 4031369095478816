/* What a stack's frames imply beyond what each says, and the signs of a signal among them. */
#include <signal.h>

#include "parsers/backtrace/piece.h"

enum {
    /* glibc aligns x86-64's signal trampoline so. */
    TRAMPOLINE_ALIGNMENT = 16,
    MAX_HANDLER_FRAMES = 12,
    /* abort() never returns, but a handler of its signal can go deep. */
    MAX_ABORT_DEPTH = 64,
};

static bool is_libc_module(struct slice path)
{
    static const char *const names[] = {"libc.*",      "libc-*",   "libpthread*",
                                        "libsystem_*", "ld-musl*", NULL};
    return is_one_of(slice_base_name(path), names);
}

bool frame_may_be_libc(const struct printed_frame *frame)
{
    return is_libc_module(frame->module) || (frame->module.size == 0 && frame->function.size == 0);
}

/* gdb names no module where it has a source file. */
static struct slice module_of_source(struct slice file)
{
    static const char *const glibc_folders[] = {
        "../sysdeps/*",
        "./sysdeps/*",
        "../nptl/*",
        "./nptl/*",
        "./malloc/malloc.c",
        "./malloc/arena.c",
        "./stdlib/*",
        "./assert/*",
        "./libio/*",
        "./stdio-common/*",
        "../csu/*",
        "./debug/stack_chk_fail.c",
        "./debug/fortify_fail.c",
        "./signal/../sysdeps/*",
        NULL,
    };
    if (is_one_of(file, glibc_folders) || slice_contains(file, "/glibc-2.") ||
        slice_contains(file, "/glibc/"))
        return slice_of("libc.so");
    if (slice_contains(file, "/libstdc++-v3/"))
        return slice_of("libstdc++.so");
    return slice_of("");
}

static bool is_named_trampoline(const struct printed_frame *frame)
{
    static const char *const names[] = {
        "__restore_rt",
        "__restore",
        "__kernel_rt_sigreturn",
        "__kernel_sigreturn",
        "__kernel_sigtramp*",
        "__vdso_rt_sigreturn",
        "_sigtramp",
        NULL,
    };
    struct slice file = slice_base_name(frame->file);
    return is_one_of(frame->function, names) ||
           (frame->function.size == 0 &&
            (slice_equals(file, "libc_sigaction.c") || slice_equals(file, "sigaction.c")));
}

/* The trampoline is not exported. Other unnamed callers in libc are known by who calls them. */
static bool may_be_trampoline(const struct piece *piece, size_t depth)
{
    static const char *const starters[] = {"libc_start_main", "clone", "clone3", "exit",
                                           "on_exit",         NULL};

    const struct printed_frame *frame = &piece->frames.items[depth];
    bool is_unnamed = frame->function.size == 0 || slice_equals(frame->function, "killpg");
    if (!is_unnamed || depth + 1 >= piece->frames.count ||
        is_one_of(printed_frame_plain_name(frame + 1), starters))
        return false;
    if (slice_contains(frame->module, "linux-vdso") || slice_contains(frame->module, "linux-gate"))
        return true;

    /* gfortran takes 1 from every address. */
    uint64_t address = (uint64_t)frame->address.value + (frame->dialect == DIALECT_GFORTRAN);
    return frame_may_be_libc(frame) && address % TRAMPOLINE_ALIGNMENT == 0 &&
           (depth == 0 || !is_libc_module(frame[-1].module));
}

static bool is_raise(const struct printed_frame *frame)
{
    static const char *const names[] = {"raise",          "gsignal", "pthread_kill",
                                        "pthread_kill_*", "tgkill",  NULL};
    return is_one_of(printed_frame_plain_name(frame), names);
}

/* Nothing comes back from these. Another library's function may well be called abort. */
static bool is_abort(const struct printed_frame *frame)
{
    static const char *const names[] = {
        "__assert_fail",   "__GI___assert_fail", "__stack_chk_fail",
        "malloc_printerr", "__GI_abort",         NULL,
    };
    if (slice_equals(frame->function, "abort"))
        return is_libc_module(frame->module) || frame->arguments.size == 0;
    return is_one_of(frame->function, names);
}

/* Only where there is known to have been a signal. */
static void guess_trampoline(struct piece *piece)
{
    size_t end =
        piece->frames.count < MAX_HANDLER_FRAMES ? piece->frames.count : MAX_HANDLER_FRAMES;
    for (size_t depth = 0; depth < end; depth++) {
        struct printed_frame *frame = &piece->frames.items[depth];
        if (frame->is_signal || is_raise(frame) || is_abort(frame))
            return;
        if (may_be_trampoline(piece, depth) && (piece->signal.signal || is_raise(frame + 1))) {
            frame->is_signal = true;
            return;
        }
    }
}

/* gdb leaves out the address of a frame into which the one before was inlined. */
static void mark_inlined(struct printed_frame *callee, struct printed_frame *caller)
{
    if (callee->is_signal || caller->is_signal || caller->number.value != callee->number.value + 1)
        return;
    if (caller->dialect == DIALECT_GDB && !caller->address.known) {
        callee->is_inlined = true;
        caller->address = callee->address;
    } else if (caller->dialect != DIALECT_GDB && caller->address.value == callee->address.value &&
               caller->line.known && caller->line.value != callee->line.value) {
        callee->is_inlined = true;
    }
}

void piece_complete_frames(struct piece *piece)
{
    VECTOR_FOR_EACH (frame, piece->frames) {
        struct slice unversioned, version;
        if (slice_split(frame->function, "@", &unversioned, &version) &&
            !slice_equals(version, "plt"))
            frame->function = unversioned;
        if (frame->module.size == 0)
            frame->module = module_of_source(frame->file);
        frame->is_signal |= is_named_trampoline(frame);
        if (frame != piece->frames.items)
            mark_inlined(frame - 1, frame);
    }
    if (is_self_printed(piece->dialect))
        guess_trampoline(piece);
}

/* A handler's first argument, whatever it is called. */
static int first_argument_as_signal(const struct printed_frame *frame)
{
    struct slice value = frame->arguments;
    int64_t number;
    value = slice_take_until(&value, ",");
    if (!slice_split_last(value, "=", NULL, &value) || !slice_take_decimal(&value, &number))
        return 0;
    return value.size == 0 && number < NSIG ? (int)number : 0;
}

static struct slice string_argument(const struct printed_frame *frame, const char *name)
{
    struct slice value = printed_frame_argument(frame, name);
    struct integer address;
    if (!take_address(&value, &address) || !slice_take_prefix(&value, " \""))
        return slice_of("");
    if (!slice_split(value, "\", ", &value, NULL))
        slice_split_last(value, "\"", &value, NULL);
    slice_drop_suffix(&value, "\\n");
    return value;
}

/* With libc's debug information, its last words are among the arguments. */
static const char *message_in_arguments(const struct printed_frame *frame, struct arena *arena)
{
    struct slice name = printed_frame_plain_name(frame);
    struct slice text;
    if (slice_equals(name, "assert_fail") && (text = string_argument(frame, "assertion")).size > 0)
        return arena_format(arena, "Assertion `%.*s' failed.", SLICE_ARGS(text));
    if (slice_equals(name, "malloc_printerr") && (text = string_argument(frame, "str")).size > 0)
        return arena_copy(arena, text);
    if (slice_equals(name, "fortify_fail") && (text = string_argument(frame, "msg")).size > 0)
        return arena_format(arena, "*** %.*s ***", SLICE_ARGS(text));
    return NULL;
}

struct signal_signs piece_signal_signs(const struct piece *piece, struct arena *arena)
{
    struct signal_signs signs = {0};
    bool has_abort = false;
    for (size_t depth = 0; depth < piece->frames.count && depth < MAX_ABORT_DEPTH; depth++) {
        const struct printed_frame *frame = &piece->frames.items[depth];
        if (frame->is_signal && !signs.handler_depth.known) {
            signs.handler_depth = known_integer((int64_t)depth);
            signs.handled_signal = depth > 0 ? first_argument_as_signal(frame - 1) : 0;
        }

        if (!signs.is_raising && (is_raise(frame) || is_abort(frame))) {
            signs.is_raising = true;
            signs.raise_depth = depth;
        }
        if (slice_equals(printed_frame_plain_name(frame), "raise") && !signs.raised_signal)
            signs.raised_signal = first_argument_as_signal(frame);
        has_abort |= is_abort(frame);

        const char *message = message_in_arguments(frame, arena);
        if (message)
            signs.message = (struct kept_line){frame->input_line, slice_of(message)};
    }
    if (has_abort)
        signs.raised_signal = SIGABRT;
    return signs;
}
