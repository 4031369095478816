#include "cli/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/publish.h"
#include "parsers/bp/bp.h"
#include "parsers/input.h"

static bool names_file(const char *path, const struct stat *file)
{
    struct stat status;
    return path && stat(path, &status) == 0 && file_is_same(&status, file);
}

static bool names_stream(const char *path, FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && names_file(path, &status);
}

struct error *output_write(const char *path, struct slice text)
{
    /* Replacing what /dev/stdout leads to would lose the log that it is appended to. */
    FILE *stream = !path || names_stream(path, stdout) ? stdout : stderr;
    if (stream == stderr && !names_stream(path, stderr))
        return publish_file(path, text);

    if (fwrite(text.data, 1, text.size, stream) != text.size || fflush(stream) != 0)
        return error_from_errno("cannot write the output");
    return NULL;
}

struct layout output_layout(const struct options *options)
{
    return options->output_path ? (struct layout){0} : terminal_layout(STDOUT_FILENO);
}

const char *output_option_naming(const struct options *options, const char *path)
{
    struct stat file;
    int status = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(path, &file);
    if (status != 0 || !S_ISREG(file.st_mode))
        return NULL;
    if (names_file(options->case_path, &file))
        return "--db";
    return names_file(options->output_path, &file) ? "-o" : NULL;
}

/* For files that do not exist yet: the same name in the same directory. */
static bool name_same_place(const char *a, const char *b)
{
    if (strcmp(basename(a), basename(b)) != 0)
        return false;

    CLEANUP(string_free) char *a_directory = file_directory_of(a);
    CLEANUP(string_free) char *b_directory = file_directory_of(b);
    struct stat directory;
    return stat(a_directory, &directory) == 0 && names_file(b_directory, &directory);
}

/* A new file there could pass for one of the output's own. */
static struct error *check_outside_output(const struct options *options, const char *input)
{
    CLEANUP(string_free) char *output = bp_locate(input);
    const char *const paths[] = {options->output_path, options->case_path};
    for (size_t i = 0; output && i < COUNT_OF(paths); i++) {
        if (paths[i] && (bp_holds(output, paths[i]) || name_same_place(output, paths[i])))
            return error_new("%s would be part of the input %s, which is left untouched", paths[i],
                             output);
    }
    return NULL;
}

struct error *output_check(const struct options *options)
{
    VECTOR_FOR_EACH (input, options->operands) {
        const char *option = output_option_naming(options, *input);
        if (option) {
            return error_new("%s: %s names one of the inputs, which is left untouched",
                             strcmp(*input, "-") == 0 ? "standard input" : *input, option);
        }
        TRY(check_outside_output(options, *input));
    }

    const char *output = options->output_path;
    if (!output)
        return NULL;

    struct stat file;
    bool exists = stat(output, &file) == 0;
    if (options->case_path && (exists ? names_file(options->case_path, &file)
                                      : name_same_place(options->case_path, output)))
        return error_new("%s: -o and --db name the same file", output);

    /* In "triage -o javacore.*", the shell makes the first javacore the output. */
    if (exists && S_ISREG(file.st_mode) && input_may_be_evidence(output))
        return error_new("%s: -o names a file that may hold evidence, which is left untouched",
                         output);
    return NULL;
}

struct error *output_check_place(const char *path)
{
    if (!path)
        return NULL;
    if (file_is_directory(path))
        return error_new("cannot write %s: it is a directory", path);
    TRY(publish_check_link(path));
    CLEANUP(string_free) char *directory = file_directory_of(path);
    if (access(access(path, F_OK) == 0 ? path : directory, W_OK) != 0)
        return error_from_errno("cannot write %s", path);
    return NULL;
}
