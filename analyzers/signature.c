#include "analyzers/signature.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/hash.h"

#define DIGITS "0123456789"

static size_t address_size(const char *text)
{
    return text[0] == '0' && text[1] == 'x' ? 2 + strspn(text + 2, DIGITS "abcdefABCDEF") : 0;
}

uint64_t hash_without_numbers(const char *message)
{
    CLEANUP(buffer_release) struct buffer rest = {0};
    while (*message) {
        if (address_size(message) > 0)
            message += address_size(message);
        else if (is_digit(*message))
            message += strspn(message, DIGITS ".");
        else
            buffer_add_char(&rest, *message++);
    }
    return hash_slice(0, buffer_slice(&rest));
}

/* How much at the start of the text can differ between two builds or runs of the same source. */
static size_t accident_size(const char *text)
{
    /* Compilers' copies of a function, versions of a library, and classes that a JVM makes up. */
    static const char *const numbered[] = {
        ".isra.", ".constprop.", ".part.",    ".lto_priv.", ".llvm.",         ".cold.",
        ".so.",   "$$Lambda$",   "$$Lambda.", "$Proxy",     "MethodAccessor", "ConstructorAccessor",
    };

    if (*text == '+' || *text == '/' || *text == '@' || *text == '.') {
        if (address_size(text + 1) > 0)
            return 1 + address_size(text + 1);
    }
    for (size_t i = 0; i < COUNT_OF(numbered); i++) {
        size_t size = strlen(numbered[i]);
        if (strncmp(text, numbered[i], size) != 0 || !is_digit(text[size]))
            continue;
        while (is_digit(text[size]) || (text[size] == '.' && is_digit(text[size + 1])))
            size++;
        return size;
    }
    if (strncmp(text, " [clone ", strlen(" [clone ")) == 0)
        return strcspn(text, "]") + (strchr(text, ']') != NULL);
    if (strncmp(text, ".cold", strlen(".cold")) == 0 && strchr(" ,", text[strlen(".cold")]))
        return strlen(".cold");
    return address_size(text);
}

const char *signature_make(struct arena *arena, const char *rule, const char *text,
                           const char *message)
{
    static const int unused_bits = 16;

    CLEANUP(buffer_release) struct buffer essence = {0};
    for (const char *rest = text; rest && *rest;) {
        size_t skipped = accident_size(rest);
        if (skipped == 0)
            buffer_add_char(&essence, *rest++);
        rest += skipped;
    }
    uint64_t hash = text ? hash_slice(0, buffer_slice(&essence)) : hash_without_numbers(message);
    return arena_format(arena, "%s:%012" PRIx64, rule, hash >> unused_bits);
}
