// Starts threads until their stacks no longer fit in its address space.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <thread>

static void serve()
{
    sleep(1000);
}

int main()
{
    // Small stacks make a small core.
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_setattr_default_np(&attributes);

    const rlimit limit = {16 << 20, 16 << 20};
    if (setrlimit(RLIMIT_AS, &limit) != 0)
        return 3;
    for (int i = 0; i < 100; i++)
        std::thread(serve).detach();
}
