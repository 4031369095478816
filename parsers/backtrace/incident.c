/* Which thread a piece shows, and whether it starts another incident. */
#include "parsers/backtrace/incident.h"

#include <signal.h>

#include "base/hash.h"
#include "parsers/backtrace/masking.h"

/* Where 64-bit Linux maps libraries. Each run moves them by up to a terabyte. */
static const uint64_t lowest_library_address = UINT64_C(0x7e0000000000);
static const uint64_t highest_library_address = UINT64_C(0x7fffffffffff);
static const uint64_t max_library_gap = UINT64_C(1) << 30;

static void add_address(struct likeness *likeness, uint64_t address)
{
    if (address < lowest_library_address || address > highest_library_address)
        return;
    if (!likeness->lowest || address < likeness->lowest)
        likeness->lowest = address;
    if (address > likeness->highest)
        likeness->highest = address;
}

static struct likeness likeness_of(const struct piece *piece, struct arena *arena)
{
    static const char *const main_functions[] = {"main", "__libc_start_main*", "_start", NULL};
    static const char *const thread_starts[] = {"clone", "clone3", NULL};

    struct likeness likeness = {.is_aborting =
                                    piece_signal_signs(piece, arena).raised_signal == SIGABRT};
    VECTOR_FOR_EACH (frame, piece->frames) {
        likeness.has_main |= is_one_of(frame->function, main_functions);
        if (frame->number.value > 0 && is_one_of(printed_frame_plain_name(frame), thread_starts))
            likeness.thread_start = frame->address;
        add_address(&likeness, (uint64_t)frame->address.value);
    }
    return likeness;
}

static void add_likeness(struct likeness *all, const struct likeness *one)
{
    all->has_main |= one->has_main;
    all->is_aborting |= one->is_aborting;
    if (one->thread_start.known)
        all->thread_start = one->thread_start;
    add_address(all, one->lowest);
    add_address(all, one->highest);
}

static bool are_unequal(struct integer a, struct integer b)
{
    return a.known && b.known && a.value != b.value;
}

static bool are_different_processes(const struct likeness *a, const struct likeness *b)
{
    bool are_far_apart =
        a->lowest && b->lowest &&
        (a->lowest > b->highest + max_library_gap || b->lowest > a->highest + max_library_gap);
    return are_far_apart || (a->has_main && b->has_main) || (a->is_aborting && b->is_aborting) ||
           are_unequal(a->thread_start, b->thread_start);
}

static uint64_t hash_frames(const struct piece *piece)
{
    uint64_t hash = 0;
    VECTOR_FOR_EACH (frame, piece->frames)
        hash = hash_number(hash_slice(hash, frame->function), (uint64_t)frame->address.value);
    return hash;
}

static bool is_identified(const struct piece *piece)
{
    return piece->thread.native_id.known || piece->thread.number.known;
}

static struct shown_thread *look_up(const struct map *map, struct integer key)
{
    return key.known ? map_get(map, (uint64_t)key.value) : NULL;
}

/* The frame that gdb prints on opening a core is that of thread 1, though others may share it. */
static bool gives_identity(const struct incident *incident, const struct piece *piece)
{
    const struct shown_thread *thread = incident->selected;
    if (!thread || thread->number.known || thread->row->native_id.known ||
        incident_compare_stack(thread, piece) != STACKS_AGREE)
        return false;
    return incident->signal.witness != WITNESS_END || piece->thread.number.value <= 1;
}

static struct shown_thread *find_thread(const struct incident *incident, const struct piece *piece)
{
    struct shown_thread *thread;
    if (is_identified(piece)) {
        if ((thread = look_up(&incident->by_native_id, piece->thread.native_id)) ||
            (thread = look_up(&incident->by_number, piece->thread.number)))
            return thread;
        return gives_identity(incident, piece) ? incident->selected : NULL;
    }

    if (incident->selected) {
        enum agreement agreement = incident_compare_stack(incident->selected, piece);
        if (agreement == STACKS_AGREE || (agreement == STACKS_DO_NOT_MEET && !piece->follows_prose))
            return incident->selected;
    }
    return map_get(&incident->by_stack, hash_frames(piece));
}

static bool are_different_tools(enum dialect a, enum dialect b)
{
    return is_self_printed(a) || is_self_printed(b) ||
           (a != b && a != DIALECT_UNKNOWN && b != DIALECT_UNKNOWN);
}

/* lldb repeats the signal above each listing of its thread. */
static bool has_new_signal(const struct incident *incident, const struct piece *piece)
{
    if (piece->dialect == DIALECT_LLDB && !piece->follows_prose)
        return false;
    return piece->signal.witness >= WITNESS_SHELL &&
           (piece->dialect != DIALECT_LLDB || incident->signal.signal);
}

