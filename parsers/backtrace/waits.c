/* The threads' states, and the locks that they wait for. */
#include <inttypes.h>

#include "base/hash.h"
#include "parsers/backtrace/incident.h"

struct lock_index {
    struct map by_address;
    struct map by_name;
};

static struct lock *lock_for(struct dump *dump, struct lock_index *index, const struct sleep *sleep)
{
    if (!sleep->address.known)
        return NULL;
    struct lock *lock = map_get(&index->by_address, (uint64_t)sleep->address.value);
    if (lock)
        return lock;

    lock =
        dump_add_lock(dump, sleep->lock, sleep->lock_name.size > 0 ? sleep->lock_name.data : NULL);
    lock->address = sleep->address;
    lock->is_shared = sleep->is_shared;
    lock->input_line = sleep->input_line;
    map_put(&index->by_address, &dump->arena, (uint64_t)sleep->address.value, lock);
    if (lock->name)
        map_put(&index->by_name, &dump->arena, hash_slice(0, sleep->lock_name), lock);
    return lock;
}

/* An owner that is not among the threads may only have been left out of the text. */
static void record_owner(struct incident *incident, const struct lock_index *index,
                         const struct shown_owner *shown)
{
    struct lock *lock = shown->address.known
                            ? map_get(&index->by_address, (uint64_t)shown->address.value)
                            : map_get(&index->by_name, hash_slice(0, shown->name));
    if (!lock || lock->kind != LOCK_MUTEX || shown->native_id == 0)
        return;

    const struct shown_thread *owner = map_get(&incident->by_native_id, (uint64_t)shown->native_id);
    lock->owner = owner ? owner->row : NULL;
    lock->owner_state = owner ? OWNER_OWNED : OWNER_UNKNOWN;
    lock->owner_name = arena_format(&incident->dump.arena, "thread %" PRId64, shown->native_id);
    lock->input_line = shown->input_line;
}

void incident_record_waits(struct incident *incident)
{
    struct dump *dump = &incident->dump;
    struct map threads_by_address = {0};
    VECTOR_FOR_EACH (row, dump->threads) {
        if ((*row)->address.known)
            map_put(&threads_by_address, &dump->arena, (uint64_t)(*row)->address.value, *row);
    }

    struct lock_index index = {0};
    VECTOR_FOR_EACH (thread, incident->threads) {
        const struct sleep *sleep = &(*thread)->sleep;
        struct thread *row = (*thread)->row;
        if (!sleep->system_call)
            continue;
        row->system_call = sleep->system_call;
        row->state = sleep->wait == WAIT_ENTER ? THREAD_BLOCKED : THREAD_WAITING;
        if (sleep->wait == WAIT_NONE)
            continue;

        row->wait = (struct wait){
            .kind = sleep->wait,
            .lock = lock_for(dump, &index, sleep),
            .is_timed = sleep->is_timed,
            .input_line = sleep->input_line,
        };
        if (sleep->wait == WAIT_JOIN && sleep->address.known)
            row->wait.target = map_get(&threads_by_address, (uint64_t)sleep->address.value);
    }

    VECTOR_FOR_EACH (owner, incident->owners)
        record_owner(incident, &index, owner);
}
