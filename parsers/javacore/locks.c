/* Lines that say who owns a lock and who waits for it. resolve.c ties them to threads. */
#include <string.h>

#include "parsers/javacore/parser.h"

static struct lock *find_or_add(struct parser *parser, struct map *index, struct integer address,
                                enum lock_kind kind)
{
    struct lock *lock = address.known ? map_get(index, (uint64_t)address.value) : NULL;
    if (lock)
        return lock;

    lock = dump_add_lock(&parser->dump, kind, NULL);
    lock->address = address;
    lock->input_line = parser->line;
    if (address.known)
        map_put(index, &parser->dump.arena, (uint64_t)address.value, lock);
    return lock;
}

/* Reads "class@address" from the front of `text`. NULL if it is not there. */
static struct lock *take_object(struct parser *parser, struct slice *text, enum lock_kind kind)
{
    struct slice name, rest;
    uint64_t address, body_address;
    if (!slice_split(*text, "@", &name, &rest) || !slice_take_hex(&rest, &address))
        return NULL;
    /* Before Java 7, a second address follows. */
    if (slice_take_prefix(&rest, "/"))
        slice_take_hex(&rest, &body_address);
    *text = rest;

    struct lock *lock =
        find_or_add(parser, &parser->locks.objects, known_integer((int64_t)address), kind);
    if (!lock->name)
        lock->name = parser_copy_dotted(parser, slice_trim(name));
    return lock;
}

/* Cuts "NAME (0xADDRESS): REST". Names hold brackets and colons, and the rest may hold anything. */
static bool split_at_address(struct slice text, struct slice *name, struct integer *address,
                             struct slice *rest)
{
    struct slice after = text;
    while (slice_split(after, " (0x", NULL, &after)) {
        size_t name_size = text.size - after.size - strlen(" (0x");
        uint64_t value;
        if (slice_take_hex(&after, &value) && slice_take_prefix(&after, "):")) {
            *name = slice_first(text, name_size);
            *address = known_integer((int64_t)value);
            *rest = after;
            return true;
        }
    }
    return false;
}

static struct lock *take_system_monitor(struct parser *parser, struct slice *text)
{
    struct slice name;
    struct integer address = {0};
    /* Java 1.4 sometimes omits the address, and sometimes writes "Lock". */
    if (!split_at_address(*text, &name, &address, text) && !slice_split(*text, ": ", &name, text))
        return NULL;
    if (!slice_drop_suffix(&name, " lock"))
        slice_drop_suffix(&name, " Lock");

    struct lock *lock = find_or_add(parser, &parser->locks.system_monitors, address, LOCK_SYSTEM);
    if (!lock->name)
        lock->name = parser_copy(parser, name);
    return lock;
}

/* Reads what follows "owner", "Flat locked by" or "Owned by:". */
static bool read_owner(struct parser *parser, struct slice text, struct owner_claim *claim)
{
    claim->owner.input_line = parser->line;
    if (slice_starts_with(text, "<unowned>")) {
        claim->state = OWNER_UNOWNED;
        return true;
    }

    claim->state = OWNER_OWNED;
    if (slice_starts_with(text, "Flat locked by thread ident")) {
        claim->owner.flat_ident = field_hex(text, "ident");
        return true;
    }
    if (read_thread_reference(parser, text, &claim->owner)) {
        if (strcmp(claim->owner.name, "<dead thread>") == 0) {
            /* The VM reuses a dead thread's record, so the address proves nothing. */
            claim->owner = (struct thread_reference){.input_line = parser->line};
            claim->state = OWNER_EXITED;
        } else if (!claim->owner.address.known && claim->owner.object_address.known) {
            claim->state = OWNER_EXITED; /* "J9VMThread:<null>" */
        }
        return true;
    }

    if (slice_contains(text, "J9VMThread:<null>")) {
        claim->owner.object_address = field_hex(text, "java/lang/Thread:");
        claim->state = OWNER_EXITED;
        return true;
    }
    if (slice_contains(text, "<detached virtual thread>")) {
        claim->owner.name = "<detached virtual thread>";
        return true;
    }
    claim->state = OWNER_UNKNOWN;
    return slice_starts_with(text, "<unknown>");
}

static bool claim_owner(struct parser *parser, struct lock *lock, struct slice text,
                        enum claim_source source)
{
    struct owner_claim claim = {.lock = lock, .source = source};
    if (!read_owner(parser, slice_trim(text), &claim))
        return false;
    if (claim.state != OWNER_UNKNOWN)
        VECTOR_ADD(&parser->dump.arena, parser->locks.owners, claim);
    return true;
}

