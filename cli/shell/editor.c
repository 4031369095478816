/* The prompt, on GNU readline, which is loaded only here so that other commands start fast. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* These need <stdio.h> first. */
#include <readline/history.h>
#include <readline/readline.h>

#include "base/file.h"
#include "base/library.h"
#include "base/memory.h"
#include "cli/home.h"
#include "cli/shell/shell.h"
#include "schema/sql_tokens.h"

enum {
    HISTORY_SIZE = 2000
};

/* The header's names, as pointers to the functions and variables in the library. */
/* clang-format off */
#define READLINE_NAMES(X)                \
    X(add_history)                       \
    X(append_history)                    \
    X(history_truncate_file)             \
    X(read_history)                      \
    X(rl_attempted_completion_function)  \
    X(rl_attempted_completion_over)      \
    X(rl_callback_handler_install)       \
    X(rl_callback_handler_remove)        \
    X(rl_callback_read_char)             \
    X(rl_callback_sigcleanup)            \
    X(rl_catch_signals)                  \
    X(rl_completion_append_character)    \
    X(rl_completion_matches)             \
    X(rl_completion_word_break_hook)     \
    X(rl_free_line_state)                \
    X(rl_line_buffer)                    \
    X(rl_point)                          \
    X(rl_readline_name)                  \
    X(rl_resize_terminal)
/* clang-format on */

#define DECLARE(name) __typeof__(name) *(name);
#define FIND(name) LIBRARY_FUNCTION(library, name),

static struct {
    READLINE_NAMES(DECLARE)
} library;

/* readline's callbacks take no context. */
static struct {
    struct shell *shell;
    struct script script;
    const char *history_path; /* NULL if none can be kept */
    struct completion completion;
    size_t next_word;
    char *line;
    bool has_line;
} editor;

static volatile sig_atomic_t has_resized;

static void note_signal(int number)
{
    if (number == SIGINT)
        shell_is_interrupted = true;
    else
        has_resized = true;
}

static char *next_word(UNUSED const char *text, int state)
{
    const struct completion *completion = &editor.completion;
    editor.next_word = state ? editor.next_word + 1 : 0;
    if (editor.next_word >= completion->words.count)
        return NULL;
    const char *word = completion->words.items[editor.next_word];
    if (*word && word[strlen(word) - 1] == '(')
        *library.rl_completion_append_character = '\0';
    return memory_copy_string(word);
}

/* readline replaces from the last character of a set, so the set is the one before our word. */
static char *choose_word_break(void)
{
    static char characters[2];

    const char *line = *library.rl_line_buffer;
    editor.completion = completion_find(editor.shell, buffer_slice(&editor.script.pending),
                                        slice_of(line), (size_t)*library.rl_point);
    characters[0] = (char)(editor.completion.start > 0 ? line[editor.completion.start - 1] : '\n');
    return characters;
}

/* That character can be in our word too, as a space is in a thread's name. */
static char **complete(const char *text, int start, UNUSED int end)
{
    struct completion *completion = &editor.completion;
    *library.rl_attempted_completion_over = !completion->wants_path;
    if (completion->wants_path || (size_t)start < completion->start)
        return NULL;
    VECTOR_FOR_EACH (word, completion->words)
        *word += (size_t)start - completion->start;
    return library.rl_completion_matches(text, next_word);
}

/* Queries may name private things, so only their author can read the file. */
static void open_history(struct arena *arena)
{
    const char *path = home_history_file(arena);
    for (const char *slash = path; slash && (slash = strchr(slash + 1, '/'));)
        mkdir(arena_copy(arena, (struct slice){path, (size_t)(slash - path)}), S_IRWXU);
    CLEANUP(descriptor_close)
    int descriptor = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    if (descriptor < 0)
        return;
    editor.history_path = path;
    library.history_truncate_file(path, HISTORY_SIZE);
    library.read_history(path);
}

