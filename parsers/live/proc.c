#include "parsers/live/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_GROUP = 5,
    STAT_FLAGS = 9,
    STAT_USER_TIME = 14,
    STAT_SYSTEM_TIME = 15,
    STAT_START_TIME = 22,
};

enum {
    FLAG_FORKED_WITHOUT_EXEC = 0x40,
    FLAG_KERNEL_THREAD = 0x200000,
    READ_SIZE = 64 * 1024,
};

struct proc_path proc_path(struct task task, const char *name)
{
    struct proc_path path;
    snprintf(path.text, sizeof(path.text), "/proc/%d/task/%d/%s", task.process, task.thread, name);
    return path;
}

struct slice proc_read_path(struct arena *arena, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (struct slice){0};

    CLEANUP(buffer_release) struct buffer text = {0};
    char block[READ_SIZE];
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof(block)))) > 0)
        buffer_add_slice(&text, (struct slice){block, (size_t)size});
    int cause = errno;
    close(descriptor);
    errno = cause;
    return size < 0 ? (struct slice){0}
                    : (struct slice){arena_copy(arena, buffer_slice(&text)), text.size};
}

struct slice proc_read(struct arena *arena, struct task task, const char *name)
{
    return proc_read_path(arena, proc_path(task, name).text);
}

bool proc_list_numbers(struct arena *arena, const char *directory, pid_list *numbers)
{
    DIR *entries = opendir(directory);
    if (!entries)
        return false;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct slice name = slice_of(entry->d_name);
        int64_t number;
        if (slice_take_decimal(&name, &number) && name.size == 0)
            VECTOR_ADD(arena, *numbers, (pid_t)number);
    }
    closedir(entries);
    return true;
}

pid_list proc_list_threads(struct arena *arena, pid_t process)
{
    pid_list threads = {0};
    proc_list_numbers(arena, arena_format(arena, "/proc/%d/task", process), &threads);
    return threads;
}

static double ticks_in_seconds(int64_t ticks)
{
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

bool proc_read_stat(struct arena *arena, struct task task, struct proc_stat *stat)
{
    /* The name may hold anything, brackets and line feeds too. */
    struct slice text = proc_read(arena, task, "stat");
    struct slice name, fields;
    if (!text.data || !slice_split_last(text, ") ", &name, &fields) ||
        !slice_split(name, "(", NULL, &name) || fields.size == 0)
        return false;

    *stat = (struct proc_stat){name, fields.data[0]};
    int64_t numbers[STAT_START_TIME + 1] = {0};
    for (size_t i = STAT_STATE; i < COUNT_OF(numbers); i++) {
        struct slice field = slice_take_word(&fields);
        slice_take_decimal(&field, &numbers[i]);
    }
    stat->parent = (pid_t)numbers[STAT_PARENT];
    stat->group = (pid_t)numbers[STAT_GROUP];
    stat->is_forked = numbers[STAT_FLAGS] & FLAG_FORKED_WITHOUT_EXEC;
    stat->is_kernel_thread = numbers[STAT_FLAGS] & FLAG_KERNEL_THREAD;
    stat->user_seconds = ticks_in_seconds(numbers[STAT_USER_TIME]);
    stat->system_seconds = ticks_in_seconds(numbers[STAT_SYSTEM_TIME]);
    stat->start_ticks = numbers[STAT_START_TIME];
    return true;
}

bool proc_stat_has_ended(const struct proc_stat *stat)
{
    return stat->state == 'Z' || stat->state == 'X';
}

double proc_stat_age(const struct proc_stat *stat)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - ticks_in_seconds(stat->start_ticks);
}

static uint64_t take_hex_word(struct slice *text)
{
    struct slice word = slice_take_word(text);
    uint64_t number = 0;
    slice_take_hex(&word, &number);
    return number;
}

/* The file has "running", or "-1 SP PC", or the call's number and arguments before those two. */
struct proc_sleep proc_read_sleep(struct arena *arena, struct task task)
{
    struct slice text = proc_read(arena, task, "syscall");
    struct proc_sleep sleep = {true, -1};
    if (slice_take_decimal(&text, &sleep.call_number)) {
        for (size_t i = 0; i < COUNT_OF(sleep.arguments); i++)
            sleep.arguments[i] = take_hex_word(&text);
    } else if (!slice_take_prefix(&text, "-1")) {
        return (struct proc_sleep){0};
    }
    sleep.stack_pointer = take_hex_word(&text);
    sleep.pc = take_hex_word(&text);
    return sleep.pc ? sleep : (struct proc_sleep){0};
}

/* "START-END rwxp OFFSET DEVICE INODE NAME" */
static bool parse_mapping(struct arena *arena, struct slice line, struct proc_mapping *mapping)
{
    if (!slice_take_hex(&line, &mapping->start) || !slice_take_prefix(&line, "-"))
        return false;
    mapping->end = take_hex_word(&line);
    struct slice permissions = slice_take_word(&line);
    mapping->is_readable = slice_contains(permissions, "r");
    mapping->is_writable = slice_contains(permissions, "w");
    mapping->is_executable = slice_contains(permissions, "x");
    mapping->is_shared = slice_contains(permissions, "s");
    mapping->file_offset = take_hex_word(&line);
    slice_take_word(&line);
    mapping->is_file = !slice_equals(slice_take_word(&line), "0") || slice_starts_with(line, "/");
    mapping->name = line.size ? arena_copy(arena, line) : "";
    return mapping->end > mapping->start;
}

proc_mappings proc_read_mappings(struct arena *arena, struct task task)
{
    proc_mappings mappings = {0};
    for (struct slice text = proc_read(arena, task, "maps"); text.size > 0;) {
        /* The file is read in pieces, which can overlap if the process was not stopped. */
        struct proc_mapping mapping;
        if (parse_mapping(arena, slice_take_until(&text, "\n"), &mapping) &&
            (mappings.count == 0 || VECTOR_LAST(mappings)->end <= mapping.start))
            VECTOR_ADD(arena, mappings, mapping);
    }
    return mappings;
}
