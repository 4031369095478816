/*
 * Ties locks to threads once a dump has been read. A javacore can state one fact three times: in
 * the lock list, in its deadlock report and in a thread's entry. Any one is enough, so that
 * fragments work. They can also disagree, because they are written at different moments.
 */
#include <string.h>

#include "base/hash.h"
#include "parsers/java.h"
#include "parsers/javacore/parser.h"

struct resolver {
    struct parser *parser;
    struct map by_native_id;
    struct map by_object;
    struct map by_name;      /* to `ambiguous` where names repeat */
    struct map wanted_locks; /* those that a thread waits to take, by pointer */
    struct thread ambiguous;
};

static void index_by(struct resolver *resolver, struct map *index, struct integer key,
                     struct thread *thread)
{
    if (key.known)
        map_put(index, &resolver->parser->dump.arena, (uint64_t)key.value, thread);
}

static struct thread *look_up(const struct map *index, struct integer key)
{
    return key.known ? map_get(index, (uint64_t)key.value) : NULL;
}

static struct integer name_key(const char *name)
{
    return name ? known_integer((int64_t)hash_slice(0, slice_of(name))) : (struct integer){0};
}

static void index_threads(struct resolver *resolver)
{
    VECTOR_FOR_EACH (entry, resolver->parser->dump.threads) {
        struct thread *thread = *entry;
        index_by(resolver, &resolver->by_native_id, thread->native_id, thread);
        index_by(resolver, &resolver->by_object, thread->object_address, thread);

        struct integer name = name_key(thread->name);
        bool is_taken = look_up(&resolver->by_name, name) != NULL;
        index_by(resolver, &resolver->by_name, name, is_taken ? &resolver->ambiguous : thread);
    }
}

static const struct thread_reference *follow_flat_ident(const struct resolver *resolver,
                                                        const struct thread_reference *reference)
{
    const struct thread_reference *named = NULL;
    if (reference->flat_ident.known) {
        named =
            map_get(&resolver->parser->locks.flat_idents, (uint64_t)reference->flat_ident.value);
    }
    return named ? named : reference;
}

static struct thread *find_thread(const struct resolver *resolver,
                                  const struct thread_reference *reference)
{
    if (reference->address.known)
        return look_up(&resolver->parser->threads.by_address, reference->address);
    if (reference->object_address.known)
        return look_up(&resolver->by_object, reference->object_address);
    return look_up(&resolver->by_native_id, reference->native_id);
}

/* A thread that is missing from the list is added, as unlisted. */
static struct thread *need_thread(struct resolver *resolver,
                                  const struct thread_reference *reference)
{
    struct thread *thread = find_thread(resolver, reference);
    if (thread || !reference->address.known)
        return thread;

    thread = dump_add_thread(&resolver->parser->dump);
    thread->name = reference->name;
    thread->address = reference->address;
    thread->input_line = reference->input_line;
    index_by(resolver, &resolver->parser->threads.by_address, thread->address, thread);
    return thread;
}

/* Every idle thread is in some notify queue. Those alone should not fill a cut thread list. */
static bool is_worth_a_thread(const struct parser *parser, const struct wait_claim *claim)
{
    return claim->kind != WAIT_NOTIFY || !parser->title.is_present ||
           (!parser->has_ended && claim->lock->kind == LOCK_SYSTEM);
}

/* A thread's own entry was written last, and has already set its wait. */
static void offer_wait(struct thread *thread, struct lock *lock, enum wait_kind kind, int64_t line)
{
    if (thread && thread->wait.kind == WAIT_NONE)
        thread->wait = (struct wait){.kind = kind, .lock = lock, .input_line = line};
}

static void resolve_waits(struct resolver *resolver)
{
    struct parser *parser = resolver->parser;
    VECTOR_FOR_EACH (claim, parser->locks.waits) {
        struct thread *thread = is_worth_a_thread(parser, claim)
                                    ? need_thread(resolver, &claim->waiter)
                                    : find_thread(resolver, &claim->waiter);
        offer_wait(thread, claim->lock, claim->kind, claim->waiter.input_line);
    }
}

static void resolve_deadlock_report(struct resolver *resolver)
{
    struct parser *parser = resolver->parser;
    /* A whole report ends by repeating a thread. A cut one leaves a step that lacks its end. */
    if (parser->locks.next_step.waiter.name)
        VECTOR_ADD(&parser->dump.arena, parser->locks.deadlock, parser->locks.next_step);

    VECTOR_FOR_EACH (step, parser->locks.deadlock) {
        struct thread *waiter = need_thread(resolver, &step->waiter);
        struct thread *owner = need_thread(resolver, &step->owner);
        /* Java 1.4 prints a cycle once for each of its members. */
        if (!waiter || waiter->reported_deadlock.input_line)
            continue;

        int64_t line = step->waiter.input_line;
        waiter->reported_deadlock = (struct reported_deadlock){step->lock, owner, line};
        if (step->lock)
            offer_wait(waiter, step->lock, step->kind, line);

        struct owner_claim claim = {step->lock, OWNER_OWNED, step->owner, FROM_DEADLOCK_REPORT};
        if (step->owner.name)
            VECTOR_ADD(&parser->dump.arena, parser->locks.owners, claim);
    }
}

