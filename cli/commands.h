/*
 * Each command prints its own messages, and returns the exit status. It gets only the options that
 * its row in command_table.c allows.
 */
#pragma once

#include "cli/options.h"

enum exit_status {
    STATUS_CLEAN = 0,
    STATUS_FOUND = 1,
    STATUS_TROUBLE = 2,

    /* `run` gives the status of its command, or one of timeout(1)'s. */
    STATUS_TIMED_OUT = 124,
    STATUS_RUN_TROUBLE = 125,
    STATUS_CANNOT_RUN = 126,
    STATUS_NO_SUCH_COMMAND = 127,
};

enum exit_status command_capture(struct options *options);
enum exit_status command_diagnose(struct options *options);
enum exit_status command_group(struct options *options);
enum exit_status command_post(struct options *options);
enum exit_status command_query(struct options *options);
enum exit_status command_recover(struct options *options);
enum exit_status command_rules_explain(struct options *options);
enum exit_status command_rules_list(struct options *options);
enum exit_status command_rules_new(struct options *options);
enum exit_status command_rules_reference(struct options *options);
enum exit_status command_rules_show(struct options *options);
enum exit_status command_rules_test(struct options *options);
enum exit_status command_run(struct options *options);
enum exit_status command_shell(struct options *options);

/* The formats of `group`, the default first; NULL after the last. */
const char *group_format_numbered(size_t number);
