/* What --help prints. */
#pragma once

#include "base/buffer.h"
#include "cli/command_table.h"

void help_add_usage(struct buffer *out);

/* The usage, the options and some examples. */
void help_add_all(struct buffer *out);

/* What one command does, and the options that it takes. */
void help_add_command(struct buffer *out, const struct command *command);

/* Such as "triage recover BP -o OUT". */
void help_add_synopsis(struct buffer *out, const struct command *command);

/* Such as "text, json or markdown". The command must take --format. */
void help_add_formats(struct buffer *out, const struct command *command);

/* The manual page has them too. The list ends with a row of NULLs. */
extern const struct help_example {
    const char *line;
    const char *purpose;
} help_examples[];
