/*
 * Works out locks, owners and waits. HotSpot has no list of locks: all that is known of one stands
 * under the threads that use it, and is not always to be taken at its word.
 */
#include "base/hash.h"
#include "parsers/hotspot/piece.h"
#include "parsers/java.h"

struct resolver {
    struct piece *piece;
    struct dump *dump;
    struct map locks;      /* by address, or by the class being initialised */
    struct map by_java_id; /* this and the next two give entries */
    struct map by_name;    /* to `ambiguous` where names repeat */
    struct map by_name_and_wait;
    struct map nameless; /* by the lock that one waits for, with each that it holds */
    struct entry ambiguous;
};

static bool has_state(const struct entry *entry, const char *state)
{
    return entry->thread.java_state && strcmp(entry->thread.java_state, state) == 0;
}

static bool top_frame_starts_with(const struct entry *entry, const char *prefix)
{
    const struct stack *stack = &entry->thread.java_stack;
    return stack->frames.count > 0 &&
           slice_starts_with(slice_of(stack->frames.items[0].location->function), prefix);
}

static bool is_in_object_wait(const struct entry *entry)
{
    return top_frame_starts_with(entry, "java.lang.Object.wait");
}

static bool is_in_park(const struct entry *entry)
{
    return top_frame_starts_with(entry, "sun.misc.Unsafe.park") ||
           top_frame_starts_with(entry, "jdk.internal.misc.Unsafe.park") ||
           top_frame_starts_with(entry, "java.lang.VirtualThread.park");
}

static struct lock *need_lock(struct resolver *resolver, const struct mention *mention,
                              enum lock_kind kind)
{
    struct dump *dump = resolver->dump;
    bool is_class = mention->relation == RELATION_AWAITS_CLASS;
    bool has_key = is_class || mention->address.known;
    uint64_t key =
        is_class ? hash_slice(0, slice_of(mention->class_name)) : (uint64_t)mention->address.value;

    struct lock *lock = has_key ? map_get(&resolver->locks, key) : NULL;
    if (!lock) {
        lock = dump_add_lock(dump, kind, NULL);
        lock->address = mention->address;
        lock->input_line = mention->input_line;
        if (has_key)
            map_put(&resolver->locks, &dump->arena, key, lock);
    }
    if (!lock->name && is_class)
        lock->name = arena_format(&dump->arena, CLASS_LOCK_PREFIX "%s", mention->class_name);
    else if (!lock->name)
        lock->name = mention->class_name;
    return lock;
}

/* The dialects use their phrases loosely, so the state and the innermost frame come first. */
static enum wait_kind kind_of_wait(const struct entry *entry, const struct mention *mention)
{
    if (mention->relation == RELATION_AWAITS_CLASS)
        return WAIT_NOTIFY;
    if (mention->relation == RELATION_PARKS || is_in_park(entry))
        return WAIT_PARK;
    if (has_state(entry, "BLOCKED"))
        return WAIT_ENTER;
    if (has_state(entry, "WAITING") || has_state(entry, "TIMED_WAITING")) {
        bool is_synchronizer =
            mention->class_name && !is_in_object_wait(entry) &&
            slice_starts_with(slice_of(mention->class_name), "java.util.concurrent.");
        return is_synchronizer ? WAIT_PARK : WAIT_NOTIFY;
    }
    return mention->relation == RELATION_AWAITS || mention->relation == RELATION_HOLDS ? WAIT_NOTIFY
                                                                                       : WAIT_ENTER;
}

static struct integer is_timed(const struct entry *entry, enum wait_kind kind)
{
    if (kind == WAIT_ENTER || has_state(entry, "WAITING"))
        return known_integer(false);
    if (has_state(entry, "TIMED_WAITING") ||
        entry_is_inside(entry, "java.util.concurrent.locks.LockSupport.parkNanos") ||
        entry_is_inside(entry, "java.util.concurrent.locks.LockSupport.parkUntil"))
        return known_integer(true);
    if (entry_is_inside(entry, "java.util.concurrent.locks.LockSupport.park"))
        return known_integer(false);
    return (struct integer){0};
}

