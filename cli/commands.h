/* Each command prints its own messages, and returns the exit status. */
#pragma once

#include "cli/options.h"

enum exit_status {
    STATUS_CLEAN = 0,
    STATUS_FOUND = 1,
    STATUS_TROUBLE = 2,
};

enum exit_status command_diagnose(struct options *options);
enum exit_status command_query(struct options *options);
enum exit_status command_recover(struct options *options);
enum exit_status command_rules(struct options *options);
enum exit_status command_shell(struct options *options);
