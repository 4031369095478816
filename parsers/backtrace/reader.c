#include "parsers/backtrace/reader.h"

#include "base/utf8.h"
#include "parsers/backtrace/other_line.h"

enum {
    /* How much other text may part a signal or last words from the stack that they belong to. */
    MAX_PROSE_BEFORE_STACK = 30,
    MAX_PROSE_AFTER_MENTION = 4,
    MAX_LINES_BEFORE_STACK = 64,
    MAX_FRAME_SIZE = 256 * 1024,
    MAX_KEPT_LINE_SIZE = 4096,
    MAX_WORDS_SIZE = 1000,
    MAX_FRAMES = 1000000,
    /* How far below abort() the call that failed may be. */
    MAX_FAILED_CALL_DEPTH = 16,
};

static struct slice copy(struct piece *piece, struct slice text)
{
    return slice_of(arena_copy(&piece->arena, text));
}

static void keep_line(struct piece *piece, int64_t number, struct slice text)
{
    if (piece->lines.count > 0 && VECTOR_LAST(piece->lines)->number >= number)
        return;
    text = copy(piece, utf8_first(text, MAX_KEPT_LINE_SIZE));
    VECTOR_ADD(&piece->arena, piece->lines, (struct kept_line){number, text});
}

static void clear_piece(struct piece *piece)
{
    arena_release(&piece->arena);
    *piece = (struct piece){0};
}

/* A frame with no number is also what gdb prints after each step. */
static bool is_convincing(const struct piece *piece)
{
    bool is_introduced =
        piece->thread.kind != THREAD_LINE_NONE || piece->signal.witness >= WITNESS_HANDLER;
    if (piece->frames.count == 0 || is_introduced)
        return piece->frames.count > 0;
    if (piece->frames.count == 1 && piece->dialect != DIALECT_GDB && piece->dialect != DIALECT_LLDB)
        return false;
    VECTOR_FOR_EACH (frame, piece->frames) {
        if (!frame->is_doubtful)
            return true;
    }
    return false;
}

/* If there is no stack yet, what has been read leads up to the next. */
static void end_stack(struct reader *reader)
{
    struct piece *piece = &reader->piece;
    if (piece->frames.count == 0)
        return;
    if (!is_convincing(piece)) {
        piece->frames.count = 0;
        piece->dialect = DIALECT_UNKNOWN;
        piece->follows_prose = true;
        return;
    }

    if (piece->signal.witness == WITNESS_MENTION && !is_self_printed(piece->dialect))
        piece->signal = (struct signal_line){0};
    piece_complete_frames(piece);
    incidents_add_piece(&reader->incidents, piece);
    clear_piece(piece);
}

static bool continues_stack(const struct reader *reader, const struct printed_frame *frame)
{
    const struct piece *piece = &reader->piece;
    const struct printed_frame *last = VECTOR_LAST(piece->frames);
    if (piece->thread.kind == THREAD_LINE_ROW ||
        (frame->dialect == DIALECT_GLIBC) != (last->dialect == DIALECT_GLIBC) ||
        (frame->dialect == DIALECT_LLDB) != (last->dialect == DIALECT_LLDB))
        return false;
    if (!frame->number.known)
        return reader->prose_lines == 0 && !last->number.known && frame->address.known;
    if (frame->number.value == last->number.value + 1)
        return reader->prose_lines <= MAX_PROSE_BEFORE_STACK;

    /* gfortran gives an inlined function its caller's number. Before glibc's it may be a rank. */
    if (frame->number.value == last->number.value && is_self_printed(frame->dialect))
        return reader->prose_lines == 0;
    return reader->prose_lines == 0 && frame->number.value > last->number.value;
}

/* "#2" alone, or with one word, is a frame only in its place in a stack. */
static bool is_out_of_place(const struct reader *reader, const struct printed_frame *frame)
{
    const struct piece *piece = &reader->piece;
    if (!frame->is_doubtful || frame->dialect != DIALECT_GDB || frame->address.known)
        return false;
    if (!frame->number.known)
        return piece->frames.count > 0 || (frame->file.size == 0 && frame->module.size == 0);
    if (!frame->is_signal && !(frame->is_open && frame->arguments.size == 0))
        return false;
    return piece->frames.count == 0 || reader->prose_lines > 0 ||
           frame->number.value != VECTOR_LAST(piece->frames)->number.value + 1;
}

