#include "base/utf8.h"

#include <pthread.h>

#include <string.h>

static size_t sequence_size(unsigned char lead)
{
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    if (lead < 0xe0)
        return 2;
    return lead < 0xf0 ? 3 : 4;
}

static int32_t decode(const unsigned char *bytes, size_t size)
{
    static const int32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};

    if (size == 1)
        return bytes[0];

    int32_t code = bytes[0] & (0x7f >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF8_INVALID;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < smallest[size] || code > 0x10ffff || is_surrogate)
        return UTF8_INVALID;
    return code;
}

int32_t utf8_take(struct slice *text)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t size = sequence_size(bytes[0]);
    int32_t code = size == 0 || size > text->size ? UTF8_INVALID : decode(bytes, size);
    *text = slice_from(*text, code == UTF8_INVALID ? 1 : size);
    return code;
}

/* Skips ASCII other than NUL, a word at a time: nearly all of a dump is that. */
static struct slice skip_plain_words(struct slice text)
{
    static const uint64_t low_bits = 0x0101010101010101;
    static const uint64_t high_bits = 0x8080808080808080;

    uint64_t word;
    while (text.size >= sizeof(word)) {
        memcpy(&word, text.data, sizeof(word));
        if ((word | (word - low_bits)) & high_bits)
            break;
        text.data += sizeof(word);
        text.size -= sizeof(word);
    }
    return text;
}

bool utf8_is_clean(struct slice text)
{
    text = skip_plain_words(text);
    while (text.size > 0) {
        if (utf8_take(&text) <= 0)
            return false;
    }
    return true;
}

struct slice utf8_first(struct slice text, size_t count)
{
    struct slice rest = text;
    for (; count > 0 && rest.size > 0; count--)
        utf8_take(&rest);
    return slice_first(text, text.size - rest.size);
}

void utf8_add(struct buffer *out, uint32_t character)
{
    static const uint32_t limits[] = {0x80, 0x800, 0x10000, 0x110000};
    static const uint32_t marks[] = {0, 0xc0, 0xe0, 0xf0};

    unsigned tail = 0;
    while (tail < UTF8_MAX_SIZE && character >= limits[tail])
        tail++;
    if (tail == UTF8_MAX_SIZE || character == 0 || (character >= 0xd800 && character < 0xe000)) {
        buffer_add(out, UTF8_REPLACEMENT);
        return;
    }
    buffer_add_char(out, (char)(marks[tail] | character >> 6 * tail));
    while (tail-- > 0)
        buffer_add_char(out, (char)(0x80 | (character >> 6 * tail & 0x3f)));
}

static locale_t locale;

static void make_locale(void)
{
    locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

locale_t utf8_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
    return locale;
}
