/* Runs the tests that rule files carry. */
#pragma once

#include "analyzers/rule_set.h"
#include "base/buffer.h"

struct rule_test_run {
    const struct rule_set *rules;
    struct buffer out; /* a line for each test, and the details of each failure */
    size_t passed;
    size_t failed;
    bool had_trouble; /* a rule is wrong, as said on stderr */
};

void rule_tests_run(struct rule_test_run *run, const struct rule *rule);
