/*
 * A process group of versions 1 to 4: a header, the records of variables, and those of attributes.
 * Nothing is aligned. Version 4 puts tags such as "[PGI" and "PGI]" around each.
 */
#pragma once

#include "parsers/bp/set.h"

enum {
    TAG_SIZE = 4,
    REFERENCE_TYPE_CODE = 255,
};

/* What records and entries of the index start with. */
struct label {
    uint32_t id;
    struct slice group; /* empty for ADIOS2 */
    struct slice name;
    struct slice path;
    uint8_t type_code;
};

struct record {
    struct label label;
    uint64_t offset;
    struct set set;
    uint64_t payload_offset;
    uint64_t payload_size;
    bool has_wrong_length;
};

struct attribute_record {
    struct label label;
    uint64_t offset;
    uint64_t payload_offset;
    uint32_t variable_id; /* if it only refers to one */
    uint64_t count;       /* of strings in an array */
    struct slice value;   /* each string of an array follows its length */
    size_t length_size;   /* of that length */
};

struct group {
    uint64_t offset;
    uint64_t end;
    uint64_t declared_size;
    bool is_column_major;
    struct slice name;
    struct slice time_name; /* the time follows it */
    uint32_t time;
    bool is_striped;
    bool has_overflowed; /* the writer's buffer was full */
    VECTOR(struct record) records;
    VECTOR(struct attribute_record) attributes;

    /* If it cannot be read. */
    bool has_header;
    bool has_run_out;
    uint64_t bad_record; /* the offset of the record, or of the part of the header, that is bad */
    uint64_t searched_size; /* bytes in which the end of a record was sought */
    uint64_t bad_byte;      /* the last byte that was looked at */
};

/* The lists are reused, and grow in `arena`. */
bool group_read(struct group *group, struct arena *arena, const struct bp_dialect *dialect,
                struct slice file, uint64_t offset);

/* Whether its own length field is right. */
bool group_has_right_length(const struct group *group, const struct bp_dialect *dialect,
                            uint64_t file_size);
/* What that field should hold. */
uint64_t group_proper_length(const struct group *group, const struct bp_dialect *dialect);

/* The first place from `start` on, and before `limit`, that begins as a group does; or `limit`. */
uint64_t group_search(const struct bp_dialect *dialect, struct slice file, uint64_t start,
                      uint64_t limit);

/* Whether a name can be a group's, a variable's or an attribute's. */
bool is_name(struct slice text);

/* catalogue.c: the variables and attributes that records and indices name. */
uint64_t label_key(const struct label *label);
struct bp_variable *catalogue_variable(struct bp_output *output, const struct label *label,
                                       const struct bp_type *type, struct bp_variable *previous);
void catalogue_attribute(struct bp_output *output, const struct attribute_record *record,
                         uint32_t time, bool is_from_index);
/* The next string of an array, which `rest` is moved past. */
struct slice attribute_take_text(const struct attribute_record *record, struct cursor *rest);

/* The index's set for a block, where that says more than the record. Otherwise NULL. */
const struct set *correction_find(const struct bp_output *output, const struct bp_file *file,
                                  const struct record *record, struct set *room);
void correction_add(struct bp_output *output, const struct bp_file *file, uint64_t payload_offset,
                    const struct set *set);

/* Fills `output->blocks` from the records of `output->group`. */
void catalogue_blocks(struct bp_output *output, const struct bp_file *file);

/* ADIOS2 does not move a string's offsets when it aggregates, so those cannot be compared. */
static inline bool is_placeless(const struct bp_dialect *dialect, const struct bp_type *type)
{
    return dialect->is_adios2 && type->class == BP_TEXT;
}

/* walk.c: adds the parts and gaps from `start` on. Returns where the last of them ends. */
uint64_t walk_file(struct bp_output *output, struct bp_file *file, uint64_t start, uint64_t limit);