static void note_prose(struct reader *reader)
{
    struct piece *piece = &reader->piece;
    reader->prose_lines++;
    if (piece->frames.count > 0)
        return;
    if (piece->signal.witness == WITNESS_MENTION && reader->prose_lines > MAX_PROSE_AFTER_MENTION)
        piece->signal = (struct signal_line){0};
    if (reader->prose_lines == MAX_PROSE_BEFORE_STACK + 1)
        clear_piece(piece);
}

/* Before any line of ours that is not part of a stack. */
static struct piece *lead_up(struct reader *reader)
{
    struct piece *piece = &reader->piece;
    end_stack(reader);
    if (piece->lines.count > MAX_LINES_BEFORE_STACK)
        clear_piece(piece);
    piece->follows_prose |= reader->prose_lines > 0;
    reader->prose_lines = 0;
    return piece;
}

static void add_frame(struct reader *reader)
{
    struct open_frame *open = &reader->open;
    struct piece *piece = &reader->piece;
    if (piece->frames.count == 0 || !continues_stack(reader, &open->frame))
        lead_up(reader);
    reader->prose_lines = 0;
    if (piece->frames.count == MAX_FRAMES) {
        piece->truncated_line = VECTOR_LAST(piece->frames)->input_line;
        return;
    }

    struct slice lines = buffer_slice(&open->lines);
    for (size_t i = 0; i < open->line_count; i++)
        keep_line(piece, open->line_numbers[i], slice_take_until(&lines, "\n"));

    /* Again, so that its slices outlive the buffer. */
    struct printed_frame frame;
    printed_frame_parse(copy(piece, buffer_slice(&open->text)), &frame);
    frame.input_line = open->line_numbers[0];
    if (!frame.number.known && piece->frames.count > 0)
        frame.number.value = VECTOR_LAST(piece->frames)->number.value + 1;
    if (piece->dialect == DIALECT_UNKNOWN || (frame.dialect == DIALECT_GDB && !frame.is_doubtful))
        piece->dialect = frame.dialect;
    VECTOR_ADD(&piece->arena, piece->frames, frame);
}

static void close_frame(struct reader *reader)
{
    struct open_frame *open = &reader->open;
    if (open->line_count == 0)
        return;
    if (is_out_of_place(reader, &open->frame))
        note_prose(reader);
    else
        add_frame(reader);
    open->line_count = 0;
    buffer_truncate(&open->text, 0);
    buffer_truncate(&open->lines, 0);
}

/* False if the frame would not be one with it. */
static bool extend_frame(struct reader *reader, const char *joint, struct slice text)
{
    struct open_frame *open = &reader->open;
    size_t old_size = open->text.size;
    if (open->line_count == COUNT_OF(open->line_numbers) || old_size > MAX_FRAME_SIZE)
        return false;

    buffer_add(&open->text, joint);
    buffer_add_slice(&open->text, text);
    if (!printed_frame_parse(buffer_slice(&open->text), &open->frame)) {
        buffer_truncate(&open->text, old_size);
        printed_frame_parse(buffer_slice(&open->text), &open->frame);
        return false;
    }
    open->line_numbers[open->line_count++] = reader->line;
    buffer_add_slice(&open->lines, text);
    buffer_add_char(&open->lines, '\n');
    return true;
}

static bool open_frame(struct reader *reader, struct slice text)
{
    struct printed_frame frame;
    return printed_frame_parse(text, &frame) && extend_frame(reader, "", text);
}

static bool starts_something(struct slice text)
{
    struct printed_frame frame;
    struct thread_line thread;
    return thread_line_parse(text, &thread) || other_line_kind(text) == OTHER_PROMPT ||
           (printed_frame_parse(text, &frame) && (frame.number.known || frame.address.known));
}

