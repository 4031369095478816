#include "parsers/core/futex_shapes.h"

#include <linux/futex.h>

/* The layouts of glibc 2.36 on 64-bit machines, in words of 4 bytes. */
enum {
    MUTEX_WORD,
    MUTEX_COUNT,
    MUTEX_OWNER,
    MUTEX_USERS,
    MUTEX_KIND,
    MUTEX_LIST = 6,
    MUTEX_WORDS = 10,

    RWLOCK_READERS = 0,
    RWLOCK_PHASE = 2,
    RWLOCK_WRITERS = 3,
    RWLOCK_PADDING = 4,
    RWLOCK_WRITER = 6,
    RWLOCK_PREFERENCE = 12,
    RWLOCK_WORDS,

    CONDITION_SLEEPERS = 4,
    CONDITION_SIGNALS = 10,
    /* 2.41 dropped the counts of sleepers, and so did updates of earlier releases. */
    NEW_CONDITION_UNSIGNALLED = 4,
    NEW_CONDITION_SIGNALS = 8,

    BARRIER_ENTERED = 0,
    BARRIER_ROUND,
    BARRIER_SIZE,
    BARRIER_SHARED,
    BARRIER_WORDS,

    MAX_WORDS = 13,
};

enum {
    CONTENDED = 2, /* a lock word that is taken and has sleepers */
    MUTEX_RECURSIVE = 1,
    MUTEX_TYPE_MASK = 3,
    MUTEX_ROBUST = 16,
    MUTEX_INHERITS_PRIORITY = 32,
    MUTEX_KNOWN_KINDS = 0x3f3,
    RWLOCK_WRITE_BITS = 3,
    RWLOCK_READERS_DEFER = 6, /* a writer is next, and readers wait for it */
    RWLOCK_PREFERS_WRITERS = 2,
    MAX_THREAD_ID = 1 << 22,
};

static bool read_words(const struct process *process, uint64_t address, size_t count,
                       uint32_t words[MAX_WORDS])
{
    struct cursor memory = memory_cursor(process, address);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)cursor_number(&memory, 4);
    return !memory.has_failed;
}

static bool is_join(const struct process *process, const struct sleeper *sleeper,
                    struct object *object)
{
    *object = (struct object){LOCK_THREAD, WAIT_JOIN, sleeper->address, sleeper->expected};
    return !sleeper->is_private && glibc_is_thread_id_field(process, sleeper->address);
}

static bool has_mutex_shape(const uint32_t *words)
{
    uint32_t kind = words[MUTEX_KIND];
    bool is_in_list = false;
    for (size_t i = MUTEX_LIST; i < MUTEX_WORDS; i++)
        is_in_list |= words[i] != 0;

    bool may_count = (kind & MUTEX_TYPE_MASK) == MUTEX_RECURSIVE || kind > MUTEX_TYPE_MASK;
    return (kind & ~(uint32_t)MUTEX_KNOWN_KINDS) == 0 && (!is_in_list || (kind & MUTEX_ROBUST)) &&
           (words[MUTEX_COUNT] == 0 || may_count) && words[MUTEX_OWNER] < MAX_THREAD_ID &&
           words[MUTEX_USERS] < MAX_THREAD_ID &&
           (words[MUTEX_OWNER] == 0 || words[MUTEX_USERS] > 0);
}

static bool is_mutex(const struct process *process, const struct sleeper *sleeper,
                     struct object *object)
{
    uint32_t words[MAX_WORDS];
    bool holds_owner = sleeper->inherits_priority || (sleeper->expected & FUTEX_WAITERS);
    if ((!holds_owner && sleeper->expected != CONTENDED) || sleeper->address % 8 != 0 ||
        !read_words(process, sleeper->address, MUTEX_WORDS, words) || !has_mutex_shape(words))
        return false;

    /* Others sleep on -1 too, which has the bit for waiters. */
    if (holds_owner && (!(words[MUTEX_KIND] & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY)) ||
                        (sleeper->word & FUTEX_TID_MASK) >= MAX_THREAD_ID))
        return false;

    *object =
        (struct object){LOCK_MUTEX, WAIT_ENTER, sleeper->address, .is_free = sleeper->word == 0};
    if (!object->is_free)
        object->owner_id = holds_owner ? sleeper->word & FUTEX_TID_MASK : words[MUTEX_OWNER];
    return true;
}