static void mark_wanted_locks(struct resolver *resolver)
{
    struct dump *dump = &resolver->parser->dump;
    VECTOR_FOR_EACH (thread, dump->threads) {
        struct wait *wait = &(*thread)->wait;
        if (wait->lock && wait->kind != WAIT_NOTIFY)
            map_put(&resolver->wanted_locks, &dump->arena, (uintptr_t)wait->lock, wait->lock);
    }
}

static void apply_owner_claim(struct resolver *resolver, const struct owner_claim *claim)
{
    struct lock *lock = claim->lock;
    const struct thread_reference *reference = follow_flat_ident(resolver, &claim->owner);
    bool is_wanted = map_get(&resolver->wanted_locks, (uintptr_t)lock) != NULL;
    struct thread *owner =
        is_wanted ? need_thread(resolver, reference) : find_thread(resolver, reference);

    /* An unmounted virtual thread has no J9VMThread either, but it is alive. */
    enum owner_state state = claim->state == OWNER_EXITED && owner ? OWNER_OWNED : claim->state;

    if (lock->owner_state != OWNER_UNKNOWN) {
        bool agrees =
            state == lock->owner_state && (!owner || !lock->owner || owner == lock->owner);
        /* Only the lock list knows that an owner is dead; a waiter's line gives its old name. */
        if (agrees || lock->owner_state == OWNER_EXITED)
            return;
        if (is_wanted && !lock->disputed)
            java_dispute_owner(&resolver->parser->dump, lock, claim->owner.input_line);
    }
    lock->owner = owner;
    lock->owner_state = state;
    lock->owner_name = reference->name;
    lock->input_line = claim->owner.input_line;
}

static void resolve_owners(struct resolver *resolver)
{
    for (enum claim_source source = FROM_LOCK_LIST; source <= FROM_THREAD_ENTRY; source++) {
        VECTOR_FOR_EACH (claim, resolver->parser->locks.owners) {
            if (claim->source == source)
                apply_owner_claim(resolver, claim);
        }
    }
}

/* Most uncontended monitors appear only under the frame that entered them. */
static void resolve_held_locks(struct thread *thread)
{
    VECTOR_FOR_EACH (held, thread->held_locks) {
        struct lock *lock = held->lock;
        /* Object.wait() has released a lock that the frame still lists. */
        if (lock->owner_state != OWNER_UNKNOWN || lock == thread->wait.lock)
            continue;
        lock->owner = thread;
        lock->owner_state = OWNER_OWNED;
        lock->owner_name = thread->name;
        lock->entry_count = held->entry_count;
        lock->input_line = held->input_line;
    }
}

static bool is_inside(const struct thread *thread, const char *function)
{
    /* Object.wait() and its helpers take up to this many frames. */
    static const size_t depth_limit = 5;

    for (size_t i = 0; i < thread->java_stack.frames.count && i < depth_limit; i++) {
        const char *name = thread->java_stack.frames.items[i].location->function;
        if (name && strcmp(name, function) == 0)
            return true;
    }
    return false;
}

/* Thread.join() waits on the monitor of the other thread's object. */
static void resolve_join(const struct resolver *resolver, struct thread *thread)
{
    struct wait *wait = &thread->wait;
    if (wait->kind != WAIT_NOTIFY || !wait->lock || !is_inside(thread, "java.lang.Thread.join"))
        return;
    wait->kind = WAIT_JOIN;
    wait->target = look_up(&resolver->by_object, wait->lock->address);
}

static void resolve_initializers(struct resolver *resolver)
{
    VECTOR_FOR_EACH (claim, resolver->parser->locks.initializers) {
        struct thread *initializer = look_up(&resolver->by_name, name_key(claim->initializer_name));
        if (initializer != &resolver->ambiguous)
            claim->waiter->wait.target = initializer;
    }
}

static struct integer wait_is_timed(const struct thread *thread)
{
    static const int64_t timed_flag = 0x80000;

    if (thread->wait.kind == WAIT_ENTER)
        return known_integer(false);
    if (is_inside(thread, "java.util.concurrent.locks.LockSupport.parkNanos") ||
        is_inside(thread, "java.util.concurrent.locks.LockSupport.parkUntil"))
        return known_integer(true);
    if (thread->vm_flags.known)
        return known_integer((thread->vm_flags.value & timed_flag) != 0);
    if (is_inside(thread, "java.util.concurrent.locks.LockSupport.park"))
        return known_integer(false);
    return (struct integer){0};
}

void resolve_locks(struct parser *parser)
{
    struct resolver resolver = {.parser = parser};
    index_threads(&resolver);
    resolve_waits(&resolver);
    resolve_deadlock_report(&resolver);
    mark_wanted_locks(&resolver);
    resolve_owners(&resolver);
    resolve_initializers(&resolver);

    VECTOR_FOR_EACH (entry, parser->dump.threads) {
        struct thread *thread = *entry;
        resolve_held_locks(thread);
        resolve_join(&resolver, thread);
        if (thread->wait.kind != WAIT_NONE)
            thread->wait.is_timed = wait_is_timed(thread);
    }
}
