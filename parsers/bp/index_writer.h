/*
 * Builds an index of versions 1 to 4 from the records of the groups that are kept. The groups come
 * step by step and the index goes variable by variable, so a large one is written in pieces:
 * straight to their places if those are known, and otherwise to a scratch file.
 */
#pragma once

#include "parsers/bp/index.h"
#include "parsers/bp/recovery.h"

struct index_list {
    VECTOR(struct index_entry *) entries;
    struct map by_key;
};

struct index_writer {
    struct recovery *recovery;
    struct arena arena;
    struct index_list lists[SECTION_COUNT]; /* that of groups has one entry, with no label */
    size_t held_size;
    struct sink scratch;
    struct sink *target; /* if the places are known */
};

void index_writer_release(struct index_writer *writer);

/* Works out the places, for the index of an ADIOS 1 file that has no subfiles. */
void index_place(struct index_writer *writer, struct sink *target, const struct kept_file *file);

/* For the part that has just been read with group_reread(). */
void index_add_part(struct index_writer *writer, const struct kept_part *kept);
/* Reads and adds each part of a step whose data has been written. `sink` is the index's file. */
void index_add_step(struct index_writer *writer, struct sink *sink, const struct kept_step *step);
/* Adds those of the step's attributes that no group in this index had. */
void index_add_attributes(struct index_writer *writer, const struct kept_step *step);

/* `places` gets where each section starts, and then the end. */
void index_write(struct index_writer *writer, struct sink *sink,
                 uint64_t places[SECTION_COUNT + 1]);

/* set_writer.c. Where a block or attribute is in the copy. */
struct set_address {
    uint64_t record_offset;
    uint64_t payload_offset;
    uint32_t subfile;
    uint32_t time;
};

/* `correction` is the old index's set, if that says more than the record. */
void set_write_block(struct pen pen, const struct bp_dialect *dialect, const struct record *record,
                     const struct set *correction, const struct set_address *address);
/* What that writes for ADIOS 1. */
uint64_t set_indexed_size(const struct set *source);
void set_write_attribute(struct pen pen, const struct bp_dialect *dialect,
                         const struct attribute_record *record, const struct set_address *address);

/* group_writer.c. Reads the part again. If it has changed, that is the sink's failure. */
bool group_reread(struct recovery *recovery, struct sink *sink, const struct kept_part *kept);
/* Then copies it, with its new time and with right lengths, and notes its offset. */
void group_write(struct recovery *recovery, struct sink *sink, struct kept_part *kept);