static bool continue_frame(struct reader *reader, struct slice text)
{
    if (reader->open.line_count == 0)
        return false;
    const char *joint = printed_frame_joint(&reader->open.frame, text);
    return joint && !starts_something(text) && extend_frame(reader, joint, text);
}

static void set_signal(struct reader *reader, struct signal_line signal, struct slice text)
{
    struct piece *piece = lead_up(reader);
    if (signal.witness < piece->signal.witness && signal.witness < WITNESS_HANDLER)
        return;
    signal.input_line = reader->line;
    signal.thread_name = copy(piece, signal.thread_name);
    piece->signal = signal;
    keep_line(piece, reader->line, text);
    if (signal.thread_number.known) {
        piece->thread = (struct thread_line){THREAD_LINE_SWITCH, signal.thread_number,
                                             .name = signal.thread_name, .is_selected = true};
    }
}

static void read_thread_line(struct reader *reader, struct thread_line line, struct slice text)
{
    struct piece *piece = &reader->piece;
    if (line.kind != THREAD_LINE_CURRENT || piece->thread.kind != THREAD_LINE_NONE)
        lead_up(reader);
    line.input_line = reader->line;
    line.name = copy(piece, line.name);

    /* The line before gave the number and name of the thread that gdb switches to. */
    if (line.kind == THREAD_LINE_SWITCH && !line.number.known &&
        piece->signal.thread_number.known) {
        line.number = piece->signal.thread_number;
        line.name = piece->signal.thread_name;
    }
    struct slice rest = slice_trim(line.rest);
    struct signal_line signal;
    if (signal_line_parse_stop_reason(line.stop_reason, &signal))
        set_signal(reader, signal, text);
    line.rest = line.stop_reason = slice_of("");
    piece->thread = line;
    keep_line(piece, reader->line, text);
    open_frame(reader, rest);
}

/* For a line that speaks of the stacks before it. NULL if there are none. */
static struct incident *look_back(struct reader *reader, struct slice text)
{
    struct incident *incident = &reader->incidents.current;
    end_stack(reader);
    if (incident->threads.count == 0 || reader->piece.lines.count > 0)
        return NULL;
    dump_keep_line(&incident->dump, reader->line, utf8_first(text, MAX_KEPT_LINE_SIZE));
    return incident;
}

static void read_signal_line(struct reader *reader, struct signal_line signal, struct slice text)
{
    struct piece *piece = &reader->piece;
    struct incident *incident = &reader->incidents.current;

    /* The shell speaks when the process has printed its stack and ended. */
    if (signal.witness == WITNESS_SHELL && is_self_printed(piece->dialect) &&
        reader->prose_lines == 0) {
        if (piece->signal.witness < WITNESS_SHELL) {
            signal.input_line = reader->line;
            piece->signal = signal;
            keep_line(piece, reader->line, text);
        }
        end_stack(reader);
    } else if (signal.witness == WITNESS_END && incident->was_resumed && !piece->session.is_new) {
        incidents_deliver(&reader->incidents);
    } else {
        set_signal(reader, signal, text);
    }
}

static void set_words(struct piece *piece, enum words_kind kind, struct kept_line words)
{
    words.text = copy(piece, utf8_first(words.text, MAX_WORDS_SIZE));
    piece->words.of[kind] = words;
}

static bool read_last_words(struct reader *reader, struct slice text)
{
    struct slice words, what;
    enum words_kind kind = last_words_parse(text, &words, &what);
    if (kind == WORDS_NONE)
        return false;

    /* A call of a pure virtual function goes on to say that terminate was called. */
    struct piece *piece = lead_up(reader);
    bool is_sequel = slice_starts_with(words, "terminate called") && piece->words.of[kind].number;
    if (is_sequel)
        return true;

    /* Those of an earlier process, whose stack never came. */
    if (piece->words.of[kind].number || piece->signal.witness == WITNESS_SHELL) {
        piece->words = (struct last_words){0};
        piece->signal = (struct signal_line){0};
    }
    set_words(piece, kind, (struct kept_line){reader->line, words});
    if (what.size > 0)
        set_words(piece, WORDS_WHAT, (struct kept_line){reader->line, what});
    keep_line(piece, reader->line, text);
    return true;
}

