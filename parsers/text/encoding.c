#include "parsers/text/encoding.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

#define EBCDIC "IBM1047"

enum {
    MAX_CHARSET_SIZE = 40,
};

static bool try_charset(struct converter *converter, const char *prefix, struct slice charset)
{
    char name[MAX_CHARSET_SIZE];
    snprintf(name, sizeof(name), "%s%.*s", prefix, SLICE_ARGS(charset));
    converter->handle = iconv_open("UTF-8", name);
    converter->is_open = (intptr_t)converter->handle != -1;
    return converter->is_open;
}

void converter_open(struct converter *converter, struct slice charset)
{
    converter_close(converter);
    /* To iconv, an empty name means the locale's charset, and a slash brings options. */
    if (charset.size == 0 || slice_contains(charset, "/"))
        return;
    if (!try_charset(converter, "", charset))
        try_charset(converter, "CP", charset);
}

void converter_close(struct converter *converter)
{
    if (converter->is_open)
        iconv_close(converter->handle);
    converter->is_open = false;
}

/* Converts what fits and is valid, and moves `input` past it. Returns the size of the output. */
static size_t convert(struct converter *converter, struct slice *input, char *into, size_t room)
{
    /* iconv() does not write to its input, whatever its prototype says. */
    union {
        const char *constant;
        char *declared;
    } next = {input->data};
    char *end = into;
    errno = 0;
    iconv(converter->handle, &next.declared, &input->size, &end, &room);
    input->data = next.constant;
    return (size_t)(end - into);
}

static void add_converted(struct converter *converter, struct slice line, struct buffer *out)
{
    while (line.size > 0) {
        char block[BUFSIZ];
        size_t size = convert(converter, &line, block, sizeof(block));
        bool is_stuck = line.size > 0 && errno != E2BIG;
        buffer_add_slice(out, (struct slice){block, size});
        if (is_stuck) {
            buffer_add(out, UTF8_REPLACEMENT);
            line = slice_from(line, 1);
        }
    }
}

static bool is_utf8(struct slice text)
{
    while (text.size > 0) {
        if (utf8_take(&text) == UTF8_INVALID)
            return false;
    }
    return true;
}

/* What no converter was named for is most often this. */
static void add_latin1(struct slice line, struct buffer *out)
{
    for (size_t i = 0; i < line.size; i++)
        utf8_add(out, (uint8_t)line.data[i]);
}

struct slice encoding_clean_line(struct converter *converter, struct slice line, struct buffer *out)
{
    if (utf8_is_clean(line))
        return line;

    CLEANUP(buffer_release) struct buffer converted = {0};
    if (!is_utf8(line)) {
        if (converter && converter->is_open)
            add_converted(converter, line, &converted);
        else
            add_latin1(line, &converted);
        line = buffer_slice(&converted);
    }

    buffer_truncate(out, 0);
    while (line.size > 0) {
        struct slice before = line;
        if (utf8_take(&line) > 0)
            buffer_add_slice(out, slice_first(before, before.size - line.size));
        else
            buffer_add(out, UTF8_REPLACEMENT);
    }
    return buffer_slice(out);
}

static bool is_ebcdic_text(uint8_t byte)
{
    /* Blanks, line ends, ESC, and the punctuation that lies outside the two blocks below. */
    static const char others[] = "\x40\x41\x05\x0d\x15\x25\x27\x50\x60\x61\x79\xad\xbd\xba\xbb";

    bool is_letter_or_digit = byte >= 0x81 && (byte & 0xf) <= 9;
    bool is_punctuation = byte >= 0x40 && byte <= 0x7f && (byte & 0xf) >= 0xa;
    return is_letter_or_digit || is_punctuation || memchr(others, byte, sizeof(others) - 1);
}

/* For text that ASCII tools cannot read. */
static const char *charset_of(struct slice head)
{
    if (slice_starts_with(head, "\xff\xfe") || slice_starts_with(head, "\xfe\xff"))
        return "UTF-16";

    size_t zeros[2] = {0};
    size_t ebcdic = 0;
    size_t high = 0;
    for (size_t i = 0; i < head.size; i++) {
        uint8_t byte = (uint8_t)head.data[i];
        zeros[i % 2] += byte == 0;
        ebcdic += is_ebcdic_text(byte);
        high += byte >= 0x80;
    }
    for (size_t side = 0; side < 2; side++) {
        if (zeros[side] > head.size * 2 / 5 && zeros[!side] <= head.size / 100)
            return side == 0 ? "UTF-16BE" : "UTF-16LE";
    }
    bool is_ebcdic = ebcdic >= head.size - head.size / 20 && high > head.size / 20 &&
                     !memchr(head.data, ' ', head.size);
    return is_ebcdic ? EBCDIC : NULL;
}

void decoder_init(struct decoder *decoder, struct source *source)
{
    const char *charset = charset_of(source_head(source));
    *decoder =
        (struct decoder){source, charset, .is_ebcdic = charset && strcmp(charset, EBCDIC) == 0};
    if (charset)
        converter_open(&decoder->converter, slice_of(charset));
}

void decoder_release(struct decoder *decoder)
{
    converter_close(&decoder->converter);
}

/* z/OS ends lines with NL, which iconv makes U+0085, and code page 37 has its own brackets. */
static uint8_t in_common_ebcdic(uint8_t byte)
{
    static const uint8_t changes[UINT8_MAX + 1] = {[0x15] = 0x25, [0xba] = 0xad, [0xbb] = 0xbd};

    return changes[byte] ? changes[byte] : byte;
}

static struct error *refill(struct decoder *decoder, size_t *size)
{
    char *fresh = decoder->pending + decoder->pending_size;
    size_t room = sizeof(decoder->pending) - decoder->pending_size;
    *size = 0;
    if (room > 0)
        TRY(source_read(decoder->source, fresh, room, size));
    decoder->pending_size += *size;

    for (size_t i = 0; decoder->is_ebcdic && i < *size; i++)
        fresh[i] = (char)in_common_ebcdic((uint8_t)fresh[i]);
    return NULL;
}

struct error *decoder_read(struct decoder *decoder, char *into, size_t room, size_t *size)
{
    if (!decoder->converter.is_open)
        return source_read(decoder->source, into, room, size);

    size_t fresh_size;
    do {
        TRY(refill(decoder, &fresh_size));
        struct slice rest = {decoder->pending, decoder->pending_size};
        *size = convert(&decoder->converter, &rest, into, room);
        if (*size == 0 && errno == EILSEQ) {
            /* Half a surrogate pair. */
            *size = strlen(UTF8_REPLACEMENT);
            memcpy(into, UTF8_REPLACEMENT, *size);
            rest = slice_from(rest, sizeof(uint16_t));
        }
        memmove(decoder->pending, rest.data, rest.size);
        decoder->pending_size = rest.size;
    } while (*size == 0 && fresh_size > 0);
    return NULL;
}
