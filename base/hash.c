#include "base/hash.h"

#include <endian.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_slice(uint64_t seed, struct slice text)
{
    return XXH3_64bits_withSeed(text.data, text.size, seed);
}

uint64_t hash_number(uint64_t seed, uint64_t number)
{
    uint64_t bytes = htole64(number);
    return XXH3_64bits_withSeed(&bytes, sizeof(bytes), seed);
}
