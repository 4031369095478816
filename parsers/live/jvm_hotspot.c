/* A HotSpot thread dump, through jcmd. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/utf8.h"
#include "parsers/live/jvm.h"

/* A JVM that was killed leaves its socket, and another may have its pid by now. */
bool hotspot_is_listening(struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    const char *name =
        arena_format(arena, "/tmp/.java_pid%" PRId64, snapshot->status.inner_process_id.value);
    const char *path = arena_format(arena, "%s%s", proc_path(snapshot->task, "root").text, name);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;

    /* The kernel lists a live socket by the name that it had before the JVM renamed it. */
    return slice_contains(proc_read(arena, snapshot->task, "net/unix"),
                          arena_format(arena, "%s.tmp\n", name));
}

/* The JVM's own is sure to fit it. But another user must not choose a program for us to run. */
static const char *find_jcmd(struct snapshot *snapshot)
{
    char program[PATH_MAX];
    ssize_t size = readlink(proc_path(snapshot->task, "exe").text, program, sizeof(program));
    struct slice directory;
    if (size <= 0 || snapshot->status.user_id.value != geteuid() || snapshot->has_own_root ||
        !slice_split_last((struct slice){program, (size_t)size}, "/", &directory, NULL))
        return "jcmd";

    /* JDK 8 has its java in jre/bin. */
    static const char *const places[] = {"jcmd", "../../bin/jcmd"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path =
            arena_format(&snapshot->arena, "%.*s/%s", SLICE_ARGS(directory), places[i]);
        if (access(path, X_OK) == 0)
            return path;
    }
    return "jcmd";
}

/* jcmd is a JVM too, and the job's agents and heap sizes are not meant for it. */
static char **environment_for_jcmd(struct arena *arena)
{
    VECTOR(char *) kept = {0};
    for (char **entry = environ; *entry; entry++) {
        struct slice text = slice_of(*entry);
        if (!slice_starts_with(text, "JAVA_TOOL_OPTIONS=") &&
            !slice_starts_with(text, "_JAVA_OPTIONS=") && !slice_starts_with(text, "LD_PRELOAD="))
            VECTOR_ADD(arena, kept, *entry);
    }
    VECTOR_ADD(arena, kept, NULL);
    return kept.items;
}

static struct error *start_jcmd(struct snapshot *snapshot, int output, pid_t *child)
{
    struct arena *arena = &snapshot->arena;
    const char *program = find_jcmd(snapshot);
    const char *arguments[] = {
        program,
        "-J-XX:TieredStopAtLevel=1",
        "-J-Xmx64m",
        "-J-Dfile.encoding=UTF-8",
        arena_format(arena, "%d", snapshot->name.id),
        "Thread.print",
        "-l",
        NULL,
    };

    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    int failure = posix_spawnp(child, program, &streams, &attributes, (char **)arguments,
                               environment_for_jcmd(arena));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    if (failure == ENOENT)
        return error_new("jcmd is neither beside its java nor in PATH; install a JDK");
    return failure ? error_new("cannot run %s: %s", program, strerror(failure)) : NULL;
}

/* False if the end does not come in time. */
static bool read_to_end(int input, struct waiter waiter, struct buffer *text)
{
    double deadline = clock_seconds() + JVM_PATIENCE_SECONDS;
    while (clock_seconds() < deadline && text->size < JVM_MAX_DUMP_SIZE) {
        char block[PIPE_BUF];
        ssize_t size = read(input, block, sizeof(block));
        if (size == 0)
            return true;
        if (size > 0)
            buffer_add_slice(text, (struct slice){block, (size_t)size});
        else if (!waiter.wait(waiter.context, text->size > PIPE_BUF ? 0.001 : JVM_POLL_SECONDS))
            break;
    }
    return false;
}

/* Its first line is the pid, and the rest of a Java exception is of no use. */
static struct error *quote_complaint(struct slice text)
{
    static const size_t max_size = 200;

    struct slice line = slice_take_until(&text, "\n");
    if (line.size > 0 && is_digit(line.data[0]))
        line = slice_take_until(&text, "\n");
    line = utf8_first(line, max_size);
    return error_new("jcmd failed: %.*s", SLICE_ARGS(line));
}

struct error *hotspot_request_dump(struct snapshot *snapshot, struct waiter waiter,
                                   struct jvm_dump *dump)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno("cannot run jcmd");
    CLEANUP(descriptor_close) int input = ends[0];
    fcntl(input, F_SETFL, O_NONBLOCK);
    pid_t child;
    struct error *error = start_jcmd(snapshot, ends[1], &child);
    close(ends[1]);
    TRY(error);

    /* The waiter may reap it, and its pid is then free for another. */
    struct process_name jcmd = {0};
    bool is_named = process_name_find(child, &jcmd);
    bool has_ended = read_to_end(input, waiter, &dump->text);
    if (!has_ended && is_named)
        process_name_signal(jcmd, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));

    dump->path =
        arena_format(&snapshot->arena, "%s.threads", snapshot_label(snapshot, &snapshot->arena));
    if (slice_contains(buffer_slice(&dump->text), "Full thread dump"))
        return NULL;
    if (!waiter.wait(waiter.context, 0))
        return error_new("the sampling was interrupted");
    if (!has_ended) {
        return error_new("it did not answer jcmd within %d s, as when a thread does not reach a "
                         "safepoint",
                         JVM_PATIENCE_SECONDS);
    }
    return quote_complaint(buffer_slice(&dump->text));
}
