/* Makes a dump of the pieces that belong together, and says how complete it is. */
#include "parsers/hotspot/piece.h"
#include "parsers/java.h"

enum {
    /* The default of -XX:MaxJavaStackTraceDepth, at which the JVM stops without a word. */
    MAX_PRINTED_FRAMES = 1024,
};

static bool is_word(const char *word, const char *expected)
{
    return word && strcmp(word, expected) == 0;
}

/* A virtual thread runs on top of its carrier's frames, but is printed below them. */
static void put_mounted_frames_first(struct piece *piece, struct entry *entry)
{
    struct stack printed = entry->thread.java_stack;
    size_t count = printed.frames.count;
    if (count == 0)
        return;
    struct stack *stack = &entry->thread.java_stack;
    *stack = (struct stack){0};
    for (size_t i = 0; i < count; i++)
        VECTOR_ADD(piece->arena, stack->frames,
                   printed.frames.items[(i + entry->carrier_frames) % count]);

    VECTOR_FOR_EACH (mention, entry->mentions) {
        size_t depth = ((size_t)mention->depth.value + count - entry->carrier_frames) % count;
        mention->depth.value = (int64_t)depth;
    }
}

static enum thread_state state_of_word(const char *word)
{
    static const struct {
        const char *word;
        enum thread_state state;
    } states[] = {
        {"RUNNABLE", THREAD_RUNNING},
        {"BLOCKED", THREAD_BLOCKED},
        {"WAITING", THREAD_WAITING},
        {"TIMED_WAITING", THREAD_WAITING},
        {"TERMINATED", THREAD_DEAD},
        {"runnable", THREAD_RUNNING},
        {"waiting for monitor entry", THREAD_BLOCKED},
        {"waiting on condition", THREAD_WAITING},
        {"in Object.wait()", THREAD_WAITING},
        {"sleeping", THREAD_WAITING},
        {"suspended", THREAD_STOPPED},
        {"IN_JAVA", THREAD_RUNNING},
        {"IN_NATIVE", THREAD_RUNNING},
        {"IN_VM", THREAD_RUNNING},
    };

    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (is_word(word, states[i].word))
            return states[i].state;
    }
    return THREAD_STATE_UNKNOWN;
}

static enum thread_state true_state(const struct entry *entry)
{
    const struct thread *thread = &entry->thread;
    if (thread->wait.kind != WAIT_NONE)
        return java_state_of_wait(thread->wait.kind);
    if (entry->compile_task || entry->is_idle_compiler)
        return entry->compile_task ? THREAD_RUNNING : THREAD_WAITING;

    /* Java calls a thread runnable while it waits inside the VM, as for a class's initialiser. */
    enum thread_state in_java = state_of_word(thread->java_state);
    bool has_frames = thread->java_stack.frames.count > 0;
    if (in_java == THREAD_RUNNING &&
        (is_word(thread->vm_state, "in Object.wait()") ||
         (!has_frames && is_word(thread->vm_state, "waiting on condition"))))
        return THREAD_WAITING;
    if (in_java != THREAD_STATE_UNKNOWN)
        return in_java;

    if (entry_is_inside(entry, "java.lang.Object.wait") ||
        entry_is_inside(entry, "java.lang.Thread.sleep"))
        return THREAD_WAITING;
    if (entry->carrier_frames > 0)
        return THREAD_RUNNING;
    /* A debugger's BLOCKED means only that the thread is stopped inside the VM. */
    return is_word(thread->vm_state, "BLOCKED") ? THREAD_STATE_UNKNOWN
                                                : state_of_word(thread->vm_state);
}

static void add_threads(struct piece *piece, struct dump *dump)
{
    VECTOR_FOR_EACH (item, piece->entries) {
        struct entry *entry = *item;
        VECTOR_ADD(&dump->arena, dump->threads, &entry->thread);
        entry->is_elided |= entry->thread.java_stack.frames.count == MAX_PRINTED_FRAMES;
        piece->has_virtual_threads |= is_word(entry->thread.name, "VirtualThread-unparker") ||
                                      is_word(entry->thread.name, "VirtualThread-unblocker");
        if (entry->carrier_frames > 0)
            put_mounted_frames_first(piece, entry);
        if (entry->compile_task) {
            struct property task = {"compile", entry->thread.name, entry->compile_task,
                                    .input_line = entry->compile_line};
            VECTOR_ADD(&dump->arena, dump->properties, task);
        }
    }
}

