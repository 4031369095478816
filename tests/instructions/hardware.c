#include "tests/instructions/hardware.h"

#include <errno.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool hardware_open(struct hardware *hardware, char *const *command)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawnp(&hardware->process, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        errno = error;
        return false;
    }
    hardware->socket = ends[0];
    return true;
}

void hardware_close(struct hardware *hardware)
{
    close(hardware->socket);
    waitpid(hardware->process, NULL, 0);
}

bool hardware_run(struct hardware *hardware, const struct snapshot *start, struct snapshot *end)
{
    *end = *start;
    snapshot_reorder(end);
    if (send(hardware->socket, end, sizeof(*end), MSG_NOSIGNAL) != sizeof(*end) ||
        recv(hardware->socket, end, sizeof(*end), MSG_WAITALL) != sizeof(*end))
        return false;
    snapshot_reorder(end);
    return true;
}
