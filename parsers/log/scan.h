/* Takes one line of a log apart into its time stamps, its numbers and its shape. */
#pragma once

#include "parsers/log/quantity.h"
#include "parsers/log/stamp.h"

enum {
    MAX_STAMPS = 4,
    MAX_QUANTITIES = 16,
};

struct scan {
    /* The outermost first. The rest have the form STAMP_NONE. */
    struct stamp stamps[MAX_STAMPS];
    struct slice stamp_texts[MAX_STAMPS];
    size_t stamp_count;

    struct quantity quantities[MAX_QUANTITIES];
    size_t quantity_count;

    /* A hash of the words, less stamps, numbers, and names such as paths and ids. */
    uint64_t shape;
    /* The same with the names. */
    uint64_t wording;
    size_t word_count;

    /*
     * The shape as far as the lead, which is the first number with a total, or else the first
     * number; 0 if there is none. "[3/8] Building a" and "[4/8] Linking b" share only this.
     */
    uint64_t head;
    struct quantity lead;
};

void scan_line(struct slice text, struct scan *scan);
