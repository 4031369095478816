/*
 * Runs numbered tasks on several threads, with the outcome of running them in order. A task works
 * by itself for as long as it can. Before it touches anything that is shared it takes its turn,
 * which comes when all earlier tasks have ended, and lasts until it ends too.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef void parallel_task(void *context, size_t index);

/* As many as there are processors that we may use, unless memory is likely to be short. */
size_t parallel_default_jobs(void);

/* With `jobs` below 2 it is a plain loop. A task may run tasks, and then takes its turn first. */
void parallel_run(size_t jobs, size_t count, parallel_task *task, void *context);

/* Outside a task, it is always the caller's turn. */
void parallel_take_turn(void);
bool parallel_has_turn(void);

/* A fork() that waits until no other task is at work, so that the child inherits no held lock. */
pid_t parallel_fork(void);
/* A waitpid() that lets other tasks fork in the meantime. Returns the child's status. */
int parallel_wait(pid_t child);