static void set_wait(struct resolver *resolver, struct entry *entry, const struct mention *mention)
{
    enum wait_kind kind = kind_of_wait(entry, mention);
    entry->thread.wait = (struct wait){
        .kind = kind,
        .lock = need_lock(resolver, mention, kind == WAIT_PARK ? LOCK_SYNCHRONIZER : LOCK_MONITOR),
        .is_timed = mention->relation == RELATION_AWAITS_CLASS ? known_integer(false)
                                                               : is_timed(entry, kind),
        .input_line = mention->input_line,
    };
}

/*
 * A compiled Object.wait() has lost its argument. The monitor is then taken to be the one entered
 * last, which it is in all but contrived code.
 */
static const struct mention *find_wait(const struct entry *entry)
{
    const struct mention *innermost = NULL;
    VECTOR_FOR_EACH (mention, entry->mentions) {
        if (mention_is_wait(mention) && (mention->address.known || mention->class_name))
            return mention;
        if (!innermost && mention->relation == RELATION_HOLDS)
            innermost = mention;
    }
    return is_in_object_wait(entry) ? innermost : NULL;
}

static void resolve_wait(struct resolver *resolver, struct entry *entry)
{
    const struct mention *mention = find_wait(entry);
    if (mention) {
        set_wait(resolver, entry, mention);
    } else if (is_in_park(entry)) {
        entry->thread.wait = (struct wait){
            .kind = WAIT_PARK,
            .is_timed = is_timed(entry, WAIT_PARK),
            .input_line = entry->thread.java_stack.frames.items[0].input_line,
        };
    }
}

static void claim(struct resolver *resolver, struct lock *lock, struct thread *owner, int64_t line)
{
    if (!lock->owner) {
        lock->owner = owner;
        lock->owner_state = OWNER_OWNED;
        lock->owner_name = owner->name;
        lock->input_line = line;
    } else if (lock->owner != owner && !lock->disputed) {
        java_dispute_owner(resolver->dump, lock, line);
    }
}

/* A thread that is blocked on its way into a monitor is sometimes shown to have locked it. */
static const struct mention *doubtful_hold(const struct entry *entry)
{
    if (!has_state(entry, "BLOCKED") || entry->thread.wait.kind != WAIT_NONE ||
        entry->mentions.count == 0)
        return NULL;
    const struct mention *first = &entry->mentions.items[0];
    return first->relation == RELATION_HOLDS && first->depth.value == 0 ? first : NULL;
}

static void hold(struct resolver *resolver, struct entry *entry, const struct mention *mention)
{
    struct thread *thread = &entry->thread;
    bool is_monitor = mention->relation != RELATION_OWNS;
    struct lock *lock = need_lock(resolver, mention, is_monitor ? LOCK_MONITOR : LOCK_SYNCHRONIZER);
    struct held_lock held = {lock, mention->depth, .input_line = mention->input_line};
    VECTOR_ADD(&resolver->dump->arena, thread->held_locks, held);

    /* Object.wait() has released a monitor that the frame still lists. */
    if (!is_monitor || lock != thread->wait.lock)
        claim(resolver, lock, thread, mention->input_line);
}

static void resolve_holds(struct resolver *resolver, struct entry *entry)
{
    const struct mention *doubtful = doubtful_hold(entry);
    VECTOR_FOR_EACH (mention, entry->mentions) {
        /* JDK 11 says "waiting to re-lock" where other releases say "locked". */
        bool is_held = !mention_is_wait(mention) ||
                       (mention->relation == RELATION_REENTERS && mention->depth.value > 0);
        if (is_held && mention != doubtful)
            hold(resolver, entry, mention);
    }
}

static void resolve_doubtful_hold(struct resolver *resolver, struct entry *entry)
{
    const struct mention *mention = doubtful_hold(entry);
    if (!mention)
        return;
    const struct thread *owner = need_lock(resolver, mention, LOCK_MONITOR)->owner;
    if (owner && owner != &entry->thread)
        set_wait(resolver, entry, mention);
    else
        hold(resolver, entry, mention);
}

static uint64_t name_key(const char *name, struct integer wanted)
{
    return hash_slice((uint64_t)wanted.value, slice_of(name));
}

static void index_uniquely(struct resolver *resolver, struct map *index, uint64_t key,
                           struct entry *entry)
{
    map_put(index, &resolver->dump->arena, key, map_get(index, key) ? &resolver->ambiguous : entry);
}

