/* A library whose constructor and destructor run what the program that loads it has chosen. */
extern void (*on_load)(void);
extern void (*on_unload)(void);

static volatile int calls;

__attribute__((constructor)) static void start_plugin(void)
{
    if (on_load)
        on_load();
    calls++;
}

__attribute__((destructor)) static void stop_plugin(void)
{
    if (on_unload)
        on_unload();
    calls++;
}
