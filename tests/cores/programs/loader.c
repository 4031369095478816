/* Hangs on the dynamic loader's lock, and healthy uses of it. plugin.so lies beside the program. */
#include <dlfcn.h>
#include <link.h>
#include <semaphore.h>
#include <unistd.h>

#include "scenario.h"

void (*on_load)(void);
void (*on_unload)(void);

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_loading, is_ready, is_done;
static void *volatile found;

static void *load_plugin(void (*constructor)(void))
{
    on_load = constructor;
    void *plugin = dlopen("$ORIGIN/plugin.so", RTLD_NOW);
    if (!plugin)
        exit(3);
    return plugin;
}

static FRAME void *look_up(void *unused)
{
    found = dlsym(RTLD_DEFAULT, "puts");
    sem_post(&is_done);
    return unused;
}

static FRAME void *look_up_with_registry(void *unused)
{
    pthread_mutex_lock(&registry_lock);
    sem_post(&is_ready);
    sem_wait(&is_loading);
    look_up(NULL);
    return unused;
}

static FRAME void register_plugin(void)
{
    sem_post(&is_loading);
    pthread_mutex_lock(&registry_lock);
    pthread_mutex_unlock(&registry_lock);
}

static void constructor_locks(void)
{
    start(look_up_with_registry, NULL);
    sem_wait(&is_ready);
    load_plugin(register_plugin);
}

static FRAME void join_worker(void)
{
    pthread_join(start(look_up, NULL), NULL);
}

static void constructor_joins(void)
{
    load_plugin(join_worker);
}

static void destructor_joins(void)
{
    on_unload = join_worker;
    dlclose(load_plugin(NULL));
}

static FRAME void await_worker(void)
{
    start(look_up, NULL);
    sem_wait(&is_done);
}

static void constructor_waits(void)
{
    load_plugin(await_worker);
}

static FRAME void *doze(void *unused)
{
    sleep(1000);
    return unused;
}

static void waits_beside_sleeper(void)
{
    start(doze, NULL);
    load_plugin(await_worker);
}

static FRAME void *load_with_registry(void *unused)
{
    pthread_mutex_lock(&registry_lock);
    sem_post(&is_ready);
    sem_wait(&is_loading);
    load_plugin(NULL);
    return unused;
}

static FRAME int register_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    register_plugin();
    return module && size && unused;
}

static void callback_locks(void)
{
    start(load_with_registry, NULL);
    sem_wait(&is_ready);
    dl_iterate_phdr(register_module, NULL);
}

static FRAME void take_long(void)
{
    start(look_up, NULL);
    doze(NULL);
}

static void slow_constructor(void)
{
    load_plugin(take_long);
}

static FRAME void join_sleeper(void)
{
    start(look_up, NULL);
    pthread_join(start(doze, NULL), NULL);
}

static void constructor_joins_sleeper(void)
{
    load_plugin(join_sleeper);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"constructor-locks", constructor_locks},
        {"constructor-joins", constructor_joins},
        {"destructor-joins", destructor_joins},
        {"constructor-waits", constructor_waits},
        {"waits-beside-sleeper", waits_beside_sleeper},
        {"callback-locks", callback_locks},
        {"slow-constructor", slow_constructor},
        {"constructor-joins-sleeper", constructor_joins_sleeper},
        {NULL, NULL},
    };
    sem_init(&is_loading, 0, 0);
    sem_init(&is_ready, 0, 0);
    sem_init(&is_done, 0, 0);
    return run_scenario(scenarios, argc, argv);
}
