#include "schema/dump.h"

enum {
    /* Quoting one line means searching its run, and storing a run means one row. */
    TEXT_RUN_SIZE = 16 * 1024,
    PIECE_BITS = 20,
};

#define FIRST_FOLDED_LINE ((int64_t)1 << 52)

void dump_release(struct dump *dump)
{
    arena_release(&dump->arena);
    buffer_release(&dump->text);
    *dump = (struct dump){0};
}

const char *dump_copy(struct dump *dump, const char *text)
{
    return text ? arena_copy(&dump->arena, slice_of(text)) : NULL;
}

struct thread *dump_add_thread(struct dump *dump)
{
    struct thread *thread = ARENA_NEW(&dump->arena, struct thread);
    VECTOR_ADD(&dump->arena, dump->threads, thread);
    return thread;
}

struct lock *dump_add_lock(struct dump *dump, enum lock_kind kind, const char *name)
{
    struct lock *lock = ARENA_NEW(&dump->arena, struct lock);
    lock->kind = kind;
    lock->name = name;
    VECTOR_ADD(&dump->arena, dump->locks, lock);
    return lock;
}

void dump_add_caveat(struct dump *dump, const char *kind, const char *message, int64_t line)
{
    VECTOR_ADD(&dump->arena, dump->caveats, (struct caveat){kind, message, line});
}

int64_t line_folded(int64_t line, int64_t piece)
{
    int64_t last_piece = (1 << PIECE_BITS) - 1;
    return FIRST_FOLDED_LINE + (line << PIECE_BITS) + (piece < last_piece ? piece : last_piece);
}

int64_t line_in_file(int64_t number)
{
    return number < FIRST_FOLDED_LINE ? number : (number - FIRST_FOLDED_LINE) >> PIECE_BITS;
}

static bool continues_last_run(const struct dump *dump, int64_t number)
{
    if (dump->text_runs.count == 0)
        return false;
    const struct text_run *run = VECTOR_LAST(dump->text_runs);
    return run->first_line + run->line_count == number && run->size < TEXT_RUN_SIZE;
}

void dump_keep_line(struct dump *dump, int64_t number, struct slice text)
{
    if (!continues_last_run(dump, number)) {
        struct text_run run = {.first_line = number, .start = dump->text.size};
        VECTOR_ADD(&dump->arena, dump->text_runs, run);
    }
    buffer_add_slice(&dump->text, text);
    buffer_add_char(&dump->text, '\n');

    struct text_run *run = VECTOR_LAST(dump->text_runs);
    run->line_count++;
    run->size += text.size + 1;
}

int64_t dump_add_record(struct dump *dump, struct integer offset, const char *text,
                        const struct thread *thread)
{
    struct input_record record = {++dump->last_record_number, offset, text, thread};
    VECTOR_ADD(&dump->arena, dump->records, record);
    return record.number;
}

const char *dump_format_time(struct dump *dump, const struct tm *when, int milliseconds)
{
    return arena_format(&dump->arena, "%04d-%02d-%02d %02d:%02d:%02d.%03d", when->tm_year + 1900,
                        when->tm_mon + 1, when->tm_mday, when->tm_hour, when->tm_min, when->tm_sec,
                        milliseconds);
}

void dump_set_time(struct dump *dump, struct timespec when)
{
    struct tm local, utc;
    if (!when.tv_sec || !localtime_r(&when.tv_sec, &local) || !gmtime_r(&when.tv_sec, &utc))
        return;
    int milliseconds = (int)(when.tv_nsec / 1000000);
    dump->taken_at = dump_format_time(dump, &local, milliseconds);
    dump->taken_at_utc = dump_format_time(dump, &utc, milliseconds);
}

void dump_add_property(struct dump *dump, const char *name, struct slice value)
{
    struct property property = {"dump", name, arena_copy(&dump->arena, value),
                                .may_be_secret = true};
    if (value.size > 0)
        VECTOR_ADD(&dump->arena, dump->properties, property);
}