static bool read_listed_lock(struct parser *parser, struct lock *lock, struct slice ownership)
{
    parser->threads.current = NULL;
    parser->locks.current = lock;
    if (!lock)
        return false;

    slice_take_prefix(&ownership, ":");
    lock->listed = true;
    lock->input_line = parser->line;
    struct slice count;
    if (slice_split_last(ownership, "entry count", NULL, &count))
        lock->entry_count = integer_from_decimal(count);
    parser->locks.current_is_flat = slice_contains(ownership, "by thread ident");
    return claim_owner(parser, lock, ownership, FROM_LOCK_LIST);
}

static bool read_object_monitor(struct parser *parser, struct slice text)
{
    struct lock *lock = take_object(parser, &text, LOCK_MONITOR);
    return read_listed_lock(parser, lock, text);
}

static bool read_system_monitor(struct parser *parser, struct slice text)
{
    struct lock *lock = take_system_monitor(parser, &text);
    return read_listed_lock(parser, lock, text);
}

static bool read_waiter(struct parser *parser, struct slice text, enum wait_kind kind)
{
    struct wait_claim claim = {.lock = parser->locks.current, .kind = kind};
    if (!read_thread_reference(parser, text, &claim.waiter))
        return false;
    /* With no lock, the lock's own line was lost, and that is already on record. */
    if (claim.lock)
        VECTOR_ADD(&parser->dump.arena, parser->locks.waits, claim);
    return true;
}

static bool read_entry_waiter(struct parser *parser, struct slice text)
{
    return read_waiter(parser, text, WAIT_ENTER);
}

/* Object.wait() inflates a monitor, so Java 1.4's notify queue on a flat one wants to enter. */
static bool read_notify_waiter(struct parser *parser, struct slice text)
{
    return read_waiter(parser, text, parser->locks.current_is_flat ? WAIT_ENTER : WAIT_NOTIFY);
}

static bool read_queue_heading(UNUSED struct parser *parser, UNUSED struct slice text)
{
    return true;
}

/* `ident 0x2E "name" (0xADDRESS) ee 0x...` */
static bool read_flat_ident(struct parser *parser, struct slice text)
{
    struct integer ident = field_hex(text, "ident");
    struct thread_reference *thread = ARENA_NEW(&parser->dump.arena, struct thread_reference);
    if (!ident.known || !read_thread_reference(parser, text, thread))
        return false;
    map_put(&parser->locks.flat_idents, &parser->dump.arena, (uint64_t)ident.value, thread);
    return true;
}

static bool read_list_heading(struct parser *parser, struct slice text)
{
    parser->locks.list_started = true;
    parser->locks.current = NULL;
    if (!slice_contains(text, "unavailable") && strcmp(parser->tag->name, "1LKALLOCERR") != 0)
        return true;
    parser->locks.list_is_damaged = true;
    return parser_read_caveat(parser, text);
}

static bool read_deadlock_heading(struct parser *parser, UNUSED struct slice text)
{
    parser->locks.next_step = (struct deadlock_step){0};
    return true;
}

/* A thread in the report is the owner for the step before, and the waiter for the next. */
static bool read_deadlock_thread(struct parser *parser, struct slice text)
{
    struct deadlock_step step = parser->locks.next_step;
    parser->locks.next_step = (struct deadlock_step){.kind = WAIT_PARK};
    if (!read_thread_reference(parser, text, &step.owner))
        return false;

    parser->locks.next_step.waiter = step.owner;
    if (step.waiter.name && step.lock)
        VECTOR_ADD(&parser->dump.arena, parser->locks.deadlock, step);
    return true;
}

/* An object with no monitor line before it is a java.util.concurrent lock. */
static bool read_deadlock_monitor(struct parser *parser, UNUSED struct slice text)
{
    parser->locks.next_step.kind = WAIT_ENTER;
    return true;
}

static bool read_deadlock_object(struct parser *parser, struct slice text)
{
    struct deadlock_step *step = &parser->locks.next_step;
    enum lock_kind kind = step->kind == WAIT_ENTER ? LOCK_MONITOR : LOCK_SYNCHRONIZER;
    step->lock = take_object(parser, &text, kind);
    return step->lock != NULL;
}