/* Open MPI's lines after "Signal:". */
static bool read_signal_detail(struct reader *reader, struct slice text)
{
    struct piece *piece = &reader->piece;
    struct slice value = text;
    if (piece->signal.witness != WITNESS_HANDLER || piece->frames.count > 0)
        return false;
    if (slice_take_prefix(&value, "Signal code: ") && slice_split_last(value, "(", NULL, &value)) {
        bool is_negative = slice_take_prefix(&value, "-");
        int64_t code;
        if (slice_take_decimal(&value, &code))
            piece->signal_code = known_integer(is_negative ? -code : code);
        return true;
    }
    if (!slice_take_prefix(&value, "Failing at address: "))
        return false;
    if (slice_equals(value, "(nil)"))
        piece->signal.fault_address = known_integer(0);
    take_address(&value, &piece->signal.fault_address);
    piece->address_line = reader->line;
    keep_line(piece, reader->line, text);
    return true;
}

static void read_source_line(struct reader *reader, struct slice text)
{
    struct piece *piece = &reader->piece;
    struct slice code = text;
    int64_t line;
    slice_take_prefix(&code, "-> ");
    if (piece->frames.count == 0 || !slice_take_decimal(&code, &line))
        return;
    const struct printed_frame *frame = VECTOR_LAST(piece->frames);
    if (frame->line.value == line && frame->number.value < MAX_FAILED_CALL_DEPTH &&
        (slice_contains(code, "timer_create(") || slice_contains(code, "timer_create ("))) {
        piece->timer_call_line = reader->line;
        keep_line(piece, reader->line, text);
    }
}

/* Whose `__owner` was printed: that of an address, a global, or the selected thread's `mutex`. */
static struct shown_owner mutex_asked_for(struct incident *incident, struct slice expression)
{
    struct shown_owner owner = {0};
    struct slice address;
    slice_split(expression, "__data", &expression, NULL);
    if (slice_split(expression, "0x", NULL, &address)) {
        owner.address.known = slice_take_hex(&address, (uint64_t *)&owner.address.value);
    } else if (slice_equals(expression, "*mutex") || slice_equals(expression, "mutex->")) {
        if (incident->selected)
            owner.address = incident->selected->sleep.address;
    } else {
        slice_drop_suffix(&expression, ".");
        owner.name = slice_of(arena_copy(&incident->dump.arena, expression));
    }
    return owner;
}

/* The value of a field, printed alone or as part of its structure. */
static bool find_field(struct slice question, struct slice answer, const char *field,
                       struct slice *value)
{
    if (slice_drop_suffix(&question, field))
        return slice_starts_with(answer, "$") && slice_split(answer, " = ", NULL, value);
    return slice_split(answer, field, NULL, value) && slice_take_prefix(value, " = ");
}

static void read_answer(struct reader *reader, struct slice text)
{
    struct slice question = buffer_slice(&reader->question);
    struct slice value;
    struct incident *incident;
    int64_t native_id;
    if (question.size == 0)
        return;

    if (find_field(question, text, "__owner", &value) && slice_take_decimal(&value, &native_id) &&
        (incident = look_back(reader, text))) {
        struct shown_owner owner = mutex_asked_for(incident, question);
        owner.native_id = native_id;
        owner.input_line = reader->line;
        VECTOR_ADD(&incident->dump.arena, incident->owners, owner);
        buffer_truncate(&reader->question, 0);
    } else if (slice_starts_with(question, "$_siginfo") &&
               find_field(question, text, "si_addr", &value) &&
               (incident = look_back(reader, text))) {
        slice_take_prefix(&value, "(void *) ");
        take_address(&value, &incident->signal.fault_address);
        incident->address_line = reader->line;
        buffer_truncate(&reader->question, 0);
    }
}