static uint64_t locks_key(const struct mention *wait, const struct mention *held)
{
    return hash_number((uint64_t)wait->address.value, (uint64_t)held->address.value);
}

/* One that is waited on is listed as held too, though it has been released. */
static bool is_held_during(const struct mention *mention, const struct mention *wait)
{
    return wait && mention->relation == RELATION_HOLDS && mention->address.known &&
           mention->address.value != wait->address.value;
}

static void index_nameless(struct resolver *resolver, struct entry *entry)
{
    const struct mention *wait = find_wait(entry);
    VECTOR_FOR_EACH (mention, entry->mentions) {
        if (is_held_during(mention, wait))
            map_put(&resolver->nameless, &resolver->dump->arena, locks_key(wait, mention), entry);
    }
}

static void index_entry(struct resolver *resolver, struct entry *entry)
{
    const struct thread *thread = &entry->thread;
    if (thread->java_id.known)
        index_uniquely(resolver, &resolver->by_java_id, (uint64_t)thread->java_id.value, entry);
    if (!thread->name) {
        index_nameless(resolver, entry);
        return;
    }
    index_uniquely(resolver, &resolver->by_name, name_key(thread->name, (struct integer){0}),
                   entry);

    const struct mention *wait = find_wait(entry);
    if (wait) {
        index_uniquely(resolver, &resolver->by_name_and_wait, name_key(thread->name, wait->address),
                       entry);
    }
}

static struct entry *find_by_name(const struct resolver *resolver, const char *name)
{
    return map_get(&resolver->by_name, name_key(name, (struct integer){0}));
}

/* A thread that the text only names is added, as unlisted. NULL if several have the name. */
static struct entry *need_entry(struct resolver *resolver, const char *name, struct integer java_id,
                                int64_t line)
{
    struct entry *entry = java_id.known ? map_get(&resolver->by_java_id, (uint64_t)java_id.value)
                                        : find_by_name(resolver, name);
    if (entry)
        return entry == &resolver->ambiguous ? NULL : entry;

    entry = ARENA_NEW(&resolver->dump->arena, struct entry);
    entry->thread = (struct thread){.name = name, .java_id = java_id, .input_line = line};
    VECTOR_ADD(&resolver->dump->arena, resolver->dump->threads, &entry->thread);
    index_entry(resolver, entry);
    return entry;
}

static void resolve_named_owner(struct resolver *resolver, const struct mention *mention,
                                struct lock *lock)
{
    if (!lock || lock->owner || (!mention->owner_name && !mention->owner_id.known))
        return;
    struct entry *owner =
        need_entry(resolver, mention->owner_name, mention->owner_id, mention->input_line);
    if (owner) {
        claim(resolver, lock, &owner->thread, mention->input_line);
    } else {
        lock->owner_state = OWNER_OWNED;
        lock->owner_name = mention->owner_name;
    }
}

/* A thread of the list that has lost its header is known by a monitor, which only one can hold. */
static bool name_headless_twin(struct resolver *resolver, const struct entry *reported)
{
    const struct mention *wait = find_wait(reported);
    VECTOR_FOR_EACH (mention, reported->mentions) {
        struct entry *twin = is_held_during(mention, wait)
                                 ? map_get(&resolver->nameless, locks_key(wait, mention))
                                 : NULL;
        if (twin && !twin->thread.name && !twin->thread.java_id.known) {
            twin->thread.name = reported->thread.name;
            index_entry(resolver, twin);
            return true;
        }
    }
    return false;
}

/* The report repeats stacks. Only those that the thread list lacks are of use. */
static void adopt_report_entries(struct resolver *resolver)
{
    struct piece *piece = resolver->piece;
    VECTOR_FOR_EACH (item, piece->report_entries) {
        struct entry *entry = *item;
        const struct mention *wait = find_wait(entry);
        const char *name = entry->thread.name;
        const struct entry *namesake = find_by_name(resolver, name);
        bool is_known =
            wait ? map_get(&resolver->by_name_and_wait, name_key(name, wait->address)) : namesake;
        if (is_known || (namesake && (piece->list_has_ended || !find_wait(namesake))))
            continue;
        if (name_headless_twin(resolver, entry))
            continue;
        VECTOR_ADD(piece->arena, piece->entries, entry);
        VECTOR_ADD(&resolver->dump->arena, resolver->dump->threads, &entry->thread);
        index_entry(resolver, entry);
    }
}

