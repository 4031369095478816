#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

struct error *library_load(const char *name, const struct library_function *functions, size_t count)
{
    void *library = dlopen(name, RTLD_LAZY);
    for (size_t i = 0; library && i < count; i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return error_new("%s has no function %s", name, functions[i].name);
        memcpy(functions[i].pointer, &address, sizeof(address));
    }
    return library ? NULL : error_new("%s", dlerror());
}
