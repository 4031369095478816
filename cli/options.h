/* The command line, taken apart. Strings point into argv. */
#pragma once

#include "analyzers/rule.h"
#include "base/arena.h"
#include "base/error.h"
#include "parsers/input.h"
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
    OPTION_DEEP = 1 << 13,
    OPTION_DRY_RUN = 1 << 14,
    OPTION_NO_USER_RULES = 1 << 15,
    OPTION_RULE_TIME = 1 << 16,
    OPTION_RULE_MEMORY = 1 << 17,
    OPTION_RULE_ROWS = 1 << 18,
    OPTION_INPUT_FORMAT = 1 << 19,
    OPTION_VERBOSE = 1 << 20,
    OPTION_MAX_LINE = 1 << 21,
    OPTION_MAX_NESTING = 1 << 22,
    OPTION_MAX_MEMBERS = 1 << 23,
    OPTION_MAX_UNPACKED = 1 << 24,

    /* Those that say which rules are loaded and what they may use, and how inputs are read. */
    OPTIONS_FOR_RULES = OPTION_RULES | OPTION_NO_USER_RULES | OPTION_RULE_TIME |
                        OPTION_RULE_MEMORY | OPTION_RULE_ROWS,
    OPTIONS_FOR_ARCHIVES = OPTION_MAX_NESTING | OPTION_MAX_MEMBERS | OPTION_MAX_UNPACKED,
    OPTIONS_FOR_INPUTS = OPTION_EXE | OPTION_SYSROOT | OPTION_DEBUG_DIR | OPTION_DEBUGINFOD |
                         OPTION_DEEP | OPTION_INPUT_FORMAT | OPTION_VERBOSE | OPTION_MAX_LINE |
                         OPTIONS_FOR_ARCHIVES,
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
    struct input_options input;
    struct core_options core;
    struct rule_budget budget;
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