static void resolve_report_step(struct resolver *resolver, const struct report_step *step)
{
    struct entry *waiter =
        map_get(&resolver->by_name_and_wait, name_key(step->waiter_name, step->wanted.address));
    if (!waiter)
        waiter = need_entry(resolver, step->waiter_name, (struct integer){0}, step->input_line);
    if (!waiter || waiter == &resolver->ambiguous || waiter->thread.reported_deadlock.input_line)
        return;

    struct thread *thread = &waiter->thread;
    if (!thread->wait.lock && step->wanted.input_line)
        set_wait(resolver, waiter, &step->wanted);
    struct lock *lock = thread->wait.lock;
    resolve_named_owner(resolver, &step->wanted, lock);
    thread->reported_deadlock =
        (struct reported_deadlock){lock, lock ? lock->owner : NULL, step->input_line};
}

static bool is_exclusive_synchronizer(const struct lock *lock)
{
    return lock->name &&
           slice_starts_with(slice_of(lock->name), "java.util.concurrent.locks.ReentrantLock$");
}

/*
 * That nobody is shown to own a lock means that nobody does only if every owner would be shown. A
 * virtual thread that is not mounted is in no thread list, and yet can own locks.
 */
static void resolve_missing_owners(const struct piece *piece, struct dump *dump)
{
    bool shows_monitors =
        dump->threads_complete && dump->world_stopped.value && !piece->has_virtual_threads;
    VECTOR_FOR_EACH (entry, piece->entries)
        shows_monitors &= !(*entry)->is_elided;

    VECTOR_FOR_EACH (item, dump->locks) {
        struct lock *lock = *item;
        bool would_be_shown =
            lock->kind == LOCK_MONITOR
                ? shows_monitors
                : shows_monitors && piece->lists_synchronizers && is_exclusive_synchronizer(lock);
        if (lock->owner_state == OWNER_UNKNOWN && lock->address.known && would_be_shown)
            lock->owner_state = OWNER_UNOWNED;
    }
}

static void note_missing_synchronizers(const struct piece *piece, struct dump *dump)
{
    if (piece->dialect != DIALECT_JSTACK || piece->lists_synchronizers)
        return;
    VECTOR_FOR_EACH (thread, dump->threads) {
        const struct wait *wait = &(*thread)->wait;
        if (wait->lock && wait->lock->name && wait->lock->owner_state == OWNER_UNKNOWN &&
            slice_starts_with(slice_of(wait->lock->name), "java.util.concurrent.locks.Reentrant")) {
            dump_add_caveat(dump, "locks-unavailable",
                            "without -l, the dump shows no owners of java.util.concurrent locks",
                            wait->input_line);
            return;
        }
    }
}

static void note_missing_locks(const struct piece *piece, struct dump *dump)
{
    bool may_omit_locks = piece->dialect == DIALECT_FORCED || piece->dialect == DIALECT_TO_FILE ||
                          piece->dialect == DIALECT_JSON;
    if (may_omit_locks && dump->locks.count == 0) {
        dump_add_caveat(dump, "locks-unavailable", "this form of dump shows no locks",
                        piece->lines.items[0].number);
    }
}

void locks_resolve(struct piece *piece, struct dump *dump)
{
    struct resolver resolver = {.piece = piece, .dump = dump};
    VECTOR_FOR_EACH (entry, piece->entries)
        index_entry(&resolver, *entry);
    adopt_report_entries(&resolver);

    VECTOR_FOR_EACH (entry, piece->entries) {
        resolve_wait(&resolver, *entry);
        resolve_holds(&resolver, *entry);
    }
    VECTOR_FOR_EACH (entry, piece->entries)
        resolve_doubtful_hold(&resolver, *entry);
    VECTOR_FOR_EACH (entry, piece->entries) {
        VECTOR_FOR_EACH (mention, (*entry)->mentions)
            resolve_named_owner(&resolver, mention, (*entry)->thread.wait.lock);
    }
    VECTOR_FOR_EACH (step, piece->report)
        resolve_report_step(&resolver, step);

    resolve_missing_owners(piece, dump);
    note_missing_synchronizers(piece, dump);
    note_missing_locks(piece, dump);
}
