/*
 * One BP output, of any version: what the files of the BP parser share.
 *
 * An output is a series of steps, and a step is made of parts. A part is what one writer wrote at
 * once: a process group in versions 1 to 4, and a writer's share of a step in version 5. Only parts
 * are kept in memory. Their blocks are read from the files again whenever they are needed.
 */
#pragma once

#include "base/map.h"
#include "base/seal.h"
#include "parsers/bp/block.h"
#include "parsers/bp/bp.h"

enum {
    /* Writers align data to a multiple of this. */
    STRIPE_UNIT = 4096,
    /* No sound record or index has so many zeros in a row where it fails to be read. */
    MIN_ZEROED_BYTES = 32,
    MAX_ATTRIBUTE_TEXT = 4096,
};

struct bp_dialect {
    size_t id_size; /* of ids and counts: 2 in version 1, and 4 later */
    bool is_big_endian;
    bool is_adios2;
    bool has_tags;          /* version 4 */
    bool has_exact_lengths; /* before ADIOS 1.10, a group's length is what was reserved for it */
};

enum bp_damage {
    BP_MISSING,
    BP_CUT,
    BP_ZEROED,
    BP_UNWRITTEN,
    BP_GARBLED,
    BP_WRONG_LENGTH,
    BP_OUT_OF_RANGE,
    BP_DISPUTED,
    BP_STALE,
    BP_INCOMPLETE,
};

/* What a damaged place holds, or should. */
enum bp_region {
    BP_FILE,
    BP_HEADER,
    BP_DATA,
    BP_INDEX,
    BP_FOOTER,
};

struct bp_fault {
    enum bp_damage damage;
    enum bp_region region;
    const struct bp_file *file;
    uint64_t offset;
    const char *detail;
    /* The times that it can have hit; with no last time, none. Later, the steps that it has. */
    uint32_t first_time;
    uint32_t last_time;
    const struct bp_step *first_step;
    const struct bp_step *last_step;
};

/* A stretch of a data file where no process group can be read. */
struct bp_gap {
    struct bp_fault fault;
    uint64_t start;
    uint64_t end;
    struct integer time; /* of the broken group that it starts with, if its header survives */
    bool is_striped;     /* the groups around it start on stripe boundaries */
    bool is_padding;
    bool is_referenced; /* an index has a block in it */
};

struct bp_part {
    struct bp_file *file;
    uint64_t offset; /* in version 5, of the writer's block in md.0 */
    uint64_t size;
    uint32_t time;
    uint32_t rank;

    /* The sum of its blocks' hashes, and the same for what an index says of them. */
    uint64_t digest;
    uint64_t listed_digest;
    uint32_t block_count;
    uint32_t listed_count;

    uint64_t payload_size;
    uint64_t checkable_size; /* of that */

    const struct bp_variable *shared; /* its first global array */
    float share;                      /* the fraction of that array which it holds */
    bool is_damaged : 1;
    bool is_suspect : 1; /* its payloads are to be checked, however large the output */
    bool is_listed : 1;
    bool is_time_confirmed : 1;
    bool needs_index : 1; /* as some of its blocks do */
    bool has_rank : 1;
    bool follows_gap : 1;
    bool is_kept : 1; /* by a recovery */
};

enum bp_role {
    BP_TOP,      /* the file that readers open, in versions 1 to 3 */
    BP_SUBFILE,  /* NAME.dir/NAME.N, or data.N */
    BP_STEPS,    /* md.idx */
    BP_METADATA, /* md.0 */
    BP_FORMATS,  /* mmd.0 */
    BP_LEFTOVER, /* a subfile of an earlier run that had the same name */
};

struct bp_file {
    const char *path; /* as the user knows it */
    enum bp_role role;
    uint32_t number; /* of a subfile */
    struct slice bytes;
    struct seal seal;
    bool is_member; /* of an archive, so that its path cannot be opened */
    bool is_missing;
    bool is_closed;               /* an index follows its last part */
    bool is_short;                /* it is known to have been cut */
    uint64_t described_end;       /* of the data that version 5's metadata has described so far */
    VECTOR(struct bp_part) parts; /* by offset; none in version 5 */
    VECTOR(struct bp_gap) gaps;   /* by offset */
};

