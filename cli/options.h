/* The command line, taken apart. Strings point into argv. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "parsers/core/core.h"
#include "schema/grades.h"

enum option_flag {
    OPTION_FORMAT = 1 << 0,
    OPTION_OUTPUT = 1 << 1,
    OPTION_DB = 1 << 2,
    OPTION_RULES = 1 << 3,
    OPTION_DISABLE = 1 << 4,
    OPTION_SET = 1 << 5,
    OPTION_FAIL_ON = 1 << 6,
    OPTION_HELP = 1 << 7,
    OPTION_VERSION = 1 << 8,
    OPTION_EXE = 1 << 9,
    OPTION_SYSROOT = 1 << 10,
    OPTION_DEBUG_DIR = 1 << 11,
    OPTION_DEBUGINFOD = 1 << 12,
};

typedef VECTOR(const char *) string_list;

struct options {
    struct arena arena;
    unsigned given; /* of enum option_flag */
    const char *format;
    const char *output_path; /* NULL for stdout */
    const char *case_path;
    string_list rule_paths;
    string_list disabled_rules;
    string_list settings;
    string_list debug_directories;
    struct core_options core;
    bool never_fails;
    enum severity fail_on;
    string_list operands;
};

MUST_CHECK struct error *options_parse(struct options *options, int argc, char **argv);
void options_release(struct options *options);

/* Refuses any option that was given and is not among `allowed`. */
MUST_CHECK struct error *options_allow_only(const struct options *options, unsigned allowed,
                                            const char *command);

/* Removes and returns the first operand, or NULL if there is none. */
const char *options_take_operand(struct options *options);
