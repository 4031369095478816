/* The 64 bytes that start the files of version 4, and md.idx in version 5. */
#pragma once

#include "parsers/bp/output.h"

#define SIGNATURE_PREFIX "ADIOS-BP v"

enum {
    HEADER_RELEASE = 32,
    HEADER_BYTE_ORDER = 36,
    HEADER_VERSION = 37,
    HEADER_MINOR_VERSION = 38, /* this and the next two are version 5's */
    HEADER_COLUMN_MAJOR = 40,
    HEADER_FLATTENS_STEPS = 41,
    HEADER_SIZE = 64,
};

static inline size_t header_active_flag(int version)
{
    return version == 4 ? 38 : 39;
}

/* The version that a file's header gives, or 0. */
int header_version(struct slice bytes);

/* Takes the byte order and release from a header. Adds a fault for a bad one, unless it is empty.
 */
bool header_read(struct bp_output *output, const struct bp_file *file);

/* Looks at md.idx for the mark of an active writer, once the steps are known. */
void header_find_activity(struct bp_output *output);

/* A header like the output's own, for a writer that has finished. `title` says which file's it is.
 */
void header_compose(const struct bp_output *output, const char *title, char header[HEADER_SIZE]);