/* People trim dumps in the middle too, and the JVM's own threads are the first to go. */
static bool lists_every_thread(const struct piece *piece)
{
    bool has_reference_handler = false;
    int64_t java_threads = 0;
    VECTOR_FOR_EACH (entry, piece->entries) {
        has_reference_handler |= is_word((*entry)->thread.name, "Reference Handler");
        java_threads += (*entry)->thread.java_id.known;
    }
    return piece->heading.is_present && piece->list_has_ended && !piece->stray_line &&
           !piece->zeroed_line && has_reference_handler &&
           java_threads >= piece->heading.java_thread_count.value;
}

static void describe_dump(const struct piece *piece, struct dump *dump)
{
    const struct heading *heading = &piece->heading;
    dump->kind = "hotspot";
    dump->runtime = heading->runtime;
    dump->pid = heading->pid;
    dump->is_fragment = !heading->is_present;
    dump->threads_complete = lists_every_thread(piece);
    dump->locks_complete = dump->threads_complete && piece->lists_synchronizers;

    /* Tools that use ThreadMXBean may ask for one thread at a time. */
    if (piece->dialect == DIALECT_JSTACK || piece->dialect == DIALECT_FORCED)
        dump->world_stopped = known_integer(true);
    else if (piece->dialect == DIALECT_TO_FILE || piece->dialect == DIALECT_JSON)
        dump->world_stopped = known_integer(false);

    struct tm when;
    time_t seconds = (time_t)heading->time.value;
    if (heading->time.known && gmtime_r(&seconds, &when)) {
        int milliseconds = (int)((heading->time.value - (double)seconds) * 1e3);
        dump->taken_at = dump_format_time(dump, &when, milliseconds);
        dump->taken_at_utc = heading->time_is_utc ? dump->taken_at : NULL;
    }
}

static void add_damage(const struct piece *piece, const struct text_origin *origin,
                       struct dump *dump)
{
    if (!piece->heading.is_present)
        return;
    if (piece->zeroed_line) {
        struct damage zeros = {"zeros stand in place of some text", .line = piece->zeroed_line};
        VECTOR_ADD(&dump->arena, dump->damage, zeros);
    } else if (piece->stray_line) {
        struct damage damage = {"a lock is listed outside any thread", .line = piece->stray_line};
        VECTOR_ADD(&dump->arena, dump->damage, damage);
    }
    /* The other dialects have no last line to miss. */
    bool is_json = piece->dialect == DIALECT_JSON;
    if (!piece->list_has_ended &&
        (is_json || (piece->header_fields && !piece->heading.is_from_debugger))) {
        struct damage cut = {is_json ? "the dump is cut short: its brackets are not closed"
                                     : "the dump is cut short: it has no \"JNI global refs\" line",
                             {origin->has_offsets, piece->end_offset},
                             VECTOR_LAST(piece->lines)->number,
                             .is_cut = true};
        VECTOR_ADD(&dump->arena, dump->damage, cut);
    }
}

struct error *piece_deliver(struct piece *piece, const struct text_origin *origin)
{
    CLEANUP(dump_release) struct dump dump = {.path = origin->path};
    VECTOR_FOR_EACH (line, piece->lines)
        dump_keep_line(&dump, line->number, line->text);
    describe_dump(piece, &dump);
    add_damage(piece, origin, &dump);
    add_threads(piece, &dump);

    locks_resolve(piece, &dump);
    targets_resolve(piece, &dump);
    VECTOR_FOR_EACH (thread, dump.threads) {
        if ((*thread)->wait.kind != WAIT_NONE)
            (*thread)->state = java_state_of_wait((*thread)->wait.kind);
    }
    VECTOR_FOR_EACH (entry, piece->entries)
        (*entry)->thread.state = true_state(*entry);
    identity_assign(piece, &dump);
    return origin->sink.accept(origin->sink.context, &dump);
}
