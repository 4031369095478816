/*
 * Prints a template, with each @MARKER@ replaced from the program's own tables,
 * so that the manual page and the completions say what the program does.
 */
#include <ctype.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/version.h"
#include "parsers/formats.h"

enum {
    MAX_TEMPLATE_SIZE = 1 << 20
};

/* Text for roff, which would make a hyphen of "-" and a curly quote of "'". */
static void add_roff(struct buffer *out, struct slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        switch (text.data[i]) {
        case '-':
            buffer_add(out, "\\-");
            break;
        case '\'':
            buffer_add(out, "\\(aq");
            break;
        case '~':
            buffer_add(out, "\\(ti");
            break;
        case '\\':
            buffer_add(out, "\\e");
            break;
        default:
            buffer_add_char(out, text.data[i]);
        }
    }
}

static void add_roff_line(struct buffer *out, const char *text, const char *end)
{
    add_roff(out, slice_of(text));
    buffer_add_format(out, "%s\n", end);
}

/* By custom what is typed as it stands is bold, and what stands for something else is italic. */
static char font_of(char c)
{
    if (isupper((unsigned char)c))
        return 'I';
    return islower((unsigned char)c) || c == '-' ? 'B' : 'R';
}

static void add_roff_synopsis(struct buffer *out, const struct command *command)
{
    CLEANUP(buffer_release) struct buffer synopsis = {0};
    help_add_synopsis(&synopsis, command);
    char last_font = 'R';
    for (const char *c = synopsis.data; *c; c++) {
        char font = font_of(*c);
        if (font != last_font)
            buffer_add_format(out, "\\f%c", font);
        last_font = font;
        add_roff(out, (struct slice){c, 1});
    }
    buffer_add(out, "\\fR\n");
}

static void add_man_synopsis(struct buffer *out)
{
    for (const struct command *command = command_table; command->name; command++)
        add_roff_synopsis(out, command);
}

static void add_man_commands(struct buffer *out)
{
    for (const struct command *command = command_table; command->name; command++) {
        buffer_add(out, ".TP\n");
        add_roff_synopsis(out, command);
        add_roff_line(out, command->details, "");
        if (command->format_numbered) {
            buffer_add(out, "Its format is ");
            help_add_formats(out, command);
            buffer_add(out, ".\n");
        }
    }
}

/* Names the commands that take the option, or those that do not. Returns how many they are. */
static size_t list_commands(struct buffer *list, const struct option_row *option, bool that_take_it)
{
    size_t count = 0;
    for (const struct command *command = command_table; command->name; command++) {
        if (command_accepts(command, option) == that_take_it) {
            buffer_add_format(list, "%s%s", count++ > 0 ? ", " : "",
                              *command->name ? command->name : "a diagnosis");
        }
    }
    return count;
}

static void add_scope(struct buffer *out, const struct option_row *option)
{
    CLEANUP(buffer_release) struct buffer takers = {0};
    CLEANUP(buffer_release) struct buffer others = {0};
    size_t taker_count = list_commands(&takers, option, true);
    size_t other_count = list_commands(&others, option, false);
    if (other_count == 0)
        buffer_add(out, "For every command");
    else if (2 * other_count < taker_count)
        buffer_add_format(out, "For every command but %s", others.data);
    else
        buffer_add_format(out, "For %s", takers.data);
}

static void add_man_option(struct buffer *out, const struct option_row *option)
{
    buffer_add(out, ".TP\n");
    if (option->letter)
        buffer_add_format(out, "\\fB\\-%c\\fR, ", option->letter);
    buffer_add(out, "\\fB\\-\\-");
    add_roff(out, slice_of(option->name));
    if (option->value_name)
        buffer_add_format(out, " \\fI%s", option->value_name);
    buffer_add(out, "\\fR\n");

    /* Help such as "for run: ..." would repeat the heading, unless it tells commands apart. */
    struct slice help = slice_of(option->help);
    if (slice_starts_with(help, "for ") && !slice_contains(help, "; for "))
        slice_take_until(&help, ": ");
    add_roff_line(out, help.data, "");
}

static void add_man_options(struct buffer *out)
{
    CLEANUP(string_free) char *last_scope = NULL;
    for (const struct option_row *option = option_table; option->name; option++) {
        struct buffer scope = {0};
        add_scope(&scope, option);
        if (!last_scope || strcmp(scope.data, last_scope) != 0)
            buffer_add_format(out, ".SS %s\n", scope.data);
        free(last_scope);
        last_scope = buffer_detach(&scope);
        add_man_option(out, option);
    }
}

static void add_man_examples(struct buffer *out)
{
    for (const struct help_example *example = help_examples; example->line; example++) {
        buffer_add(out, ".PP\n");
        add_roff_line(out, example->purpose, ":");
        buffer_add(out, ".IP\n");
        add_roff_line(out, example->line, "");
    }
}

