#include "analyzers/loops/traffic.h"

#include "analyzers/loops/record.h"

/* Masks of the bits of one word, in one cycle. */
struct use {
    struct loop *loop;
    uint64_t address;
    uint64_t changed;
    uint64_t steering;
};

/* The same, over all replays. */
struct word_traffic {
    /* A thread may be replayed twice, and is no rival to itself. */
    const struct loop *first_changer;
    uint64_t changed;
    uint64_t changed_twice;
    uint64_t consumed;           /* read by one that does not change them */
    const struct loop *consumer; /* if there is only one */
};

void traffic_release(struct traffic *traffic)
{
    arena_release(&traffic->arena);
}

/* Of the part of glibc's object that a thread changes when it wakes another. */
static unsigned size_of(const struct lock *lock)
{
    return lock->kind == LOCK_RWLOCK || lock->kind == LOCK_CONDITION || lock->kind == LOCK_BARRIER
               ? 4 * WORD_SIZE
               : 1;
}

void traffic_add_sleeper(struct traffic *traffic, struct lock *lock)
{
    if (!lock || !lock->address.known)
        return;
    uint64_t start = (uint64_t)lock->address.value;
    for (unsigned offset = 0; offset < size_of(lock); offset += WORD_SIZE)
        map_put(&traffic->awaited_words, &traffic->arena, start - start % WORD_SIZE + offset, lock);
}

void traffic_add_replay(struct traffic *traffic, struct loop *loop, const struct overlay *overlay,
                        bool is_cycle)
{
    VECTOR_FOR_EACH (item, overlay->words) {
        const struct word *word = *item;
        if (word->region.sharing == SHARING_CONSTANT || word->is_scratch)
            continue;
        struct word_traffic *all = map_get(&traffic->words, word->address);
        if (!all) {
            all = ARENA_NEW(&traffic->arena, struct word_traffic);
            map_put(&traffic->words, &traffic->arena, word->address, all);
        }

        struct use use = {loop, word->address, word->planes[PLANE_CHANGED],
                          word_steering_bits(word)};
        if (use.changed && !all->first_changer)
            all->first_changer = loop;
        if (all->first_changer != loop)
            all->changed_twice |= all->changed & use.changed;
        all->changed |= use.changed;
        if (word->planes[PLANE_READ] & ~use.changed && all->consumer != loop) {
            all->consumer = all->consumed ? NULL : loop;
            all->consumed |= word->planes[PLANE_READ] & ~use.changed;
        }
        if (is_cycle && (use.changed || use.steering))
            VECTOR_ADD(&traffic->arena, traffic->uses, use);
    }
}

static void settle_use(const struct traffic *traffic, const struct use *own)
{
    const struct word_traffic *all = map_get(&traffic->words, own->address);
    uint64_t changed_by_others = all->changed_twice | (all->changed & ~own->changed);
    /* A thread that sleeps on a lock which the cycle releases will wake, and take it. */
    if (map_get(&traffic->awaited_words, own->address))
        changed_by_others |= own->changed;
    own->loop->is_disturbed |= (changed_by_others & own->steering) != 0;
    own->loop->feeds_another |= all->consumer != own->loop && all->consumed & own->changed;
}

void traffic_settle(const struct traffic *traffic)
{
    VECTOR_FOR_EACH (use, traffic->uses)
        settle_use(traffic, use);
}