static void read_command(struct reader *reader, struct slice command)
{
    static const char *const listings[] = {"thread apply all *", "t a a *", "bt all*",
                                           "thread backtrace all*", NULL};
    static const char *const printings[] = {"p", "print", NULL};

    buffer_truncate(&reader->question, 0);
    if (is_one_of(command, listings))
        lead_up(reader)->session.lists_all = true;
    else if (is_one_of(slice_take_word(&command), printings))
        buffer_add_slice(&reader->question, command);
}

static void read_session_line(struct reader *reader, enum other_line kind, struct slice text)
{
    struct session *session = &lead_up(reader)->session;
    switch (kind) {
    case OTHER_PID:
        slice_take_word(&text);
        *session = (struct session){.is_new = true, .lists_all = true};
        session->pid.known = slice_take_decimal(&text, &session->pid.value);
        session->is_core = slice_contains(text, "core");
        break;
    case OTHER_CORE:
        session->is_new = session->is_core = true;
        break;
    case OTHER_NEW_THREAD:
        session->new_threads++;
        break;
    case OTHER_TABLE:
        session->has_table = true;
        break;
    default:
        session->is_new = true;
    }
}

static bool read_other_line(struct reader *reader, struct slice text)
{
    struct incident *incident = &reader->incidents.current;
    enum other_line kind = other_line_kind(text);
    switch (kind) {
    case OTHER_PROSE:
        return false;
    case OTHER_PROMPT:
        slice_take_word(&text);
        read_command(reader, text);
        return true;
    case OTHER_SOURCE:
        read_source_line(reader, text);
        return false;
    case OTHER_VALUE:
        read_answer(reader, text);
        return false;
    case OTHER_RESUMED:
    case OTHER_EXITED:
        /* In batch mode gdb does not say that it continues. */
        if (lead_up(reader)->session.is_new || incident->signal.witness == WITNESS_END)
            return true;
        incident->was_resumed = incident->threads.count > 0;
        incident->has_survived |= incident->was_resumed && kind == OTHER_EXITED;
        return true;
    case OTHER_TRUNCATED:
        reader->piece.truncated_line = reader->line;
        keep_line(&reader->piece, reader->line, text);
        end_stack(reader);
        return true;
    case OTHER_CHATTER:
        return false;
    default:
        read_session_line(reader, kind, text);
        return true;
    }
}

bool reader_read(struct reader *reader, struct slice text, int64_t number)
{
    text = other_line_skip_pager(text);
    reader->line = number;
    if (text.size == 0)
        return false;
    if (continue_frame(reader, text) ||
        (reader->open.line_count > 0 && other_line_is_build_id(text)))
        return true;
    close_frame(reader);

    struct thread_line thread;
    struct signal_line signal;
    if (thread_line_parse(text, &thread)) {
        read_thread_line(reader, thread, text);
        return true;
    }
    if (signal_line_parse(text, &signal)) {
        read_signal_line(reader, signal, text);
        return signal.witness != WITNESS_SHELL;
    }
    if (open_frame(reader, text))
        return !reader->open.frame.is_doubtful;
    if (other_line_kind(text) != OTHER_PROSE)
        return read_other_line(reader, text);
    if (read_last_words(reader, text) || read_signal_detail(reader, text))
        return true;

    note_prose(reader);
    if (signal_line_parse_mention(text, &signal))
        set_signal(reader, signal, text);
    return false;
}

void reader_pass_words(struct reader *from, struct reader *to)
{
    struct piece *piece = &from->piece;
    if (from->open.line_count > 0 || piece->frames.count > 0 || to->piece.lines.count > 0)
        return;
    for (enum words_kind kind = 0; kind < WORDS_KIND_COUNT; kind++) {
        if (piece->words.of[kind].number)
            set_words(&to->piece, kind, piece->words.of[kind]);
    }
    VECTOR_FOR_EACH (line, piece->lines)
        keep_line(&to->piece, line->number, line->text);
    clear_piece(piece);
}

void reader_finish(struct reader *reader)
{
    close_frame(reader);
    end_stack(reader);
    incidents_deliver(&reader->incidents);
    clear_piece(&reader->piece);
    buffer_release(&reader->open.text);
    buffer_release(&reader->open.lines);
    buffer_release(&reader->question);
}
