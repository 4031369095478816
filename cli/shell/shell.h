/* The query shell: what its files share. docs/shell.md describes it. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "analyzers/catalog.h"
#include "cli/investigation.h"
#include "cli/table.h"
#include "cli/terminal.h"

/* The dumps that commands show, with `shell->dump_id` as ?1: that one, or each process's latest. */
#define SHOWN_DUMPS                                                                                \
    "(SELECT dump_id FROM dump_series WHERE iif(?1, dump_id = ?1, next_id IS NULL AND sequence))"

struct shell {
    struct options *options;
    struct investigation investigation;
    struct db *db;
    struct catalog catalog;
    bool is_interactive;
    bool is_analysed;
    bool has_failed;
    bool has_ended;
    int read_depth;

    struct table_style style;
    int64_t dump_id; /* chosen with .use, or 0 */
    bool shows_time;
    char *once_path;
    char *last_query;
    /* Cases of which we have all, as they were when opened or saved. */
    VECTOR(struct stat) own_cases;

    /* These last for one statement or command. */
    struct buffer out;
    struct arena arena;
};

/* Ctrl-C sets this. */
extern volatile sig_atomic_t shell_is_interrupted;

/* script.c: lines, gathered into statements and commands, and run. */
struct script {
    const char *path; /* NULL if it is typed */
    int line_count;
    struct buffer pending; /* the SQL so far */
    int first_line;        /* of that */
};

void script_add_line(struct shell *shell, struct script *script, struct slice line);
MUST_CHECK struct error *script_run_file(struct shell *shell, FILE *file, const char *path);

/* editor.c: takes lines from the terminal until the shell ends. */
void editor_run(struct shell *shell);

/* completion.c */
struct completion {
    size_t start; /* of the text that the words would replace */
    bool wants_path;
    string_list words;
};

/* `before` is the unfinished statement's earlier lines. The words are in `shell->arena`. */
struct completion completion_find(struct shell *shell, struct slice before, struct slice line,
                                  size_t point);

/* display.c */
struct layout shell_layout(const struct shell *shell);
void shell_add_rows(struct shell *shell, struct query *rows);
void shell_add_table(struct shell *shell, const char *sql, const struct value *values,
                     size_t count);
/* The first column of each row, as a line. Returns how many there were. */
size_t shell_add_lines(struct shell *shell, size_t indent, const char *sql,
                       const struct value *values, size_t count);
/* Escaped, and wrapped to the window. */
void shell_add_prose(struct shell *shell, size_t indent, const char *format, ...) PRINTF_LIKE(3, 4);
/* Whether tables are for a person, so that remarks may stand beside them. */
bool shell_is_for_reading(const struct shell *shell);
/* Refuses a file that holds evidence or a loaded rule, or would be part of an input. */
MUST_CHECK struct error *shell_check_target(const struct shell *shell, const char *path);
/* Sends `out` to the terminal, the pager, or the file that .once named. */
MUST_CHECK struct error *shell_flush(struct shell *shell, bool uses_once);

/* commands.c */
struct arguments {
    string_list words;
    const char *text; /* all of them as one, for a name with spaces */
};

typedef struct error *command_function(struct shell *shell, const struct arguments *arguments);

enum operand {
    OPERAND_NONE,
    OPERAND_COMMAND_OR_TABLE,
    OPERAND_TABLE,
    OPERAND_THREAD,
    OPERAND_PATH,
    OPERAND_RULE,
    OPERAND_MODE,
    OPERAND_SWITCH,
};

struct shell_command {
    const char *name;
    const char *operands; /* for help; brackets mark those that may be left out */
    enum operand kind;
    command_function *run;
    const char *description;
};

/* It ends with one that has no name. */
extern const struct shell_command shell_commands[];

/* By its name, or by a start of it that no other has. */
const struct shell_command *shell_command_named(struct slice name);
MUST_CHECK struct error *shell_command_execute(struct shell *shell,
                                               const struct shell_command *command,
                                               struct slice operands);
MUST_CHECK struct error *shell_command_explain_unknown(struct slice name);

/* settings.c */
command_function run_headers, run_mode, run_once, run_quit, run_read, run_timer;
/* help.c */
command_function run_help, run_schema, run_tables;
/* findings.c */
command_function run_finding, run_findings;
/* threads.c */
command_function run_locks, run_thread, run_threads;
/* stacks.c */
command_function run_stacks;
/* why.c */
command_function run_why;
/* loop.c */
command_function run_loop;
/* series.c */
command_function run_diff, run_dumps, run_top, run_use;
/* case.c */
command_function run_open, run_rules, run_save;
/* rule_from_query.c */
command_function run_rule;

typedef VECTOR(int64_t) id_list;

/* threads.c: those of a name, an id, or a part of one name. It fails if there is none. */
MUST_CHECK struct error *threads_named(struct shell *shell, const char *name, id_list *threads);
/* A pattern for REGEXP, from one that may be plain text or a glob. */
const char *threads_pattern(struct shell *shell, const char *text);
void thread_add_headline(struct shell *shell, int64_t thread_id);

/* stacks.c: with repeats folded, and no more than `limit` lines for each of its two stacks. */
void thread_add_stacks(struct shell *shell, int64_t thread_id, bool wants_both, size_t limit);

/* case.c: runs the rules unless that is done. So a script that starts with .open runs them once. */
MUST_CHECK struct error *shell_analyse(struct shell *shell);
/* Loads the rules again, with those at `path` if it is not NULL, and runs them. */
MUST_CHECK struct error *shell_load_rules(struct shell *shell, const char *path);
