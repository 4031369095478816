/* How a run ended, as a dump of its own, so that rules and reports can speak of it. */
#pragma once

#include "cli/options.h"

enum ending {
    ENDING_OWN,
    ENDING_TIMEOUT,
    ENDING_STALL,
};

struct outcome {
    string_list arguments;
    pid_t command;
    enum ending ending;
    double seconds;
    double limit_seconds;
    bool has_status; /* it ended before we ended it */
    int status;      /* as from waitpid() */
};

MUST_CHECK struct error *outcome_store(struct db *db, const struct outcome *outcome);
