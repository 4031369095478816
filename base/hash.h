/* 64-bit hashes. They are stored in cases, so the function may never change. */
#pragma once

#include "base/slice.h"

/* Pass one result as the next seed to hash several values together. */
uint64_t hash_slice(uint64_t seed, struct slice text);
uint64_t hash_number(uint64_t seed, uint64_t number);

/* NULL counts as an empty text. */
static inline uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_slice(seed, slice_of_optional(text));
}

/* As a positive integer that JSON readers, which use doubles, keep exactly. */
static inline int64_t hash_as_id(uint64_t hash)
{
    return (int64_t)(hash >> 11);
}
