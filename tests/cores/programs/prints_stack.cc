// Prints its own stack with backtrace_symbols_fd(): from the handler of a crash, or when healthy.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <execinfo.h>
#include <unistd.h>

namespace shop
{

void print_stack()
{
    void *frames[32];
    backtrace_symbols_fd(frames, backtrace(frames, 32), STDERR_FILENO);
}

void on_signal(int signal)
{
    std::fprintf(stderr, "Caught signal %d\n", signal);
    print_stack();
    _exit(1);
}

void settle(const char *scenario, volatile int *total)
{
    if (std::strcmp(scenario, "fault") == 0)
        *total = 1;
    else if (std::strcmp(scenario, "abort") == 0)
        std::abort();
    else
        print_stack();
}

} // namespace shop

int main(int argc, char **argv)
{
    static int *volatile nowhere;
    std::signal(SIGSEGV, shop::on_signal);
    std::signal(SIGABRT, shop::on_signal);
    shop::settle(argc > 1 ? argv[1] : "", nowhere);
}
