/* The commands that users of sqlite3 type from habit: where results go, and how they look. */
#include <stdlib.h>

#include "base/memory.h"
#include "cli/home.h"
#include "cli/shell/shell.h"
#include "schema/sql_tokens.h"

enum {
    MAX_READ_DEPTH = 16
};

static struct error *read_switch(const char *word, bool *is_on)
{
    struct slice text = slice_of(word);
    bool says_on = sql_token_is(text, "on") || sql_token_is(text, "yes") || slice_equals(text, "1");
    if (!says_on && !sql_token_is(text, "off") && !sql_token_is(text, "no") &&
        !slice_equals(text, "0"))
        return error_new("expected on or off, found '%s'", word);
    *is_on = says_on;
    return NULL;
}

struct error *run_timer(struct shell *shell, const struct arguments *arguments)
{
    return read_switch(arguments->text, &shell->shows_time);
}

struct error *run_headers(struct shell *shell, const struct arguments *arguments)
{
    bool is_on = false;
    TRY(read_switch(arguments->text, &is_on));
    shell->style.hides_heading = !is_on;
    return NULL;
}

struct error *run_mode(struct shell *shell, const struct arguments *arguments)
{
    static const char *const aliases[][2] = {
        {"box", "table"},
        {"column", "table"},
        {"columns", "table"},
        {"lines", "line"},
    };

    const char *name = arguments->text;
    if (!*name) {
        shell_add_prose(shell, 0, "current output mode: %s", table_format_name(&shell->style));
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        name = strcmp(name, aliases[i][0]) == 0 ? aliases[i][1] : name;
    return table_set_format(&shell->style, name);
}

struct error *run_once(struct shell *shell, const struct arguments *arguments)
{
    if (arguments->text[0] == '|' || arguments->text[0] == '-')
        return error_new(".once writes only to a file");
    const char *path = home_expand(&shell->arena, arguments->text);
    TRY(shell_check_target(shell, path));

    free(shell->once_path);
    shell->once_path = memory_copy_string(path);
    return NULL;
}

struct error *run_read(struct shell *shell, const struct arguments *arguments)
{
    if (shell->read_depth == MAX_READ_DEPTH)
        return error_new(".read is nested more than %d deep", MAX_READ_DEPTH);
    FILE *file = fopen(home_expand(&shell->arena, arguments->text), "re");
    if (!file)
        return error_from_errno("%s", arguments->text);

    shell->read_depth++;
    struct error *error = script_run_file(shell, file, arguments->text);
    shell->read_depth--;
    fclose(file);
    return error;
}

struct error *run_quit(struct shell *shell, UNUSED const struct arguments *arguments)
{
    shell->has_ended = true;
    return NULL;
}