/* One line of an associative array, which bash and zsh write alike. */
static void add_entry(struct buffer *out, const char *key, const char *value)
{
    buffer_add_format(out, "        ['%s']='", key);
    for (const char *c = value; *c; c++)
        buffer_add_slice(out, *c == '\'' ? slice_of("'\\''") : (struct slice){c, 1});
    buffer_add(out, "'\n");
}

static void add_command_entry(struct buffer *out, const struct command *command, const char *value)
{
    CLEANUP(buffer_release) struct buffer key = {0};
    buffer_add_format(&key, "triage%s%s", *command->name ? " " : "", command->name);
    add_entry(out, key.data, value);
}

static void add_option_entries(struct buffer *out, const struct option_row *option,
                               const char *value)
{
    CLEANUP(buffer_release) struct buffer key = {0};
    buffer_add_format(&key, "--%s", option->name);
    add_entry(out, key.data, value);
    if (option->letter)
        add_entry(out, (char[]){'-', option->letter, '\0'}, value);
}

static void add_command_summaries(struct buffer *out)
{
    for (const struct command *command = command_table; command->name; command++)
        add_command_entry(out, command, command->summary);
}

static void add_command_options(struct buffer *out)
{
    for (const struct command *command = command_table; command->name; command++) {
        CLEANUP(buffer_release) struct buffer names = {0};
        for (const struct option_row *option = option_table; option->name; option++) {
            if (!command_accepts(command, option))
                continue;
            buffer_add_format(&names, "%s--%s", names.size > 0 ? " " : "", option->name);
            if (option->letter)
                buffer_add_format(&names, " -%c", option->letter);
        }
        add_command_entry(out, command, names.data);
    }
}

static void add_command_formats(struct buffer *out)
{
    for (const struct command *command = command_table; command->name; command++) {
        CLEANUP(buffer_release) struct buffer names = {0};
        for (size_t i = 0; command->format_numbered && command->format_numbered(i); i++)
            buffer_add_format(&names, "%s%s", i > 0 ? " " : "", command->format_numbered(i));
        if (names.size > 0)
            add_command_entry(out, command, names.data);
    }
}

static void add_option_values(struct buffer *out)
{
    for (const struct option_row *option = option_table; option->name; option++) {
        if (option->value_name)
            add_option_entries(out, option, option->value_name);
    }
}

static void add_option_help(struct buffer *out)
{
    for (const struct option_row *option = option_table; option->name; option++)
        add_option_entries(out, option, option->help);
}

static void add_input_formats(struct buffer *out)
{
    CLEANUP(buffer_release) struct buffer names = {0};
    formats_add_names(&names);
    for (const char *c = names.data; *c; c++) {
        if (*c != ',')
            buffer_add_char(out, *c);
    }
}

static void add_severities(struct buffer *out)
{
    for (enum severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++)
        buffer_add_format(out, "%s%s", severity > SEVERITY_NOTE ? " " : "",
                          severity_name(severity));
}

static void add_version(struct buffer *out)
{
    buffer_add(out, TRIAGE_VERSION);
}

static const struct marker {
    const char *name;
    void (*add)(struct buffer *out);
} markers[] = {
    {"@VERSION@", add_version},
    {"@SEVERITIES@", add_severities},
    {"@INPUT_FORMATS@", add_input_formats},
    {"@INPUT_FORMAT_LIST@", formats_add_names},

    /* These give whole lines, and so take the place of their own. */
    {"@MAN_SYNOPSIS@\n", add_man_synopsis},
    {"@MAN_COMMANDS@\n", add_man_commands},
    {"@MAN_OPTIONS@\n", add_man_options},
    {"@MAN_EXAMPLES@\n", add_man_examples},
    {"@COMMAND_SUMMARIES@\n", add_command_summaries},
    {"@COMMAND_OPTIONS@\n", add_command_options},
    {"@COMMAND_FORMATS@\n", add_command_formats},
    {"@OPTION_VALUES@\n", add_option_values},
    {"@OPTION_HELP@\n", add_option_help},
};

static const struct marker *take_marker(struct slice *text)
{
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        if (slice_take_prefix(text, markers[i].name))
            return &markers[i];
    }
    return NULL;
}

static struct error *fill(const char *path, struct buffer *out)
{
    CLEANUP(buffer_release) struct buffer template = {0};
    TRY(file_read(path, MAX_TEMPLATE_SIZE, &template));
    for (struct slice rest = buffer_slice(&template); rest.size > 0;) {
        const struct marker *marker = take_marker(&rest);
        if (marker) {
            marker->add(out);
        } else if (rest.data[0] == '@' && isupper((unsigned char)rest.data[1])) {
            struct slice line = slice_take_until(&rest, "\n");
            return error_new("%s: unknown marker at '%.*s'", path, SLICE_ARGS(line));
        } else {
            buffer_add_char(out, rest.data[0]);
            rest = slice_from(rest, 1);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    struct error *error =
        argc == 2 ? fill(argv[1], &out) : error_new("usage: fill-template TEMPLATE");
    bool has_failed =
        terminal_complain(error) || terminal_complain(output_write(NULL, buffer_slice(&out)));
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
