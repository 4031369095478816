/* The shell's commands: their names, operands and help. */
#include "base/speller.h"
#include "cli/shell/shell.h"

const struct shell_command shell_commands[] = {
    {".findings", "[RULE]", OPERAND_RULE, run_findings, "List the findings, causes first"},
    {".finding", "N", OPERAND_NONE, run_finding, "Show one, with the input around its evidence"},
    {".threads", "[PATTERN]", OPERAND_THREAD, run_threads,
     "List threads, or those whose names match"},
    {".thread", "NAME", OPERAND_THREAD, run_thread, "Show one, with its locks and stacks"},
    {".locks", "[all]", OPERAND_NONE, run_locks, "List the locks that are held or wanted"},
    {".why", "THREAD", OPERAND_THREAD, run_why, "Follow a thread's wait to its root cause"},
    {".loop", "[THREAD]", OPERAND_THREAD, run_loop, "Show the cycle that a core's thread repeats"},
    {".stacks", "[PATTERN]", OPERAND_THREAD, run_stacks,
     "Merge and count equal stacks, idle ones last"},
    {".top", "[N]", OPERAND_NONE, run_top, "List the threads that use most CPU"},
    {".diff", "[A B]", OPERAND_NONE, run_diff, "Compare the threads of two dumps"},
    {".dumps", "", OPERAND_NONE, run_dumps, "List the dumps"},
    {".use", "[DUMP]", OPERAND_NONE, run_use, "Show this dump, and not the latest ones"},
    {".open", "INPUT...", OPERAND_PATH, run_open, "Add evidence"},
    {".save", "CASE", OPERAND_PATH, run_save, "Save the evidence and findings"},
    {".rules", "[PATH]", OPERAND_PATH, run_rules, "Load or reload rules, and run them"},
    {".rule", "NAME", OPERAND_PATH, run_rule, "Save the last query as the rule NAME.sql"},
    {".tables", "[PATTERN]", OPERAND_TABLE, run_tables, "List the tables and views"},
    {".schema", "[TABLE]", OPERAND_TABLE, run_schema,
     "Show definitions, with each column's description"},
    {".help", "[TOPIC]", OPERAND_COMMAND_OR_TABLE, run_help,
     "Describe a table, command, function, rule, or 'functions'"},
    {".mode", "[MODE]", OPERAND_MODE, run_mode, "table, line, csv, json, markdown, list or tabs"},
    {".headers", "on|off", OPERAND_SWITCH, run_headers, "Show the names of columns, or not"},
    {".once", "FILE", OPERAND_PATH, run_once, "Write the next result to FILE"},
    {".read", "FILE", OPERAND_PATH, run_read, "Run the SQL and commands in FILE"},
    {".timer", "on|off", OPERAND_SWITCH, run_timer, "Show how long each result takes"},
    {".quit", "", OPERAND_NONE, run_quit, "Leave; so does Ctrl-D"},
    {".exit", "", OPERAND_NONE, run_quit, "The same"},
    {0},
};

const struct shell_command *shell_command_named(struct slice name)
{
    const struct shell_command *found = NULL;
    size_t count = 0;
    for (const struct shell_command *command = shell_commands; command->name; command++) {
        if (slice_equals(name, command->name))
            return command;
        if (strncmp(command->name, name.data, name.size) == 0) {
            found = command;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

struct error *shell_command_explain_unknown(struct slice name)
{
    struct speller speller = speller_for(name);
    for (const struct shell_command *command = shell_commands; command->name; command++)
        speller_offer(&speller, slice_of(command->name));
    struct error *error = error_new("there is no command '%.*s'", SLICE_ARGS(name));
    return speller.best[0] ? speller_suggest(&speller, error) : error_remark(error, "see .help");
}

static const char *take_word(struct arena *arena, struct slice *text)
{
    char quote[] = {text->data[0], '\0'};
    if (quote[0] != '"' && quote[0] != '\'')
        return arena_copy(arena, slice_take_word(text));
    *text = slice_from(*text, 1);
    const char *word = arena_copy(arena, slice_take_until(text, quote));
    *text = slice_trim(*text);
    return word;
}

struct error *shell_command_execute(struct shell *shell, const struct shell_command *command,
                                    struct slice operands)
{
    struct arguments arguments = {.text = arena_copy(&shell->arena, operands)};
    while (operands.size > 0) {
        const char *word = take_word(&shell->arena, &operands);
        VECTOR_ADD(&shell->arena, arguments.words, word);
    }
    if (arguments.words.count == 1)
        arguments.text = arguments.words.items[0];

    bool needs_operand = command->operands[0] && command->operands[0] != '[';
    if (*arguments.text ? !command->operands[0] : needs_operand)
        return error_new("expected '%s%s%s'", command->name, command->operands[0] ? " " : "",
                         command->operands);
    if (command->run != run_open)
        TRY(shell_analyse(shell));
    return command->run(shell, &arguments);
}
