/*
 * A replay's memory: the words that it has touched, laid over the image, which is never written.
 * What the image lacks is unknown, and never zero.
 */
#pragma once

#include "analyzers/loops/obstacle.h"
#include "analyzers/loops/operation.h"
#include "base/map.h"
#include "schema/image.h"

enum {
    WORD_SIZE = 8,
    MAX_WORDS = 1 << 18,
    RECENT_WORDS = 256,
};

/* Each holds the word's bytes, or masks of their bits, with the first byte lowest. */
enum plane {
    PLANE_VALUE,
    PLANE_UNKNOWN,
    PLANE_READ,
    PLANE_CHANGED, /* the bits that a store has changed, or may yet */

    /* recurrence.c describes these. */
    PLANE_EARLIER,
    PLANE_DEMAND,
    PLANE_KEPT,
    PLANE_STEERING,
    PLANE_COUNT,
};

struct word {
    uint64_t address;
    uint64_t planes[PLANE_COUNT];
    struct obstacle cause; /* of its unknown bits */
    struct region region;
    bool is_written;
    bool is_code;
    bool is_in_slice;
    bool is_scratch;   /* part of a callee's frame, which no other thread can know of */
    bool is_prominent; /* the loop's own function reads it, or it is updated atomically */
};

struct overlay {
    const struct image *image;
    struct arena arena;
    struct map by_address;
    VECTOR(struct word *) words;
    struct word *recent[RECENT_WORDS];
};

/* Up to 64 bits at any address. */
struct access {
    struct word *low;
    struct word *high; /* NULL unless it crosses into the next word */
    unsigned shift;
    unsigned bits;
    bool is_big_endian;
};

void overlay_release(struct overlay *overlay);

/* The word that holds the address. */
struct word *overlay_word(struct overlay *overlay, uint64_t address);
struct access overlay_access(struct overlay *overlay, uint64_t address, unsigned bits);

/* These take and give numbers, whatever the process's byte order. */
uint64_t access_get(const struct access *access, enum plane plane);
void access_put(const struct access *access, enum plane plane, uint64_t number);
void access_add_bits(const struct access *access, enum plane plane, uint64_t bits);
