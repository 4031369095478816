/* A stopped process, for code that knows nothing of where it comes from. */
#pragma once

#include "schema/dump.h"

/* Who can change some memory. Each allows more than the one before. */
enum sharing {
    SHARING_CONSTANT, /* a module's code or read-only data */
    SHARING_PRIVATE,
    SHARING_UNKNOWN,
    SHARING_SHARED,
};

/* Zeroed, it is memory that is not mapped. */
struct region {
    bool is_readable;
    bool is_writable;
    bool is_executable;
    bool is_vdso;
    bool is_unverified; /* it is read from a file that no build ID vouches for */
    enum sharing sharing;
};

struct image_thread {
    struct thread *row;
    uint64_t pc;

    /* Of the system call that it is asleep in. Their registers may hold its result by now. */
    uint64_t call_number;
    uint64_t first_argument;
};

struct image {
    void *context;
    const char *architecture;
    bool is_big_endian;
    size_t thread_count;

    /* The bytes from an address on, as far as they run unbroken. Empty if they are unknown. */
    struct slice (*bytes_at)(void *context, uint64_t address);
    struct region (*region_at)(void *context, uint64_t address);
    /* Where those bytes are in the input. */
    struct integer (*offset_of)(void *context, uint64_t address);
    /* "name" or "name+0x10", in the arena. NULL if no symbol holds the address. */
    const char *(*symbol_at)(void *context, struct arena *arena, uint64_t address);
    /* The function and line of an instruction, in the dump's arena. Never NULL. */
    struct location *(*location_at)(void *context, struct dump *dump, uint64_t address);

    struct image_thread (*thread_at)(void *context, size_t thread);
    /* Each is false for a register that was not saved. A part has 64 bits, and 0 is lowest. */
    bool (*read_register)(void *context, size_t thread, const char *name, uint64_t *value);
    bool (*read_vector)(void *context, size_t thread, unsigned number, unsigned part,
                        uint64_t *value);
    /* NULL if it has none. */
    const char *(*name_system_call)(void *context, uint64_t number);
};

/* What a parser calls while the process is still at hand, to add to its dump. */
typedef void image_examiner(const struct image *image, struct dump *dump);

/* Gives the image of a dump, which stays valid until the connection closes. */
struct image_source {
    struct error *(*open)(void *context, int64_t dump_id, struct image *image);
    void *context;
};

/* Registers read_u64() and its kin. `source` must outlive the connection's statements. */
void image_register_functions(struct db *db, const struct image_source *source);
