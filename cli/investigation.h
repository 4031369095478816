/* The way from a command line to an analysed case, and from a result to its destination. */
#pragma once

#include <sys/stat.h>

#include "analyzers/rule_set.h"
#include "cli/known.h"
#include "cli/options.h"
#include "schema/case_file.h"

struct investigation {
    const struct options *options;
    struct rule_set rules;
    struct known_problems known;
    struct db db;
    struct case_file file;
    size_t unread_count; /* inputs that could not be read; `unread_inputs` has the messages */
    bool has_failed_rule;
    bool may_be_empty;
    struct stat origin; /* of the saved case that `db` has all of; zeroed if none */
};

/*
 * Reads the operands as inputs, and runs the rules. What goes wrong is said on stderr. False if
 * there is nothing to report on. Release the investigation whatever the outcome. It starts
 * zeroed, but for `may_be_empty`.
 */
bool investigation_open(struct investigation *investigation, const struct options *options);

/* The same, but the rules are not run yet. */
bool investigation_load(struct investigation *investigation, const struct options *options);

/*
 * For a job, whose evidence the caller adds to `db` as it comes. A fault in the options is found
 * before the job starts, but --db is neither locked nor read into `db`.
 */
bool investigation_start_job(struct investigation *investigation, const struct options *options);

/* Saves the analysed job in the case that --db names, if it does, with all that the case holds. */
MUST_CHECK struct error *investigation_save_job(struct investigation *investigation);

/* Adds our dumps to a case that case_file_open() has opened, analyses the whole, and saves it. */
MUST_CHECK struct error *investigation_add_to(struct investigation *investigation,
                                              const struct case_file *file, struct db *saved);

/*
 * Saves our case in the place of the file that case_file_open() found. If it found none, and
 * another process has made one since, our dumps are added to that instead, and `exists` is set.
 */
MUST_CHECK struct error *investigation_save_as(struct investigation *investigation,
                                               struct case_file *file);

/* Reads more inputs. False if none could be. The case must be analysed again. */
bool investigation_read(struct investigation *investigation, string_list paths);

/* Runs the rules, in the place of any earlier findings. */
MUST_CHECK struct error *investigation_analyse(struct investigation *investigation);

/* The same, unless it could make no difference to this query. */
MUST_CHECK struct error *investigation_analyse_for(struct investigation *investigation,
                                                   const char *sql);

/* Gives a case the tables and functions that go back to the files of its dumps. */
void investigation_serve(struct db *db, const struct options *options);

/* Saves the case if --db was given, and writes the result. False if anything has gone wrong. */
bool investigation_finish(struct investigation *investigation, struct slice result);

void investigation_release(struct investigation *investigation);