static bool has_rwlock_shape(const uint32_t *words)
{
    return (words[RWLOCK_READERS] & RWLOCK_WRITE_BITS) != 0 && words[RWLOCK_PHASE] <= 3 &&
           words[RWLOCK_WRITERS] <= 3 && words[RWLOCK_PADDING] == 0 &&
           words[RWLOCK_PADDING + 1] == 0 && words[RWLOCK_WRITER] < MAX_THREAD_ID;
}

/* Readers leave no record, so only a writer can be named as the owner. */
static bool is_rwlock(const struct process *process, const struct sleeper *sleeper,
                      struct object *object)
{
    size_t position = sleeper->address % 8 == 0 ? RWLOCK_PHASE : RWLOCK_WRITERS;
    uint64_t address = sleeper->address - 4 * position;
    uint32_t words[MAX_WORDS];
    if (!sleeper->has_bitset || (sleeper->expected | 1) != (CONTENDED | 1) ||
        !read_words(process, address, RWLOCK_WORDS, words))
        return false;

    /* A timed mutex waits in the same way, and its kind lies where the writer's id would. */
    bool may_be_mutex =
        sleeper->is_timed && sleeper->expected == CONTENDED && position == RWLOCK_PHASE;
    *object =
        (struct object){LOCK_RWLOCK, WAIT_ENTER, address, may_be_mutex ? 0 : words[RWLOCK_WRITER]};
    return has_rwlock_shape(words);
}

/* Where writers go first, a reader that comes after one sleeps on the count of readers. */
static bool is_deferring_reader(const struct process *process, const struct sleeper *sleeper,
                                struct object *object)
{
    uint32_t words[MAX_WORDS];
    *object = (struct object){LOCK_RWLOCK, WAIT_ENTER, sleeper->address};
    return sleeper->has_bitset && sleeper->expected % 8 == RWLOCK_READERS_DEFER &&
           sleeper->address % 8 == 0 &&
           read_words(process, sleeper->address, RWLOCK_WORDS, words) && has_rwlock_shape(words) &&
           words[RWLOCK_PREFERENCE] == RWLOCK_PREFERS_WRITERS;
}

/* Its value and its number of waiters are the low and high halves of one number. */
static bool is_semaphore(const struct process *process, const struct sleeper *sleeper,
                         struct object *object)
{
    uint64_t address = sleeper->address - (process->headers.is_big_endian ? 4 : 0);
    struct cursor memory = memory_cursor(process, address);
    uint64_t waiters = cursor_number(&memory, 8) >> 32;
    uint64_t sharing = cursor_number(&memory, 4);
    *object = (struct object){LOCK_SEMAPHORE, WAIT_NOTIFY, address};
    return sleeper->expected == 0 && address % 8 == 0 && waiters > 0 && waiters < MAX_THREAD_ID &&
           sharing == (sleeper->is_private ? 0 : FUTEX_PRIVATE_FLAG) && !memory.has_failed;
}

struct condition_layout {
    size_t signals; /* the first of the two words that are slept on, after the waiters' count */
    unsigned start_shift; /* the bits that lie below the group's start, in the same number */
};

static const struct condition_layout old_layout = {CONDITION_SIGNALS, 1};
static const struct condition_layout new_layout = {NEW_CONDITION_SIGNALS, 0};

/* What both layouts of a condition have. Each waiter takes the next position in a sequence. */
struct condition {
    uint64_t address;
    uint64_t next_position;
    uint64_t group_start; /* the position of the group that is being signalled */
    uint32_t waiters;
    uint32_t words[MAX_WORDS];
};

static bool read_condition(const struct process *process, const struct sleeper *sleeper,
                           struct condition_layout layout, struct condition *condition)
{
    condition->address = (sleeper->address & ~UINT64_C(7)) - sizeof(uint32_t) * layout.signals;
    if (!read_words(process, condition->address, layout.signals, condition->words))
        return false;

    struct cursor counters = memory_cursor(process, condition->address);
    condition->next_position = cursor_number(&counters, 8) >> 1;
    condition->group_start = cursor_number(&counters, 8) >> layout.start_shift;
    condition->waiters = condition->words[layout.signals - 1] >> 3;
    return condition->waiters > 0 && condition->waiters <= process->threads.count &&
           condition->waiters <= condition->next_position &&
           condition->next_position - condition->group_start <= INT32_MAX;
}

static bool is_condition(const struct process *process, const struct sleeper *sleeper,
                         struct object *object)
{
    struct condition condition;
    if (sleeper->expected != 0 || !read_condition(process, sleeper, old_layout, &condition))
        return false;

