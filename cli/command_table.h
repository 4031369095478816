/* Every command, for the program, its help, its manual page and the shells' completions. */
#pragma once

#include "cli/commands.h"

struct command {
    const char *name; /* no word for a plain diagnosis, else one or two */
    const char *usage;
    const char *summary;
    unsigned options; /* the groups that it takes, besides OPTIONS_GENERAL */
    /* The values of --format, the default first; NULL after the last. */
    const char *(*format_numbered)(size_t number);
    enum exit_status (*run)(struct options *options);
    const char *details;
};

/* It starts with the plain diagnosis, and ends with a row whose name is NULL. */
extern const struct command command_table[];

/* Removes the command's name from the operands. Without a name, it is the plain diagnosis. */
MUST_CHECK struct error *command_take(struct options *options, const struct command **command);

bool command_accepts(const struct command *command, const struct option_row *option);

/* Refuses any option that was given and that the command does not take. */
MUST_CHECK struct error *command_check_options(const struct command *command,
                                               const struct options *options);
