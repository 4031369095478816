/*
 * Which process a dump is of, and which thread is which. Most dumps give no pid, so a process is
 * known by a thread that lives as long as it does. In doubt, a dump is a process of its own.
 */
#include "base/hash.h"
#include "parsers/hotspot/piece.h"
#include "parsers/java.h"

enum {
    /* The stack pointer moves, but seldom out of its megabyte. */
    STACK_REGION_BITS = 20,
};

/* The Reference Handler; or in a dump that was trimmed, what is likely to be the oldest thread. */
static const struct entry *find_anchor(const struct piece *piece)
{
    const struct entry *anchor = NULL;
    VECTOR_FOR_EACH (entry, piece->entries) {
        const struct thread *thread = &(*entry)->thread;
        if (!thread->address.known || !thread->native_id.known)
            continue;
        if (strcmp(thread->name, "Reference Handler") == 0)
            return *entry;
        if (!anchor || thread->native_id.value < anchor->thread.native_id.value)
            anchor = *entry;
    }
    return anchor;
}

/* A 32-bit process has little room to vary, and Linux fills from the top if told not to vary. */
static bool differs_in_each_run(struct integer address)
{
    uint64_t high_half = (uint64_t)address.value >> 32;
    return high_half != 0 && high_half != 0x7fff && high_half != 0xffff;
}

static uint64_t hash_runtime(const struct heading *heading)
{
    return hash_text(0, heading->runtime);
}

static uint64_t key_of_anchor(const struct heading *heading, const struct entry *anchor)
{
    const struct thread *thread = &anchor->thread;
    uint64_t key = hash_number(hash_runtime(heading), (uint64_t)thread->address.value);
    key = hash_number(key, (uint64_t)thread->native_id.value);
    key = hash_number(key, (uint64_t)anchor->stack_address.value >> STACK_REGION_BITS);
    if (differs_in_each_run(thread->address) || thread->native_id.value >= FIRST_DISTINCTIVE_ID)
        return key;

    /* The start is known only to a second, so it is used as a last resort, and to the minute. */
    if (!heading->time.known || !anchor->thread.age_seconds.known)
        return 0;
    return hash_number(
        key, (uint64_t)(int64_t)((heading->time.value - anchor->thread.age_seconds.value) / 60));
}

static void identify_process(const struct piece *piece, struct dump *dump)
{
    const struct heading *heading = &piece->heading;
    const struct entry *anchor = find_anchor(piece);
    if (anchor)
        dump->uptime_seconds = anchor->thread.age_seconds;
    /* Dumps with no time could not be put in order. */
    if (!heading->is_present || (!heading->time.known && !dump->uptime_seconds.known))
        return;

    if (anchor)
        dump->process_key = key_of_anchor(heading, anchor);
    else if (heading->pid.value >= FIRST_DISTINCTIVE_ID)
        dump->process_key = hash_number(hash_runtime(heading), (uint64_t)heading->pid.value);
}

/* Names change, and addresses and native ids are both reused. A Java id never is. */
static uint64_t thread_key(const struct thread *thread)
{
    uint64_t key = hash_number(0, (uint64_t)thread->address.value);
    key = hash_number(key, (uint64_t)thread->java_id.value);
    return hash_number(key, (uint64_t)thread->native_id.value);
}

void identity_assign(const struct piece *piece, struct dump *dump)
{
    identify_process(piece, dump);

    struct map keys = {0};
    uint64_t text_key = hash_slice(0, buffer_slice(&dump->text));
    VECTOR_FOR_EACH (item, dump->threads) {
        struct thread *thread = *item;
        /* With no ids, or the same ids twice, a thread is like no other in any dump. */
        thread->key = thread_key(thread);
        bool has_ids = thread->address.known || thread->java_id.known || thread->native_id.known;
        if (!has_ids || map_get(&keys, thread->key))
            thread->key = hash_number(text_key, (uint64_t)(item - dump->threads.items));
        map_put(&keys, &dump->arena, thread->key, thread);
    }
}
