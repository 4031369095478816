// C++ processes that hang or crash.
#include <atomic>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "scenario.h"

namespace bank
{
struct Account {
    long balance = 0;
    std::mutex mutex;
};

struct Overdrawn : std::range_error {
    using std::range_error::range_error;
};

std::atomic<int> holders;

FRAME void transfer(Account *from, Account *to)
{
    std::lock_guard<std::mutex> first(from->mutex);
    for (holders++; holders < 2;)
        std::this_thread::yield();
    std::lock_guard<std::mutex> second(to->mutex);
    to->balance += from->balance;
}

FRAME void withdraw()
{
    throw Overdrawn("no funds");
}
} // namespace bank

static void deadlock()
{
    auto *a = new bank::Account;
    auto *b = new bank::Account;
    std::thread one(bank::transfer, a, b);
    std::thread other(bank::transfer, b, a);
    one.join();
    other.join();
}

static FRAME int rates(bool needs_fees);

static int once_both_have_begun(int (*other)(bool))
{
    for (bank::holders++; bank::holders < 2;)
        std::this_thread::yield();
    return other(false);
}

static FRAME int fees(bool needs_rates)
{
    static int value = needs_rates ? once_both_have_begun(rates) : 0;
    return value;
}

static FRAME int rates(bool needs_fees)
{
    static int value = needs_fees ? once_both_have_begun(fees) : 0;
    return value;
}

static void static_cycle()
{
    std::thread one(fees, true);
    std::thread other(rates, true);
    one.join();
    other.join();
}

static FRAME void abort_in_catch()
{
    try {
        bank::withdraw();
    } catch (const std::exception &) {
        abort();
    }
}

static FRAME void terminate_in_catch()
{
    try {
        bank::withdraw();
    } catch (const std::exception &) {
        std::terminate();
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): that is the scenario.
static FRAME void promise_not_to_throw() noexcept
{
    bank::withdraw();
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        {"deadlock", deadlock},
        {"static-cycle", static_cycle},
        {"uncaught", bank::withdraw},
        {"abort-in-catch", abort_in_catch},
        {"terminate-in-catch", terminate_in_catch},
        {"noexcept", promise_not_to_throw},
        {},
    };
    return run_scenario(scenarios, argc, argv);
}
