#include "parsers/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

/* Back-references let a short symbol expand without bound. */
enum {
    MAX_SYMBOL_SIZE = 1024, /* libiberty refuses longer ones too */
    MAX_NAME_SIZE = 8192,
    MAX_REFERENCES_WITH_PACK = 24,
};

struct name {
    char text[MAX_NAME_SIZE];
    size_t size;
    jmp_buf too_long;
};

static void add_piece(const char *piece, size_t size, void *context)
{
    struct name *name = context;
    /* The callback form of the demangler allocates nothing, so it can be left midway. */
    if (size > sizeof(name->text) - name->size)
        longjmp(name->too_long, 1);
    memcpy(name->text + name->size, piece, size);
    name->size += size;
}

static bool try_demangle(const char *symbol, struct name *name)
{
    name->size = 0;
    if (setjmp(name->too_long))
        return false;
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS, add_piece, name) != 0;
}

/* Such as "S_" and "S1A_". Names can look alike, which only errs on the safe side. */
static size_t count_back_references(const char *symbol)
{
    size_t count = 0;
    for (const char *at = symbol; (at = strchr(at, 'S')); at++)
        count += at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
    return count;
}

/* libiberty searches the whole expansion for a parameter pack, before it prints anything. */
static bool is_too_costly(const char *symbol)
{
    bool has_pack = strstr(symbol, "Dp") || strstr(symbol, "sp") || strstr(symbol, "sZ") ||
                    strstr(symbol, "sP");
    return strlen(symbol) > MAX_SYMBOL_SIZE ||
           (has_pack && count_back_references(symbol) > MAX_REFERENCES_WITH_PACK);
}

const char *demangle(struct arena *arena, struct slice symbol)
{
    const char *copy = arena_copy(arena, symbol);
    struct name name;
    if (!slice_starts_with(symbol, "_Z") || is_too_costly(copy) || !try_demangle(copy, &name))
        return copy;
    return arena_copy(arena, (struct slice){name.text, name.size});
}

const char *demangle_type(struct arena *arena, struct slice type)
{
    struct slice name =
        slice_of(demangle(arena, slice_of(arena_format(arena, "_ZTS%.*s", SLICE_ARGS(type)))));
    return slice_take_prefix(&name, "typeinfo name for ") ? name.data : arena_copy(arena, type);
}
