/* A process's memory, for code that knows nothing of where it comes from. */
#pragma once

#include "schema/db.h"

struct image {
    void *context;
    bool is_big_endian;
    /* The bytes from an address on, as far as they run unbroken. Empty if they are unknown. */
    struct slice (*bytes_at)(void *context, uint64_t address);
    /* "name" or "name+0x10", in the arena. NULL if no symbol holds the address. */
    const char *(*symbol_at)(void *context, struct arena *arena, uint64_t address);
};

/* Gives the image of a dump, which stays valid until the connection closes. */
struct image_source {
    struct error *(*open)(void *context, int64_t dump_id, struct image *image);
    void *context;
};

/* Registers read_u64() and its kin. `source` must outlive the connection's statements. */
void image_register_functions(struct db *db, const struct image_source *source);
