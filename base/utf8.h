/* Reading UTF-8 that may be invalid. */
#pragma once

#include <locale.h>

#include "base/buffer.h"

#define UTF8_REPLACEMENT "\xef\xbf\xbd"
#define UTF8_NO_BREAK_SPACE "\xc2\xa0"
#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    UTF8_INVALID = -1,
    UTF8_MAX_SIZE = 4, /* of one character */
};

/* Consumes one character of a text that is not empty, or one byte if it gives UTF8_INVALID. */
int32_t utf8_take(struct slice *text);

/* Whether the text is valid and free of NUL. */
bool utf8_is_clean(struct slice text);

/* The first `count` characters. */
struct slice utf8_first(struct slice text, size_t count);

/* NUL, and a number that is no character, give U+FFFD. */
void utf8_add(struct buffer *out, uint32_t character);

/* For uselocale(), around a call that must take text for UTF-8. Zero if the system has none. */
locale_t utf8_locale(void);
