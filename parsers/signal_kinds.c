#include "parsers/signal_kinds.h"

#include <signal.h>
#include <string.h>

bool signal_is_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
}

bool signal_is_fatal(int signal)
{
    return signal_is_fault(signal) || signal == SIGABRT || signal == SIGSYS || signal == SIGXCPU ||
           signal == SIGXFSZ;
}

const char *signal_name(struct arena *arena, int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? arena_format(arena, "SIG%s", name) : NULL;
}