static bool starts_new_incident(const struct incident *incident, const struct piece *piece,
                                const struct shown_thread *thread, const struct likeness *likeness)
{
    if (are_different_tools(incident->dialect, piece->dialect) || piece->session.is_new ||
        incident->was_resumed ||
        (has_new_signal(incident, piece) && !(thread && piece->dialect == DIALECT_LLDB)))
        return true;
    if (!thread) {
        return (piece->follows_prose || !is_identified(piece)) &&
               are_different_processes(&incident->likeness, likeness);
    }

    /* On attaching, lldb lists every thread with its top frame. */
    bool was_summary = thread->frame_numbers.count == 1 && piece->frames.count > 1;
    bool lists_again = piece->thread.kind == THREAD_LINE_HEADING && !was_summary &&
                       thread == incident->first_heading && incident->heading_count > 1;
    return lists_again || are_unequal(thread->row->native_id, piece->thread.native_id) ||
           incident_compare_stack(thread, piece) == STACKS_DIFFER;
}

static struct shown_thread *add_thread(struct incident *incident)
{
    struct arena *arena = &incident->dump.arena;
    struct shown_thread *thread = ARENA_NEW(arena, struct shown_thread);
    thread->row = dump_add_thread(&incident->dump);
    thread->row->listed = true;
    VECTOR_ADD(arena, incident->threads, thread);
    return thread;
}

static void name_thread(struct incident *incident, struct shown_thread *thread,
                        const struct thread_line *line)
{
    struct arena *arena = &incident->dump.arena;
    struct thread *row = thread->row;
    if (line->number.known) {
        thread->number = line->number;
        map_put(&incident->by_number, arena, (uint64_t)line->number.value, thread);
    }
    if (line->native_id.known) {
        row->native_id = line->native_id;
        map_put(&incident->by_native_id, arena, (uint64_t)line->native_id.value, thread);
    }
    if (line->address.known)
        row->address = line->address;
    if (line->name.size > 0)
        row->name = arena_copy(arena, line->name);
    if (line->input_line && !thread->has_heading)
        row->input_line = line->input_line;

    thread->has_table_row |= line->kind == THREAD_LINE_ROW;
    if (line->kind == THREAD_LINE_HEADING && !thread->has_heading) {
        thread->has_heading = true;
        if (incident->heading_count++ == 0)
            incident->first_heading = thread;
    }
}

static void add_session(struct session *all, const struct session *one)
{
    all->is_new |= one->is_new;
    all->is_core |= one->is_core;
    all->lists_all |= one->lists_all;
    all->has_table |= one->has_table;
    all->new_threads += one->new_threads;
    if (one->pid.known)
        all->pid = one->pid;
}

static void add_signal_and_words(struct incident *incident, struct shown_thread *thread,
                                 const struct piece *piece)
{
    if (piece->signal.witness && !incident->signal.witness) {
        incident->signal = piece->signal;
        incident->signal.thread_name = slice_of("");
        incident->signal_code = piece->signal_code;
        incident->address_line = piece->address_line;

        /* gdb lists the threads from the last, while other tools start with the signalled one. */
        if (piece->dialect != DIALECT_GDB || piece->thread.is_selected || !is_identified(piece) ||
            piece->signal.thread_number.known)
            incident->signalled = thread;
    }

    for (size_t kind = 0; kind < WORDS_KIND_COUNT; kind++) {
        struct kept_line words = piece->words.of[kind];
        if (words.number) {
            words.text = slice_of(arena_copy(&incident->dump.arena, words.text));
            incident->words.of[kind] = words;
        }
    }
}

static bool shows_more(const struct shown_thread *thread, const struct piece *piece)
{
    size_t count = thread->frame_numbers.count;
    return count == 0 || (piece->frames.count > count &&
                          piece->frames.items[0].number.value <= thread->frame_numbers.items[0]);
}

static void keep_lines(struct dump *dump, const struct piece *piece)
{
    CLEANUP(buffer_release) struct buffer masked = {0};
    VECTOR_FOR_EACH (line, piece->lines) {
        buffer_truncate(&masked, 0);
        masking_add_line(&masked, line->text);
        dump_keep_line(dump, line->number, buffer_slice(&masked));
    }
}

void incidents_add_piece(struct incidents *incidents, const struct piece *piece)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    struct incident *incident = &incidents->current;
    struct likeness likeness = likeness_of(piece, &scratch);
    struct shown_thread *thread = find_thread(incident, piece);
    if (incident->threads.count > 0 && starts_new_incident(incident, piece, thread, &likeness)) {
        incident->has_survived |= incident->was_resumed && !piece->session.is_new &&
                                  piece->signal.signal != incident->signal.signal;
        incidents_deliver(incidents);
        thread = NULL;
    }

    struct dump *dump = &incident->dump;
    if (!thread)
        thread = add_thread(incident);
    if (incident->dialect == DIALECT_UNKNOWN)
        incident->dialect = piece->dialect;
    incident->is_interrupted |=
        piece->follows_prose && incident->heading_count > 0 && !thread->has_heading;
    name_thread(incident, thread, &piece->thread);
    if (piece->thread.is_selected || !is_identified(piece))
        incident->selected = thread;

    if (shows_more(thread, piece)) {
        incident_set_stack(incident, thread, piece);
        map_put(&incident->by_stack, &dump->arena, hash_frames(piece), thread);
    }
    if (!thread->row->input_line)
        thread->row->input_line = piece->frames.items[0].input_line;
    if (piece->timer_call_line)
        thread->timer_call_line = piece->timer_call_line;
    if (piece->truncated_line)
        dump_add_caveat(dump, "stack-truncated", "the tool left frames out", piece->truncated_line);

    add_likeness(&incident->likeness, &likeness);
    add_session(&incident->session, &piece->session);
    add_signal_and_words(incident, thread, piece);
    keep_lines(dump, piece);
}

