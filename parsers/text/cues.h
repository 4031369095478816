/* Tells at a glance that a line starts no dump. Nearly all of a large log goes no further. */
#pragma once

#include "parsers/text/format.h"

struct cues {
    const struct text_format *const *formats;
    /* By a hash of three bytes: a bit for each format that has a cue with that start. */
    uint8_t formats_by_start[UINT16_MAX + 1];
};

/* The list ends with NULL, and must outlive the cues, which must be zeroed. */
void cues_init(struct cues *cues, const struct text_format *const *formats);

/* A bit for each format, by its place in the list, that has a cue in the line. */
unsigned cues_find(const struct cues *cues, struct slice line);
