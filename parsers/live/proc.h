/* The files of /proc. A process can end at any moment, so a file that is gone is no error. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

/* Process-wide files are read through a thread too, since a main thread that has ended has none. */
struct task {
    pid_t process;
    pid_t thread;
};

struct proc_path {
    char text[sizeof("/proc/2147483647/task/2147483647/fd/2147483647")];
};

struct proc_path proc_path(struct task task, const char *name);

/* In the arena, and followed by a NUL. If it cannot be read, `data` is NULL and errno says why. */
struct slice proc_read_path(struct arena *arena, const char *path);
struct slice proc_read(struct arena *arena, struct task task, const char *name);

typedef VECTOR(pid_t) pid_list;

/* The entries of a directory that are numbers. False if it cannot be read. */
bool proc_list_numbers(struct arena *arena, const char *directory, pid_list *numbers);
pid_list proc_list_threads(struct arena *arena, pid_t process);

struct proc_stat {
    struct slice name;
    char state;
    pid_t parent;
    pid_t group;
    bool is_forked; /* and has not called exec() since */
    bool is_kernel_thread;
    double user_seconds;
    double system_seconds;
    int64_t start_ticks; /* since boot; with the pid, they tell a process from any other */
};

bool proc_read_stat(struct arena *arena, struct task task, struct proc_stat *stat);
bool proc_stat_has_ended(const struct proc_stat *stat);
double proc_stat_age(const struct proc_stat *stat);

/* What a sleeping thread shows without being stopped. Zeroed, the thread is running or hidden. */
struct proc_sleep {
    bool is_asleep;
    int64_t call_number; /* -1 if it sleeps in no call, as on a page fault */
    uint64_t arguments[6];
    uint64_t stack_pointer;
    uint64_t pc;
};

struct proc_sleep proc_read_sleep(struct arena *arena, struct task task);

struct proc_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    bool is_readable;
    bool is_writable;
    bool is_executable;
    bool is_shared;
    bool is_file;
    const char *name; /* a path, a name such as [heap], or empty */
};

typedef VECTOR(struct proc_mapping) proc_mappings;

/* By address. */
proc_mappings proc_read_mappings(struct arena *arena, struct task task);
