/* The command line, taken apart. Strings point into argv. */
#pragma once

#include "analyzers/rule.h"
#include "base/arena.h"
#include "base/error.h"
#include "parsers/input.h"
#include "schema/grades.h"

/* Each option is in one group, and each command takes some groups. */
enum option_group {
    OPTIONS_GENERAL = 1 << 0,
    OPTIONS_FORMAT = 1 << 1,
    OPTIONS_OUTPUT = 1 << 2,
    OPTIONS_DB = 1 << 3,
    OPTIONS_FAIL_ON = 1 << 4,
    OPTIONS_KNOWN = 1 << 5,
    OPTIONS_SHOW_COMMAND = 1 << 6,
    OPTIONS_RULE_FILES = 1 << 7,
    OPTIONS_RULE_TUNING = 1 << 8,
    OPTIONS_READING = 1 << 9,
    OPTIONS_FILE_SEARCH = 1 << 10,
    OPTIONS_DEEP = 1 << 11,
    OPTIONS_DRY_RUN = 1 << 12,
    OPTIONS_SAMPLING = 1 << 13,
    OPTIONS_TREE = 1 << 14,
    OPTIONS_TIMEOUT = 1 << 15,
    OPTIONS_RUN = 1 << 16,
    OPTIONS_POST = 1 << 17,

    OPTIONS_FOR_RULES = OPTIONS_RULE_FILES | OPTIONS_RULE_TUNING,
    OPTIONS_FOR_INPUTS = OPTIONS_READING | OPTIONS_FILE_SEARCH | OPTIONS_DEEP,
    OPTIONS_FOR_REPORTS = OPTIONS_FORMAT | OPTIONS_OUTPUT | OPTIONS_KNOWN | OPTIONS_SHOW_COMMAND,
};

typedef VECTOR(const char *) string_list;

struct sampling_options {
    uint64_t count; /* 0 for the command's default */
    double interval;
    uint64_t max_copy;
    bool has_tree;
};

struct run_options {
    double stall;
    double kill_after;
    bool catches_signals;
    string_list places; /* more directories in which a crash may leave files */
};

struct post_options {
    bool is_github;
    bool is_gitlab;
    const char *api_url;
    const char *repository;
    uint64_t request_number;
    uint64_t issue_number;
    const char *job;
    const char *author;
    double max_wait;
};

struct options {
    struct arena arena;
    VECTOR(const struct option_row *) given;
    bool wants_help;
    bool wants_version;
    const char *format;
    const char *output_path; /* NULL for stdout */
    const char *case_path;
    const char *known_path;
    bool shows_command;
    bool is_dry_run;
    bool has_no_user_rules;
    string_list rule_paths;
    string_list disabled_rules;
    string_list settings;
    string_list debug_directories;
    struct input_options input;
    struct core_options core;
    struct rule_budget budget;
    bool never_fails;
    enum severity fail_on;
    double timeout; /* 0 for none */
    struct sampling_options sampling;
    struct run_options run;
    struct post_options post;
    string_list operands;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered as the table reads best */
struct option_row {
    const char *name;
    const char *value_name; /* NULL for a switch, whose field is a bool */
    enum option_group group;
    struct error *(*read)(struct options *options, const char *value, void *field);
    size_t field_offset;
    const char *help;
    char letter;
};

/* It ends with a row whose name is NULL. */
extern const struct option_row option_table[];

/* After an error, the operands that came before it are still there. */
MUST_CHECK struct error *options_parse(struct options *options, int argc, char **argv);
void options_release(struct options *options);

bool options_has(const struct options *options, enum option_group group);

/* Refuses any option that was given and is not in one of the `allowed` groups. */
MUST_CHECK struct error *options_allow_only(const struct options *options, unsigned allowed,
                                            const char *command);

/* Removes and returns the first operand, or NULL if there is none. */
const char *options_take_operand(struct options *options);
