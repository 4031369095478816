#include "parsers/text/cues.h"

#include <ctype.h>
#include <endian.h>

enum {
    START_SIZE = 3,
    STRIDE = 8,
};

/* It reads a fourth byte, and ignores it. */
static uint16_t hash_of_start(const char *text)
{
    uint32_t bytes;
    memcpy(&bytes, text, sizeof(bytes));
    return (uint16_t)(le32toh(bytes) * UINT32_C(0x3779b100) >> 16);
}

static void add_cue(struct cues *cues, const char *cue, unsigned format)
{
    char start[] = {cue[0], cue[1], cue[2], '\0'};
    const char *last_bytes = cue[2] == '?' ? "0123456789abcdefABCDEF" : &start[2];
    for (size_t i = 0; last_bytes[i]; i++) {
        start[2] = last_bytes[i];
        cues->formats_by_start[hash_of_start(start)] |= (uint8_t)(1U << format);
    }
}

void cues_init(struct cues *cues, const struct text_format *const *formats)
{
    cues->formats = formats;
    for (unsigned i = 0; formats[i]; i++) {
        for (const char *const *cue = formats[i]->cues; cue && *cue; cue++)
            add_cue(cues, *cue, i);
    }
}

static bool starts_with_cue(struct slice text, const char *cue)
{
    size_t i = 0;
    while (cue[i] && i < text.size &&
           (cue[i] == '?' ? isxdigit((uint8_t)text.data[i]) : cue[i] == text.data[i]))
        i++;
    return cue[i] == '\0';
}

static unsigned find_at(const struct cues *cues, struct slice rest, unsigned candidates)
{
    unsigned found = 0;
    for (; candidates; candidates &= candidates - 1) {
        int format = __builtin_ctz(candidates);
        for (const char *const *cue = cues->formats[format]->cues; *cue; cue++) {
            if (starts_with_cue(rest, *cue))
                found |= 1U << format;
        }
    }
    return found;
}

static bool may_start_in_stride(const struct cues *cues, const char *text)
{
    unsigned any = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < STRIDE; i++)
        any |= cues->formats_by_start[hash_of_start(text + i)];
    return any != 0;
}

static unsigned find_in_stride(const struct cues *cues, struct slice rest)
{
    unsigned found = 0;
    for (size_t i = 0; i < STRIDE && i + START_SIZE < rest.size; i++) {
        unsigned candidates = cues->formats_by_start[hash_of_start(rest.data + i)];
        if (candidates)
            found |= find_at(cues, slice_from(rest, i), candidates);
    }
    return found;
}

unsigned cues_find(const struct cues *cues, struct slice line)
{
    if (line.size < STRIDE + START_SIZE)
        return find_in_stride(cues, line);

    /* The last stride overlaps the one before, which is quicker than a loop over the rest. */
    unsigned found = 0;
    size_t last = line.size - STRIDE - START_SIZE;
    for (size_t start = 0; start < last + STRIDE; start += STRIDE) {
        size_t offset = start < last ? start : last;
        if (may_start_in_stride(cues, line.data + offset))
            found |= find_in_stride(cues, slice_from(line, offset));
    }
    return found;
}