/* Most texts are excerpts, so it takes the tool's word for how many threads there are. */
static bool shows_all_threads(const struct incident *incident)
{
    const struct session *session = &incident->session;
    int64_t count = (int64_t)incident->threads.count;
    int64_t highest_number = 0;
    bool all_have_rows = true;
    VECTOR_FOR_EACH (thread, incident->threads) {
        if (!(*thread)->has_heading)
            return false;
        all_have_rows &= (*thread)->has_table_row;
        if ((*thread)->number.value > highest_number)
            highest_number = (*thread)->number.value;
    }

    if (incident->is_interrupted)
        return false;
    if (highest_number == 0)
        return session->lists_all && look_up(&incident->by_native_id, session->pid);
    if (session->has_table && all_have_rows)
        return true;

    /* gdb announces each thread of a core, and each but the first of a live process. */
    bool are_all_announced = session->is_new && count == session->new_threads + !session->is_core;
    return count == highest_number && (session->lists_all || are_all_announced);
}

static uint64_t hash_stacks(const struct incident *incident)
{
    uint64_t sum = 0;
    VECTOR_FOR_EACH (thread, incident->dump.threads) {
        uint64_t hash = (uint64_t)(*thread)->native_id.value;
        VECTOR_FOR_EACH (frame, (*thread)->native_stack.frames)
            hash = hash_number(hash, frame->location->key);
        sum += hash;
    }
    return sum;
}

/* Ids alone repeat from one container to the next, but not with the same addresses. */
static uint64_t process_key_of(const struct incident *incident)
{
    const struct shown_thread *first = look_up(&incident->by_number, known_integer(1));
    if (incident->dump.crash.happened || !first || !first->row->address.known)
        return 0;
    return hash_number((uint64_t)first->row->address.value, (uint64_t)first->row->native_id.value);
}

static void describe_dump(struct incidents *incidents)
{
    static const char *const tools[] = {
        [DIALECT_GDB] = "gdb",
        [DIALECT_EU_STACK] = "elfutils",
        [DIALECT_LLDB] = "lldb",
        [DIALECT_GFORTRAN] = "gfortran",
        [DIALECT_GLIBC] = "backtrace_symbols",
    };

    struct incident *incident = &incidents->current;
    struct dump *dump = &incident->dump;
    dump->path = incidents->origin->path;
    dump->kind = "backtrace";
    dump->pid = incidents->pid.known ? incidents->pid : incident->session.pid;
    dump->process_key = process_key_of(incident);
    dump->threads_complete = shows_all_threads(incident);

    /* Ranks that fail alike print the same lines. */
    dump->digest = (uint64_t)dump->threads.items[0]->input_line;

    /* eu-stack stops one thread of a live process at a time. */
    if (incident->dialect == DIALECT_GDB || incident->dialect == DIALECT_LLDB ||
        incident->session.is_core)
        dump->world_stopped = known_integer(true);
    if (tools[incident->dialect])
        VECTOR_ADD(&dump->arena, dump->properties,
                   (struct property){"dump", "Printed by", tools[incident->dialect]});

    for (size_t i = 0; i < dump->threads.count; i++) {
        struct thread *row = dump->threads.items[i];
        row->key = row->native_id.known ? (uint64_t)row->native_id.value : hash_number(0, i);
    }
}

void incidents_deliver(struct incidents *incidents)
{
    struct incident *incident = &incidents->current;
    if (incident->threads.count > 0 && !incidents->error) {
        /* `bt full` after `bt`, or a reply that quotes the report. */
        uint64_t stacks = hash_stacks(incident);
        bool is_repeat = stacks == incidents->last_stacks && !is_self_printed(incident->dialect) &&
                         !incident->signal.witness;
        incidents->last_stacks = stacks;
        if (!is_repeat) {
            const struct dump_sink *sink = &incidents->origin->sink;
            incident_record_crash(incident);
            incident_record_waits(incident);
            describe_dump(incidents);
            incidents->error = sink->accept(sink->context, &incident->dump);
        }
    }
    dump_release(&incident->dump);
    *incident = (struct incident){0};
}
