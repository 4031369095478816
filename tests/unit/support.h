/* What the unit tests share. They run from the top of the source tree. */
#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "schema/db.h"

/* Each runs one file's tests, and returns how many failed. */
int run_backtrace_tests(void);
int run_base_tests(void);
int run_binary_tests(void);
int run_bp_tests(void);
int run_case_tests(void);
int run_escape_tests(void);
int run_hotspot_tests(void);
int run_javacore_tests(void);
int run_damage_tests(void);
int run_log_tests(void);
int run_migration_tests(void);
int run_operation_tests(void);
int run_parallel_tests(void);
int run_procfs_tests(void);
int run_prover_tests(void);
int run_rule_tests(void);
int run_wait_graph_tests(void);

#define TEST(name) static void name(UNUSED void **state)

void assert_no_error(struct error *error);

/* Checks that there is an error and that its message holds `part`. Frees it. */
void assert_error(struct error *error, const char *part);

/* Checks a query's result: columns joined by "|", rows by "\n", and NULL as "NULL". */
void assert_rows(struct db *db, const char *sql, const char *expected);

void read_fixture(const char *name, struct buffer *contents);

/* Each opens a new case in `db`. */
void load_text(struct db *db, struct slice text);
void load_fixture(struct db *db, const char *name);

void add_fixture(struct db *db, const char *name);

/* Runs the built-in rules. */
void analyse(struct db *db);

/* A number below `limit`, from a sequence that depends only on the seed. */
size_t random_below(uint64_t *seed, size_t limit);

/* Copies the text with a few random cuts, repeats and changed bytes. */
void mutate(uint64_t *seed, struct slice text, struct buffer *mutant);