/* A statement of several lines is one entry, on one line, so its comments must go. */
static void remember(struct slice entry)
{
    CLEANUP(buffer_release) struct buffer line = {0};
    entry = slice_trim(entry);
    slice_drop_suffix(&entry, "\n");
    if (!slice_contains(entry, "\n"))
        buffer_add_slice(&line, entry);
    for (bool must_join = line.size == 0; must_join && entry.size > 0;) {
        const char *start = entry.data;
        struct slice token = sql_take_token(&entry);
        buffer_add(&line, line.size > 0 && token.size > 0 && token.data > start ? " " : "");
        buffer_add_slice(&line, token);
    }

    if (line.size == 0)
        return;
    library.add_history(line.data);
    if (editor.history_path && !strchr(line.data, '\n'))
        library.append_history(1, editor.history_path);
}

static void take_line(char *line)
{
    editor.line = line;
    editor.has_line = true;
    library.rl_callback_handler_remove();
}

/* False on Ctrl-C. At the end of the input, `editor.line` is NULL. */
static bool read_line(void)
{
    sigset_t ours, before;
    sigemptyset(&ours);
    sigaddset(&ours, SIGINT);
    sigaddset(&ours, SIGWINCH);
    sigprocmask(SIG_BLOCK, &ours, &before);

    editor.has_line = false;
    shell_is_interrupted = false;
    library.rl_callback_handler_install(editor.script.pending.size > 0 ? "   ...> " : "triage> ",
                                        take_line);
    while (!editor.has_line && !shell_is_interrupted) {
        if (has_resized)
            library.rl_resize_terminal();
        has_resized = false;
        if (ppoll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, NULL, &before) > 0 || errno != EINTR)
            library.rl_callback_read_char();
    }
    if (!editor.has_line) {
        puts("^C");
        library.rl_free_line_state();
        library.rl_callback_sigcleanup();
        library.rl_callback_handler_remove();
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return editor.has_line;
}

/* A paste can hold many lines. */
static void run_lines(struct shell *shell, struct slice text, struct buffer *entry)
{
    do {
        struct slice line = slice_take_until(&text, "\n");
        buffer_add_slice(entry, line);
        buffer_add_char(entry, '\n');
        script_add_line(shell, &editor.script, line);
        if (editor.script.pending.size == 0) {
            remember(buffer_slice(entry));
            buffer_truncate(entry, 0);
        }
    } while (text.size > 0 && !shell->has_ended && !shell_is_interrupted);
}

static struct error *set_up(struct shell *shell)
{
    const struct library_function names[] = {READLINE_NAMES(FIND)};
    TRY(library_load(READLINE_LIBRARY, names, COUNT_OF(names)));

    /* What we print is UTF-8, so with no locale what is typed is taken for that too. */
    const char *locale = setlocale(LC_CTYPE, "");
    if (!locale || strcmp(locale, "C") == 0)
        setlocale(LC_CTYPE, "C.UTF-8");
    editor.shell = shell;
    *library.rl_readline_name = "triage";
    *library.rl_catch_signals = 0;
    *library.rl_completion_word_break_hook = choose_word_break;
    *library.rl_attempted_completion_function = complete;
    open_history(&shell->options->arena);

    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGWINCH, &action, NULL);
    return NULL;
}

void editor_run(struct shell *shell)
{
    if (terminal_complain(
            error_within(set_up(shell), "lines cannot be edited, and there is no prompt"))) {
        terminal_complain(script_run_file(shell, stdin, "stdin"));
        return;
    }

    CLEANUP(buffer_release) struct buffer entry = {0};
    while (!shell->has_ended) {
        bool is_entered = read_line();
        CLEANUP(string_free) char *line = is_entered ? editor.line : NULL;
        if (line) {
            run_lines(shell, slice_of(line), &entry);
            continue;
        }
        fputs(is_entered ? "\n" : "", stdout);
        shell->has_ended = is_entered;
        buffer_truncate(&editor.script.pending, 0);
        buffer_truncate(&entry, 0);
    }
    buffer_release(&editor.script.pending);
}
