/*
 * FFS, as far as version 5 uses it: C structures that are dumped with offsets for pointers. A block
 * starts with the id of its format, and mmd.0 holds each format's description.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

enum {
    FFS_ID_SIZE = 12
};

struct ffs_field {
    struct slice name;
    struct slice type; /* such as "integer", "integer[Dims]", or the name of a structure */
    uint32_t size;
    uint32_t offset;
};

struct ffs_structure {
    struct slice name;
    uint32_t size;
    uint8_t pointer_size;
    bool is_big_endian;
    VECTOR(struct ffs_field) fields;
};

/* The first structure is the block's own, and the others are those that it uses. */
struct ffs_format {
    VECTOR(struct ffs_structure) structures;
};

/* False if the description is malformed, or does not have the checksum that its id holds. */
bool ffs_read_format(struct arena *arena, struct slice id, struct slice description,
                     struct ffs_format *format);

/* Both give NULL if there is none. A structure's name may be followed by an array's "[". */
const struct ffs_structure *ffs_structure_named(const struct ffs_format *format, struct slice name);
const struct ffs_field *ffs_field_named(const struct ffs_structure *structure, const char *name);

/* A block being read. A read outside it gives nothing, and sets `has_failed` for good. */
struct ffs_data {
    struct slice bytes; /* pointers are offsets in this */
    uint8_t pointer_size;
    bool is_big_endian;
    bool has_failed;
    uint64_t reached_size; /* of the arrays and strings that have been read, with their padding */
};

struct ffs_data ffs_open_block(const struct ffs_format *format, struct slice block);

/* Each reads a field of the structure at `base`. A field that is NULL is 0, or a null pointer. */
uint64_t ffs_number(struct ffs_data *data, uint64_t base, const struct ffs_field *field);
uint64_t ffs_pointer(struct ffs_data *data, uint64_t base, const struct ffs_field *field);
/* NULL for a null pointer. */
const char *ffs_array(struct ffs_data *data, uint64_t base, const struct ffs_field *field,
                      uint64_t count, uint64_t each);
struct slice ffs_string(struct ffs_data *data, uint64_t base, const struct ffs_field *field);