static bool read_deadlock_system_monitor(struct parser *parser, struct slice text)
{
    struct deadlock_step *step = &parser->locks.next_step;
    step->kind = WAIT_ENTER;
    step->lock = take_system_monitor(parser, &text);
    return step->lock != NULL;
}

static enum wait_kind take_wait_kind(struct slice *text)
{
    if (slice_take_prefix(text, "Blocked on:"))
        return WAIT_ENTER;
    if (slice_take_prefix(text, "Waiting on:"))
        return WAIT_NOTIFY;
    return slice_take_prefix(text, "Parked on:") ? WAIT_PARK : WAIT_NONE;
}

/* `Blocked on: class@0x1 Owned by: "name" (...)`, in a thread's own entry. */
static bool read_thread_block(struct parser *parser, struct slice text)
{
    struct wait wait = {.kind = take_wait_kind(&text), .input_line = parser->line};
    struct slice object, owner, initializer;
    if (wait.kind == WAIT_NONE || !slice_split(text, " Owned by:", &object, &owner))
        return false;

    struct thread *thread = threads_current(parser);
    if (thread->wait.kind != WAIT_NONE)
        thread = threads_start_unnamed(parser);
    enum lock_kind kind = wait.kind == WAIT_PARK ? LOCK_SYNCHRONIZER : LOCK_MONITOR;
    wait.lock = take_object(parser, &object, kind);
    thread->wait = wait;

    if (slice_split_last(owner, " Initializing thread: ", &owner, &initializer) &&
        split_quoted_name(initializer, &initializer, NULL)) {
        struct initializer_claim claim = {thread, parser_copy(parser, initializer)};
        VECTOR_ADD(&parser->dump.arena, parser->locks.initializers, claim);
    }
    return !wait.lock || claim_owner(parser, wait.lock, owner, FROM_THREAD_ENTRY);
}

/* "(entered lock: class@0x1, entry count: 1)" belongs to the frame above it. */
static bool read_entered_lock(struct parser *parser, struct slice text)
{
    if (!slice_take_prefix(&text, "(entered lock:") || !slice_drop_suffix(&text, ")"))
        return false;
    struct held_lock held = {.input_line = parser->line};
    held.lock = take_object(parser, &text, LOCK_MONITOR);
    if (!held.lock)
        return false;

    struct thread *thread = threads_current(parser);
    size_t frame_count = thread->java_stack.frames.count;
    if (frame_count > 0)
        held.depth = known_integer((int64_t)frame_count - 1);
    held.entry_count = field_decimal(text, "entry count:");
    VECTOR_ADD(&parser->dump.arena, thread->held_locks, held);
    return true;
}

const struct tag lock_tags[] = {
    {"1LKMONPOOLDUMP", read_list_heading, .label = "locks-unavailable"},
    {"1LKREGMONDUMP", read_list_heading, .label = "locks-unavailable"},
    {"1LKALLOCERR", read_list_heading, .label = "locks-unavailable"},
    {"2LKMONINUSE", read_queue_heading, .flags = TAG_DECORATION},
    {"3LKMONOBJECT", read_object_monitor, .flags = TAG_NAMES_THREAD},
    {"2LKREGMON", read_system_monitor, .flags = TAG_NAMES_THREAD},
    {"3LKWAITERQ", read_queue_heading, .flags = TAG_DECORATION},
    {"3LKWAITER", read_entry_waiter, .flags = TAG_NAMES_THREAD},
    {"3LKNOTIFYQ", read_queue_heading, .flags = TAG_DECORATION},
    {"3LKWAITNOTIFY", read_notify_waiter, .flags = TAG_NAMES_THREAD},
    {"2LKFLATMON", read_flat_ident, .flags = TAG_NAMES_THREAD},
    {"1LKDEADLOCK", read_deadlock_heading, .flags = TAG_DECORATION},
    {"2LKDEADLOCKTHR", read_deadlock_thread, .flags = TAG_NAMES_THREAD},
    {"4LKDEADLOCKMON", read_deadlock_monitor, .flags = 0},
    {"4LKDEADLOCKOBJ", read_deadlock_object, .flags = 0},
    {"4LKDEADLOCKREG", read_deadlock_system_monitor, .flags = 0},
    {"3XMTHREADBLOCK", read_thread_block, .flags = TAG_NAMES_THREAD},
    {"5XESTACKTRACE", read_entered_lock, .flags = 0},
    {0},
};
