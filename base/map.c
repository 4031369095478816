#include "base/map.h"

enum {
    FIRST_CAPACITY = 64
};

struct map_entry {
    uint64_t key;
    void *value;
};

/* Keys are often aligned addresses, so every bit must reach the low ones. */
static uint64_t scramble(uint64_t key)
{
    static const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    /* Its address differs in each run, so that a file cannot choose keys that collide. */
    key += (uintptr_t)&golden_ratio;
    key = (key ^ key >> 32) * golden_ratio;
    key = (key ^ key >> 29) * golden_ratio;
    return key ^ key >> 32;
}

static struct map_entry *find_slot(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t slot = scramble(key) & mask;
    while (map->entries[slot].value && map->entries[slot].key != key)
        slot = (slot + 1) & mask;
    return &map->entries[slot];
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? find_slot(map, key)->value : NULL;
}

static void grow(struct map *map, struct arena *arena)
{
    struct map old = *map;
    map->capacity = old.capacity ? 4 * old.capacity : FIRST_CAPACITY;
    map->entries = arena_allocate(arena, map->capacity, sizeof(*map->entries));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value)
            *find_slot(map, old.entries[i].key) = old.entries[i];
    }
}

void map_put(struct map *map, struct arena *arena, uint64_t key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map, arena);

    struct map_entry *entry = find_slot(map, key);
    if (!entry->value)
        map->count++;
    *entry = (struct map_entry){key, value};
}
