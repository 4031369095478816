/* Processes and their descendants. */
#pragma once

#include "parsers/live/proc.h"

/* A pid is used again once its process has ended; with the time of its start, it is unique. */
struct process_name {
    pid_t id;
    int64_t start_ticks;
};

typedef VECTOR(struct process_name) process_names;

/* False if there is no such process. The id of a thread gives its process. */
bool process_name_find(pid_t id, struct process_name *name);
bool process_name_is_in_use(struct process_name name);
bool process_names_have(process_names names, struct process_name name);

/* Sends nothing if the pid has passed to another process. */
bool process_name_signal(struct process_name name, int signal);

/* At most `count` of them, in their order. Of many alike in name and state, only a few are kept. */
process_names process_names_thin_out(struct arena *arena, process_names names, size_t count);

/* Parents before children, less `left_out` with all below it, and less zombies. */
process_names tree_descendants(struct arena *arena, pid_t root, struct process_name left_out);
