/* Runs the tests that rule files carry. */
#pragma once

#include "analyzers/rule_set.h"
#include "base/buffer.h"
#include "cli/options.h"

struct rule_test_run {
    const struct rule_set *rules;
    const struct options *options;
    struct buffer out; /* a line for each test, and the details of each failure */
    size_t passed;
    size_t failed;
    bool had_trouble; /* a rule is wrong, as said on stderr */
};

void rule_tests_run(struct rule_test_run *run, const struct rule *rule);

/* Whether one test passes. It says nothing. */
bool rule_test_passes(const struct rule_test_run *run, const struct rule *rule,
                      const struct rule_test *test);
