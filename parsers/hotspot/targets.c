/* Waits that are for a thread: to end, or to finish initialising a class. No dump names it. */
#include "base/hash.h"
#include "parsers/hotspot/piece.h"

/* The threads that a function could stand for. Two are enough to find one besides the waiter. */
struct candidates {
    struct thread *threads[2];
    size_t count;
};

static uint64_t method_key(struct slice class_name, const char *method)
{
    return hash_slice(hash_slice(0, class_name), slice_of(method));
}

static void add_candidate(struct map *index, struct dump *dump, uint64_t key, struct thread *thread)
{
    struct candidates *found = map_get(index, key);
    if (!found) {
        found = ARENA_NEW(&dump->arena, struct candidates);
        map_put(index, &dump->arena, key, found);
    }
    if (found->count < COUNT_OF(found->threads))
        found->threads[found->count] = thread;
    found->count++;
}

static struct thread *only_other(const struct map *index, uint64_t key, const struct thread *waiter)
{
    const struct candidates *found = map_get(index, key);
    if (!found || found->count > COUNT_OF(found->threads))
        return NULL;
    if (found->threads[0] == waiter)
        return found->threads[1];
    return found->count == 1 || found->threads[1] == waiter ? found->threads[0] : NULL;
}

static void index_initializers(struct map *index, struct dump *dump, struct thread *thread)
{
    VECTOR_FOR_EACH (frame, thread->java_stack.frames) {
        struct slice name = slice_of(frame->location->function);
        if (slice_drop_suffix(&name, ".<clinit>"))
            add_candidate(index, dump, method_key(name, "<clinit>"), thread);
    }
}

/* A thread's outermost frame is the run() of its class. The main thread is a plain Thread. */
static void index_class(struct map *index, struct dump *dump, struct thread *thread)
{
    if (thread->java_stack.frames.count == 0)
        return;
    struct slice name = slice_of(VECTOR_LAST(thread->java_stack.frames)->location->function);
    if (!slice_drop_suffix(&name, ".run"))
        name = slice_of("java.lang.Thread");
    add_candidate(index, dump, method_key(name, "run"), thread);
}

/* Thread.join() waits on the other thread's object, of which only the class can be matched. */
static void resolve_join(const struct map *index, struct entry *entry, bool sees_every_thread)
{
    struct wait *wait = &entry->thread.wait;
    wait->kind = WAIT_JOIN;
    if (sees_every_thread) {
        uint64_t key = method_key(slice_of(wait->lock->name), "run");
        struct thread *other = only_other(index, key, &entry->thread);
        /* If both wait on one object, either may be the one that joins itself. */
        if (other && other->wait.lock != wait->lock)
            wait->target = other;
    }
}

void targets_resolve(const struct piece *piece, struct dump *dump)
{
    struct map index = {0};
    bool sees_every_thread = dump->threads_complete;
    VECTOR_FOR_EACH (entry, piece->entries) {
        index_initializers(&index, dump, &(*entry)->thread);
        index_class(&index, dump, &(*entry)->thread);
        sees_every_thread &= !(*entry)->is_elided;
    }

    VECTOR_FOR_EACH (entry, piece->entries) {
        struct thread *thread = &(*entry)->thread;
        if (thread->wait.kind != WAIT_NOTIFY || !thread->wait.lock->name)
            continue;
        struct slice name = slice_of(thread->wait.lock->name);
        if (slice_take_prefix(&name, CLASS_LOCK_PREFIX))
            thread->wait.target = only_other(&index, method_key(name, "<clinit>"), thread);
        else if (entry_is_inside(*entry, "java.lang.Thread.join"))
            resolve_join(&index, *entry, sees_every_thread);
    }
}
