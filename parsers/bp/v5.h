/*
 * Version 5. Each data.N has bare payloads. md.0 has, for each step, a block of FFS from each
 * writer that describes them, and mmd.0 the formats of those blocks. md.idx says where each step is
 * in md.0, and where each writer's payloads start.
 */
#pragma once

#include "parsers/bp/ffs.h"
#include "parsers/bp/output.h"

enum {
    /* The kinds of record in md.idx. */
    WRITERS_RECORD = 'w',
    STEP_RECORD = 's',
    /* Each has so many numbers before those for each writer. */
    LEADING_NUMBERS = 3,

    /* Two of the types' numbers. */
    TYPE_STRING = 14,
    TYPE_STRUCTURE = 16,
};

struct v5_writers {
    uint32_t count;
    uint64_t aggregator_count;
    uint64_t subfile_count;
    uint32_t *subfiles; /* of each writer */
};

struct v5_step {
    uint64_t offset; /* in md.0 */
    uint64_t size;
    const struct v5_writers *writers;
    uint64_t flush_count;
    /* For each writer, the offset and size of each flush, and then the offset of the rest. */
    uint64_t *positions;
    uint64_t *data_sizes;           /* of each writer, over all its flushes */
    struct slice *attribute_blocks; /* of each writer; most are empty */
    uint64_t record;                /* its offset in md.idx */
    bool is_guessed;                /* md.idx does not have it */
};

struct v5_output {
    struct map formats;                  /* by the hash of the id */
    VECTOR(struct slice) format_records; /* the good ones, as mmd.0 has them */
    bool has_lost_formats;
    bool is_layout_known;
    bool aligns_each_writer;
};

static inline uint64_t *v5_positions(const struct v5_step *step, uint32_t rank)
{
    return step->positions + rank * (2 * step->flush_count + 1);
}

static inline uint64_t round_up_to_stripe(uint64_t offset)
{
    return (offset + STRIPE_UNIT - 1) / STRIPE_UNIT * STRIPE_UNIT;
}

/* v5_formats.c */
void v5_read_formats(struct bp_output *output);
/* The format that a block starts with the id of. NULL if there is none. */
struct v5_format *v5_format_of(const struct bp_output *output, struct slice block);
const struct ffs_format *v5_ffs_format_of(const struct bp_output *output, struct slice block);
/* That of a structure, if it is no other. */
const struct bp_type *v5_scalar_type(const struct ffs_field *field);

/*
 * Fills `output->blocks` from one writer's block, with offsets that count through its flushes as if
 * they were joined. False if it is malformed. `data_size` is how much it says that it wrote.
 */
bool v5_decode_variables(struct bp_output *output, struct slice block, uint64_t *data_size);

/* v5_attributes.c. False if the block is malformed. */
bool v5_decode_attributes(struct bp_output *output, struct slice block, uint32_t time);

/* v5.c: as v5_decode_variables(), for a part, and with offsets in its data file. */
bool v5_read_blocks(struct bp_output *output, const struct bp_step *step,
                    const struct bp_part *part);
/* Where a writer's data for the step ends. */
uint64_t v5_data_end(const struct v5_step *step, uint32_t rank);

/* v5_index.c: the steps that md.idx lists, in order. */
typedef VECTOR(struct v5_step) v5_step_list;
void v5_read_index(struct bp_output *output, v5_step_list *steps);

/* v5_guess.c, for a step that md.idx lacks. NULL if md.0 has no whole step at that offset. */
const struct v5_writers *v5_guess_writers(struct bp_output *output, uint64_t offset,
                                          const struct v5_writers *earlier);
/* Fills in its positions. False if the payloads there do not confirm them. */
bool v5_guess_positions(struct bp_output *output, struct bp_step *step);
/* How many writers the step at that offset in md.0 has, if its sizes add up within `limit`; or 0.
 */
uint32_t v5_count_writers(const struct bp_output *output, uint64_t offset, uint32_t limit);
/* Whether the stored ranges show that the part's data is where its positions say. */
bool v5_is_confirmed(struct bp_output *output, const struct bp_step *step,
                     const struct bp_part *part);

/* v5_overlaps.c: where two writers' data is said to overlap, a position in md.idx is wrong. */
void v5_check_overlaps(struct bp_output *output);