/* The first place at which an index has a block and the data has none. */
struct bp_stray {
    struct bp_fault in_index;
    uint32_t file_number;
    uint64_t offset;
};

struct bp_step {
    uint32_t time;
    uint32_t number;                /* from 1, once the steps are in order */
    VECTOR(struct bp_part *) parts; /* by file and offset, or in version 5 by rank */
    uint32_t expected_parts;        /* 0 if unknown */
    bool is_whole;
    bool is_visible;    /* the stock readers list it */
    const char *reason; /* why it is not whole */

    /* Versions 1 to 4. */
    bool is_open; /* it borders on damage, or on the end of a file */
    bool has_lost_part;
    bool has_had_index;
    bool is_written_twice;         /* an append has started its numbers again */
    bool has_listed_blocks;        /* a whole list of variables, for the whole output, has it */
    VECTOR(uint32_t) listed_ranks; /* one for each entry in a whole list of groups */
    struct bp_fault listing;       /* where that list is */
    struct bp_stray stray;
    uint64_t text_digest;
    uint64_t listed_text_digest;

    struct v5_step *v5;
};

struct bp_variable {
    const char *name; /* with its path */
    const struct bp_type *type;
    uint64_t key;

    /* As its records have them, in versions 1 to 4. */
    struct slice group;
    struct slice own_name;
    struct slice path;
    uint32_t id;
    uint8_t type_code;
    struct bp_variable *successor; /* the one that came after it last time */

    struct bp_dimensions dimensions; /* of its latest block */
    bool is_column_major;
    bool is_local_value;
    bool is_compressed;
    uint64_t block_count;
    uint64_t lost_block_count;
    uint64_t indexed_size; /* what its readable blocks need in an index of ADIOS 1's */
    bool has_range;
    uint64_t minimum; /* as keys */
    uint64_t maximum;

    /* How often its payloads have agreed with their stored ranges. */
    uint64_t agreement_count;
    uint64_t disagreement_count;
    size_t position; /* in the output's list */
};

struct bp_attribute {
    const char *name;           /* with its path */
    const struct bp_type *type; /* NULL if it only refers to a variable */
    const char *text;
    uint32_t time;
    struct attribute_record *record; /* versions 1 to 4 */
};

struct bp_payload_totals {
    uint64_t all; /* in the parts that were sound before this check */
    uint64_t checked;
    uint64_t skipped; /* the rest is compressed, or has no range that can be used */
};

struct bp_output {
    struct arena arena;
    const struct file_tree *tree;
    const char *path; /* in that */
    const char *name; /* as the user knows it */
    int version;      /* 0 if nothing shows it */
    struct bp_dialect dialect;
    struct slice signature; /* "ADIOS-BP v" and the release, as a footer or header has it */
    bool is_column_major;
    bool has_leftovers;     /* data of an earlier or unfinished run, which is part of no step */
    bool has_whole_index;   /* that of the whole output, in versions 1 to 4 */
    struct bp_fault active; /* the place that marks its writer as active, if one does */

    VECTOR(struct bp_file *) files;
    struct bp_file *top; /* the top file, or md.idx */
    struct bp_file *metadata;
    struct bp_file *formats;
    struct map subfiles; /* by number */

    VECTOR(struct bp_step *) steps;
    struct map steps_by_time;
    VECTOR(struct bp_variable *) variables;
    struct map variables_by_key;
    VECTOR(struct bp_attribute) attributes;
    struct map latest_attributes; /* from the hash of a name to its position */
    VECTOR(struct bp_fault) faults;
    struct bp_payload_totals payloads;
    uint64_t group_list_size; /* what the readable groups need in an index of ADIOS 1's */

    /* What was last read from a part. */
    VECTOR(struct bp_block) blocks;
    struct group *group;
    struct map corrections; /* index entries that know more than their records; see crosscheck.c */
    struct v5_output *v5;
};

/* Whether a file is one of those that hold the payloads. */
static inline bool output_has_data_in(const struct bp_output *output, const struct bp_file *file)
{
    return file->role == (output->subfiles.count > 0 ? BP_SUBFILE : BP_TOP);
}

