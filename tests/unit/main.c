#include "tests/unit/support.h"

int main(void)
{
    int failed = run_base_tests() + run_binary_tests() + run_bp_tests() + run_case_tests() +
                 run_escape_tests() + run_operation_tests() + run_javacore_tests() +
                 run_hotspot_tests() + run_backtrace_tests() + run_damage_tests() +
                 run_log_tests() + run_migration_tests() + run_parallel_tests() +
                 run_procfs_tests() + run_prover_tests() + run_rule_tests() +
                 run_wait_graph_tests();
    return failed > 0;
}
