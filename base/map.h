/* A hash table from 64-bit keys to pointers that are not NULL. A zeroed map is empty. */
#pragma once

#include "base/arena.h"

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, uint64_t key);

/* The table lives in the arena. An existing value is replaced. */
void map_put(struct map *map, struct arena *arena, uint64_t key, void *value);
