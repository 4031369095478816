/* Where results go, and the checks that keep them off the user's evidence. */
#pragma once

#include "cli/options.h"
#include "cli/terminal.h"

/* `path` is NULL for stdout. A file is replaced all at once, or not at all. */
MUST_CHECK struct error *output_write(const char *path, struct slice text);

struct layout output_layout(const struct options *options);

/* The option that would write to this file: "-o", "--db" or NULL. "-" is standard input. */
const char *output_option_naming(const struct options *options, const char *path);

/* Refuses -o or --db that name an input or each other, and -o that names evidence. */
MUST_CHECK struct error *output_check(const struct options *options);

/* Says why a file could not be made there, before the work that would fill it. Accepts NULL. */
MUST_CHECK struct error *output_check_place(const char *path);