/* inspect.c. Release the output whatever the outcome. */
MUST_CHECK struct error *output_inspect(struct bp_output *output, const char *path, bool is_deep);
MUST_CHECK struct error *output_inspect_in(struct bp_output *output, const struct file_tree *tree,
                                           const char *path, bool is_deep);
/* Fails if a file has changed since it was opened, so that what was read of it may be false. */
MUST_CHECK struct error *output_check_unchanged(const struct bp_output *output);
void output_release(struct bp_output *output);
uint64_t output_fingerprint(const struct bp_output *output);

/* Fills `output->blocks`. False if the part cannot be read. */
bool part_read_blocks(struct bp_output *output, const struct bp_step *step,
                      const struct bp_part *part);

/* output.c */
MUST_CHECK struct error *output_add_file(struct bp_output *output, const char *path,
                                         enum bp_role role, struct bp_file **file);
/* The subfile, which is added as missing if it was not found. */
struct bp_file *output_subfile(struct bp_output *output, uint32_t number);
struct bp_step *output_step(struct bp_output *output, uint32_t time);
void output_sort_steps(struct bp_output *output);
void output_add_fault(struct bp_output *output, struct bp_fault fault);
void output_add_missing_file(struct bp_output *output, const struct bp_file *file);

/* The variable with this key. A new one has no name yet. */
struct bp_variable *output_variable(struct bp_output *output, uint64_t key);
void output_widen_range(const struct bp_output *output, const struct bp_block *block);
void output_count_block(struct bp_output *output, struct bp_part *part,
                        const struct bp_block *block);

/* NULL if there is no attribute of that name. */
struct bp_attribute *output_latest_attribute(const struct bp_output *output, uint64_t name_hash);
void output_add_attribute(struct bp_output *output, uint64_t name_hash,
                          struct bp_attribute attribute);

/* One of a block's lists as a JSON array, in C's order. */
void dimensions_add_list(struct buffer *out, const struct bp_variable *variable,
                         const struct bp_dimensions *dimensions, const char *list);

/* The start of the run of at least `length` zeros that holds `offset`, if there is one. */
struct integer zeros_around(struct slice bytes, uint64_t offset, uint64_t floor, size_t length);

/* For qsort(), on uint32_t. */
int compare_numbers(const void *first, const void *second);

/* A value as it is stored: a long one is cut, and ends in "...". */
const char *attribute_text(struct bp_output *output, struct buffer *text);

/* locate.c */
const char *subfile_path(struct arena *arena, const char *output_path, bool is_directory,
                         uint32_t number);
MUST_CHECK struct error *locate_subfiles(struct bp_output *output);
/* Without an index, a missing subfile shows only as a gap in the numbers. */
void locate_missing_subfiles(struct bp_output *output);
/* The name of a first subfile in NAME.dir, whatever its stem. NULL if there is none. */
const char *locate_misnamed_subfile(struct bp_output *output);

/* Each reads the structure, and leaves every step with its parts. */
MUST_CHECK struct error *v3_read(struct bp_output *output);
void v4_read(struct bp_output *output);
void v5_read(struct bp_output *output);

/* dialect.c: whether a file ends or starts as one of versions 1 to 3 does. */
bool v3_recognises(struct slice bytes);

/* payloads.c */
enum payload_verdict {
    PAYLOAD_UNCHECKABLE,
    PAYLOAD_AGREES,
    PAYLOAD_DISAGREES,
};

struct payload_check {
    enum payload_verdict verdict;
    uint64_t offset; /* of the first element that is out of range, or else of the payload */
    bool is_zeroed;
};

struct payload_check payload_check(const struct bp_output *output, const struct bp_file *file,
                                   const struct bp_block *block);
/* Counts a block's bytes, and marks its part as suspect if an end of it is out of range. */
void payload_glance(struct bp_output *output, struct bp_part *part, const struct bp_block *block);
void payloads_check(struct bp_output *output, bool is_deep);

/* steps.c, for versions 1 to 4: gives each part to its step, and later says which are whole. */
void steps_gather(struct bp_output *output);
void steps_settle(struct bp_output *output);

/* ranks.c */
void ranks_assign(struct bp_output *output);
/* Such as "2-3, 7". NULL if they are not known. */
const char *ranks_lost(struct arena *arena, const struct bp_step *step);
uint32_t step_count_good_parts(const struct bp_step *step);
