/*
 * Each thread's state and identity. A javacore gives two states and neither is enough: Java's
 * misses waits inside the VM, and the VM's shows a busy thread as waiting, because the dump itself
 * halted it.
 */
#include <string.h>

#include "base/hash.h"
#include "parsers/java.h"
#include "parsers/javacore/parser.h"

static enum thread_state state_of_word(const char *word)
{
    static const struct {
        const char *word;
        enum thread_state state;
    } states[] = {
        {"R", THREAD_RUNNING},  {"CW", THREAD_WAITING}, {"B", THREAD_BLOCKED},
        {"MW", THREAD_BLOCKED}, {"P", THREAD_PARKED},   {"S", THREAD_STOPPED},
        {"Z", THREAD_DEAD},
    };

    for (size_t i = 0; word && i < COUNT_OF(states); i++) {
        if (strcmp(word, states[i].word) == 0)
            return states[i].state;
    }
    return THREAD_STATE_UNKNOWN;
}

/* A thread that the dump has halted waits here until the dump is over. */
static bool is_halted_by_dump(const struct thread *thread)
{
    const struct lock *lock = thread->wait.lock;
    return lock && lock->kind == LOCK_SYSTEM &&
           strcmp(lock->name, "Thread public flags mutex") == 0;
}

static enum thread_state true_state(const struct thread *thread)
{
    enum thread_state in_java = state_of_word(thread->java_state);
    enum thread_state in_vm = state_of_word(thread->vm_state);
    bool has_java_frames = thread->java_stack.frames.count > 0;

    if (in_java == THREAD_DEAD || in_java == THREAD_STOPPED)
        return in_java;

    if (is_halted_by_dump(thread)) {
        /* Before Java 8, `state` is the VM's view, and so is CW here. */
        if (!thread->vm_state)
            return has_java_frames ? THREAD_RUNNING : THREAD_WAITING;
    } else if (thread->wait.kind != WAIT_NONE && in_vm != THREAD_RUNNING) {
        return java_state_of_wait(thread->wait.kind);
    }

    if (in_java == THREAD_STATE_UNKNOWN)
        return in_vm;
    /* The VM's own threads, such as an idle compiler, are always R to Java. */
    if (in_java == THREAD_RUNNING && in_vm != THREAD_STATE_UNKNOWN && !has_java_frames)
        return in_vm;
    if (in_java == THREAD_RUNNING && (in_vm == THREAD_BLOCKED || in_vm == THREAD_PARKED))
        return is_halted_by_dump(thread) ? THREAD_RUNNING : in_vm;
    return in_java;
}

/* Names change, and addresses and native ids are both reused. A Java id never is. */
static uint64_t thread_key(const struct thread *thread)
{
    uint64_t key = hash_number(0, (uint64_t)thread->address.value);
    if (thread->java_id.known)
        return hash_number(key, (uint64_t)thread->java_id.value);
    return hash_number(~key, (uint64_t)thread->native_id.value);
}

void states_finish(struct parser *parser)
{
    struct dump *dump = &parser->dump;
    struct map keys = {0};
    VECTOR_FOR_EACH (entry, dump->threads) {
        struct thread *thread = *entry;
        thread->state = true_state(thread);

        /* With no ids, or the same ids twice, a thread is like no other in any dump. */
        thread->key = thread_key(thread);
        bool has_ids = thread->address.known || thread->java_id.known || thread->native_id.known;
        if (!has_ids || map_get(&keys, thread->key)) {
            uint64_t place = hash_number(dump->text.size, (uint64_t)thread->input_line);
            thread->key = hash_text(place, dump->taken_at);
        }
        map_put(&keys, &dump->arena, thread->key, thread);
    }
}