    /* Each of the two groups of waiters counts its sleepers, in twos. */
    uint32_t sleepers = condition.words[CONDITION_SLEEPERS + sleeper->address % 8 / 4] >> 1;
    *object = (struct object){LOCK_CONDITION, WAIT_NOTIFY, condition.address};
    return sleepers > 0 && sleepers <= condition.waiters;
}

/* Its sleepers expect the position of some earlier group, which can look like a lock's word. */
static bool is_new_condition(const struct process *process, const struct sleeper *sleeper,
                             struct object *object)
{
    struct condition condition;
    if (!sleeper->has_bitset || !read_condition(process, sleeper, new_layout, &condition))
        return false;

    bool is_shared = condition.words[NEW_CONDITION_SIGNALS - 1] & 1;
    *object = (struct object){LOCK_CONDITION, WAIT_NOTIFY, condition.address};

    /* The word changes when its group's turn comes. Signals are pending only above the start. */
    uint32_t unsignalled = condition.words[NEW_CONDITION_UNSIGNALLED + sleeper->address % 8 / 4];
    object->lacks_wake_up = sleeper->word == (uint32_t)condition.group_start && unsignalled > 0;
    return is_shared != sleeper->is_private &&
           (uint32_t)(condition.group_start - sleeper->expected) <= INT32_MAX;
}

static bool is_barrier(const struct process *process, const struct sleeper *sleeper,
                       struct object *object)
{
    uint32_t words[MAX_WORDS];
    *object = (struct object){LOCK_BARRIER, WAIT_NOTIFY, sleeper->address - 4};
    return object->address % 8 == 0 && read_words(process, object->address, BARRIER_WORDS, words) &&
           words[BARRIER_SIZE] > 1 && words[BARRIER_SIZE] < MAX_THREAD_ID &&
           words[BARRIER_ROUND] % words[BARRIER_SIZE] == 0 &&
           words[BARRIER_ENTERED] - words[BARRIER_ROUND] - 1 < words[BARRIER_SIZE] &&
           words[BARRIER_SHARED] == (sleeper->is_private ? 0 : FUTEX_PRIVATE_FLAG);
}

/* A stdio stream's lock has a count, and then its owner's descriptor. */
static bool is_stream_lock(const struct process *process, const struct sleeper *sleeper,
                           struct object *object)
{
    uint64_t descriptor, id;
    if (sleeper->expected != CONTENDED || sleeper->word == 0 || !process->thread_id_offset ||
        !memory_read(process, sleeper->address + 8, 8, &descriptor))
        return false;

    uint64_t field = descriptor + process->thread_id_offset;
    bool has_owner =
        glibc_is_thread_id_field(process, field) && memory_read(process, field, 4, &id);
    *object =
        (struct object){LOCK_MUTEX, WAIT_ENTER, sleeper->address, has_owner ? (int64_t)id : 0};
    return has_owner;
}

struct object futex_identify(const struct process *process, const struct sleeper *sleeper)
{
    static bool (*const shapes[])(const struct process *, const struct sleeper *,
                                  struct object *) = {
        is_join,  is_rwlock,      is_deferring_reader, is_condition, is_new_condition,
        is_mutex, is_stream_lock, is_semaphore,        is_barrier,
    };

    struct object object;
    for (size_t i = 0; sleeper->is_readable && !sleeper->is_foreign && i < COUNT_OF(shapes); i++) {
        if (shapes[i](process, sleeper, &object))
            return object;
    }

    /* No wake-up changes a lock's word so much: its memory has been freed or written over. */
    if (sleeper->expected == CONTENDED && !sleeper->has_bitset && sleeper->is_readable &&
        !sleeper->is_foreign && sleeper->word > MAX_THREAD_ID)
        return (struct object){LOCK_MUTEX, WAIT_ENTER, sleeper->address};

    /* malloc's locks, among others, are a bare word that is 2 while it is contended. */
    bool is_lock = sleeper->inherits_priority ||
                   (sleeper->expected == CONTENDED && sleeper->word <= CONTENDED);
    return (struct object){LOCK_FUTEX, is_lock ? WAIT_ENTER : WAIT_NOTIFY, sleeper->address,
                           .is_free = is_lock && sleeper->is_readable && sleeper->word == 0};
}

int64_t futex_priority_mutex_owner(const struct process *process, uint64_t address)
{
    uint32_t words[MAX_WORDS];
    bool is_one = address % 8 == 0 && read_words(process, address, MUTEX_WORDS, words) &&
                  has_mutex_shape(words) && (words[MUTEX_KIND] & MUTEX_INHERITS_PRIORITY);
    return is_one ? words[MUTEX_WORD] & FUTEX_TID_MASK : 0;
}
