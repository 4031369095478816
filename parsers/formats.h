/* Tells the formats of single files apart, by their first bytes, and calls their parsers. */
#pragma once

#include "parsers/delivery.h"
#include "parsers/file_tree.h"

#define FORMAT_BP "bp"
#define FORMAT_CASE "case"
#define FORMAT_CORE "core"

/* "javacore, hotspot, ...". */
void formats_add_names(struct buffer *out);

/* Says what the formats are, if this is not one. */
MUST_CHECK struct error *formats_check_name(const char *name);

/* Whether --input-format, if it was given, allows this format. */
bool formats_allow(const struct input_options *options, const char *name);

/* Whether a file that starts so is of a binary kind that we know, whether or not we read it. */
bool formats_recognise(struct slice head);
bool formats_is_own_report(struct slice head);

/*
 * Reads a file that is not packed. `is_named` is true if the user named this very file, and then
 * --input-format counts for more than the file's looks. An error does not name the file.
 */
MUST_CHECK struct error *formats_read(struct delivery *delivery, struct source *source,
                                      bool is_named);

/* `path` is what bp_locate_in() gave. */
MUST_CHECK struct error *formats_read_output(struct delivery *delivery,
                                             const struct file_tree *tree, const char *path);

/* For --verbose. */
void formats_explain(const struct input_reader *reader, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);
