#include "cli/run/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum {
    STREAM_COUNT = 2,
    BLOCK_SIZE = 64 * 1024,
    TERMINAL_POLL_MS = 100,
    MAX_BACKLOG = 1 << 20, /* the most that a pipe can hold */
};

struct relay_notes {
    atomic_llong last_output; /* in milliseconds */
    atomic_bool is_writing;
    atomic_int write_error;
};

struct channel {
    int source; /* -1 once it has ended */
    int target;
    bool is_terminal;
    struct termios modes; /* of the command's terminal, as last seen */
};

static void note_output(struct relay_notes *notes)
{
    notes->last_output = (long long)(clock_seconds() * 1000);
}

static bool have_same_modes(const struct termios *a, const struct termios *b)
{
    return a->c_iflag == b->c_iflag && a->c_oflag == b->c_oflag && a->c_lflag == b->c_lflag &&
           memcmp(a->c_cc, b->c_cc, sizeof(a->c_cc)) == 0;
}

/* Programs like less set modes through their output, and mean them for the keyboard too. */
static void match_terminals(struct channel *channel)
{
    struct winsize size;
    struct termios wanted, real;
    if (!channel->is_terminal || tcgetattr(channel->source, &wanted) != 0 ||
        tcgetattr(channel->target, &real) != 0)
        return;
    if (ioctl(channel->target, TIOCGWINSZ, &size) == 0)
        ioctl(channel->source, TIOCSWINSZ, &size);
    if (have_same_modes(&wanted, &channel->modes))
        return;
    channel->modes = wanted;
    wanted.c_oflag |= real.c_oflag & OPOST;
    tcsetattr(channel->target, TCSADRAIN, &wanted);
}

static bool open_terminal(struct channel *channel, int *stream)
{
    struct termios modes;
    if (tcgetattr(channel->target, &modes) != 0)
        return false;
    channel->source = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (channel->source >= 0 && grantpt(channel->source) == 0 && unlockpt(channel->source) == 0)
        *stream = open(ptsname(channel->source), O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (*stream < 0) {
        descriptor_close(&channel->source);
        return false;
    }

    /* The real terminal will turn line feeds into new lines, and once is enough. */
    modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(*stream, TCSANOW, &modes);
    channel->is_terminal = true;
    channel->modes = modes;
    match_terminals(channel);
    return true;
}

static bool open_channel(struct channel *channel, int *stream)
{
    if (!open_terminal(channel, stream)) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            return false;
        channel->source = ends[0];
        *stream = ends[1];
    }
    return fcntl(channel->source, F_SETFL, O_NONBLOCK) == 0;
}

static bool write_patiently(int target, struct slice bytes)
{
    while (bytes.size > 0) {
        ssize_t size = write(target, bytes.data, bytes.size);
        if (size < 0 && errno == EAGAIN)
            poll(&(struct pollfd){target, POLLOUT}, 1, -1);
        else if (size < 0 && errno != EINTR)
            return false;
        else if (size > 0)
            bytes = slice_from(bytes, (size_t)size);
    }
    return true;
}

/* Returns how much there was. If the reader has gone, so do we, and the command finds that out. */
static size_t pass_on(struct channel *channel, struct relay_notes *notes)
{
    match_terminals(channel);
    char block[BLOCK_SIZE];
    ssize_t size = channel->source < 0 ? 0 : read(channel->source, block, sizeof(block));
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;

    bool is_open = size > 0;
    if (is_open) {
        notes->is_writing = true;
        is_open = write_patiently(channel->target, (struct slice){block, (size_t)size});
        if (!is_open && errno != EPIPE)
            notes->write_error = errno;
        note_output(notes);
        notes->is_writing = false;
    }
    if (!is_open)
        descriptor_close(&channel->source);
    return is_open ? (size_t)size : 0;
}

static void pass_on_backlog(struct channel *channel, struct relay_notes *notes)
{
    for (size_t total = 0, size = 1; size > 0 && total <= MAX_BACKLOG; total += size)
        size = pass_on(channel, notes);
}

/* The end of the control socket asks for the backlog, and closing ours says that it is through. */
static _Noreturn void run_relay(struct channel *channels, int control, struct relay_notes *notes)
{
    close(STDIN_FILENO);
    int patience = channels[0].is_terminal || channels[1].is_terminal ? TERMINAL_POLL_MS : -1;
    while (channels[0].source >= 0 || channels[1].source >= 0) {
        struct pollfd events[] = {
            {channels[0].source, POLLIN}, {channels[1].source, POLLIN}, {control, POLLIN}};
        poll(events, COUNT_OF(events), patience);
        for (size_t i = 0; i < STREAM_COUNT; i++) {
            if (events[STREAM_COUNT].revents)
                pass_on_backlog(&channels[i], notes);
            else
                pass_on(&channels[i], notes);
        }
        if (events[STREAM_COUNT].revents)
            descriptor_close(&control);
    }
    _exit(0);
}

/* Streams that lead to one place share a channel, which keeps their lines in order. */
static bool open_channels(struct relay *relay, struct channel *channels)
{
    struct stat output, errors;
    bool has_output = fstat(STDOUT_FILENO, &output) == 0;
    bool has_errors = fstat(STDERR_FILENO, &errors) == 0;
    if (has_output && !open_channel(&channels[0], &relay->streams[0]))
        return false;
    if (has_output && has_errors && file_is_same(&output, &errors)) {
        relay->streams[1] = fcntl(relay->streams[0], F_DUPFD_CLOEXEC, 0);
        return relay->streams[1] >= 0;
    }
    return !has_errors || open_channel(&channels[1], &relay->streams[1]);
}

struct error *relay_start(struct relay *relay)
{
    *relay = (struct relay){.streams = {-1, -1}, .control = -1};
    struct channel channels[] = {{-1, STDOUT_FILENO}, {-1, STDERR_FILENO}};
    int control[2];
    struct relay_notes *notes =
        mmap(NULL, sizeof(*notes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (notes == MAP_FAILED || !open_channels(relay, channels) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) != 0 ||
        (relay->process = fork()) < 0)
        return error_from_errno("cannot watch the output");

    if (relay->process == 0) {
        close(control[0]);
        relay_close_streams(relay);
        run_relay(channels, control[1], notes);
    }
    close(control[1]);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        descriptor_close(&channels[i].source);
    relay->control = control[0];
    relay->notes = notes;
    note_output(notes);
    return NULL;
}

void relay_redirect(const struct relay *relay)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (relay->streams[i] >= 0)
            dup2(relay->streams[i], STDOUT_FILENO + i);
    }
}

void relay_close_streams(struct relay *relay)
{
    for (size_t i = 0; i < STREAM_COUNT; i++)
        descriptor_close(&relay->streams[i]);
}

double relay_last_output(const struct relay *relay)
{
    return relay->notes->is_writing ? clock_seconds() : (double)relay->notes->last_output / 1000;
}

struct error *relay_finish(struct relay *relay, int patience)
{
    shutdown(relay->control, SHUT_WR);
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){relay->control, POLLIN}, 1, patience));
    descriptor_close(&relay->control);
    int cause = relay->notes->write_error;
    munmap(relay->notes, sizeof(*relay->notes));
    relay->notes = NULL;
    return cause ? error_new("cannot pass on the command's output: %s", strerror(cause)) : NULL;
}
