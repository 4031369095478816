#include "parsers/backtrace/thread_line.h"

static bool take_integer(struct slice *text, struct integer *number)
{
    if (!take_address(text, number))
        number->known = slice_take_decimal(text, &number->value);
    return number->known;
}

/* "2", or with several processes "1.2". */
static bool take_gdb_number(struct slice *text, struct thread_line *line)
{
    if (!slice_take_decimal(text, &line->number.value))
        return false;
    line->number.known =
        !slice_take_prefix(text, ".") || slice_take_decimal(text, &line->number.value);
    return line->number.known;
}

/* "Thread 0x7f20 (LWP 7)", "LWP 7", "process 7", or from gdbserver "Thread 5.7". */
static bool take_target_id(struct slice *text, struct thread_line *line)
{
    if (slice_take_prefix(text, "LWP ") || slice_take_prefix(text, "process "))
        return take_integer(text, &line->native_id);

    struct integer first = {0};
    if (!slice_take_prefix(text, "Thread ") || !take_integer(text, &first))
        return false;
    if (slice_take_prefix(text, "."))
        return take_integer(text, &line->native_id);
    if (slice_take_prefix(text, " (LWP ")) {
        line->address = first;
        return take_integer(text, &line->native_id) && slice_take_prefix(text, ")");
    }
    return true;
}

static bool take_gdb_thread(struct slice *text, struct thread_line *line)
{
    if (!take_target_id(text, line))
        return false;
    if (slice_take_prefix(text, " \""))
        line->name = slice_take_until(text, "\"");
    slice_take_prefix(text, " (Exiting)");
    return true;
}

static bool take_numbered_gdb_thread(struct slice *text, struct thread_line *line)
{
    return take_gdb_number(text, line) && slice_take_prefix(text, " (") &&
           take_gdb_thread(text, line) && slice_take_prefix(text, ")");
}

/* After "thread #": "1, name = 'app', stop reason = ...", or in `thread list` "1: tid = 7, ...". */
static bool parse_lldb(struct slice text, struct thread_line *line)
{
    if (!take_gdb_number(&text, line) ||
        !(text.size == 0 || slice_starts_with(text, ": tid = ") ||
          (slice_starts_with(text, ", ") && slice_contains(text, " = "))))
        return false;

    struct slice value;
    line->kind = THREAD_LINE_HEADING;
    slice_split(text, ", stop reason = ", &text, &line->stop_reason);
    if (slice_split(text, " tid = ", NULL, &value))
        take_integer(&value, &line->native_id);
    if (slice_split_last(text, ", name = '", NULL, &value))
        line->name = slice_take_until(&value, "'");
    return true;
}

static bool parse_bracketed(struct slice text, struct thread_line *line)
{
    line->is_selected = true;
    line->kind = THREAD_LINE_SWITCH;
    bool is_read;
    if (slice_take_prefix(&text, "Current thread is ")) {
        line->kind = THREAD_LINE_CURRENT;
        is_read = take_numbered_gdb_thread(&text, line);
    } else if (slice_take_prefix(&text, "Switching to thread ")) {
        is_read = take_numbered_gdb_thread(&text, line);
    } else {
        is_read = slice_take_prefix(&text, "Switching to ") && take_gdb_thread(&text, line);
    }
    return is_read && slice_split(text, "]", NULL, &line->rest);
}

bool thread_line_parse(struct slice text, struct thread_line *line)
{
    *line = (struct thread_line){.kind = THREAD_LINE_HEADING};
    if (slice_take_prefix(&text, "["))
        return parse_bracketed(text, line);
    if (slice_take_prefix(&text, "Thread "))
        return take_numbered_gdb_thread(&text, line);
    if (slice_take_prefix(&text, "TID ") || slice_take_prefix(&text, "Stack trace of thread "))
        return take_integer(&text, &line->native_id) && slice_equals(text, ":");

    line->is_selected = slice_take_prefix(&text, "*");
    text = slice_trim(text);
    if (slice_take_prefix(&text, "thread #"))
        return parse_lldb(text, line);

    line->kind = THREAD_LINE_ROW;
    if (!take_gdb_number(&text, line) || text.size == 0 || !is_blank(text.data[0]))
        return false;
    text = slice_trim(text);
    if (!take_gdb_thread(&text, line) || !line->native_id.known)
        return false;
    line->rest = slice_trim(text);
    return slice_contains(text, " (") || slice_contains(text, "warning: ");
}
