#include "parsers/text/encoding.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

enum {
    MAX_CHARSET_SIZE = 40,
    EBCDIC_NEW_LINE = 0x15,
    EBCDIC_LINE_FEED = 0x25,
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

void encoding_repair_line(struct converter *converter, struct slice line, struct buffer *out)
{
    CLEANUP(buffer_release) struct buffer converted = {0};
    if (converter->is_open && !is_utf8(line)) {
        add_converted(converter, line, &converted);
        line = buffer_slice(&converted);
    }

    while (line.size > 0) {
        struct slice before = line;
        if (utf8_take(&line) > 0)
            buffer_add_slice(out, slice_first(before, before.size - line.size));
        else
            buffer_add(out, UTF8_REPLACEMENT);
    }
}

void decoder_init(struct decoder *decoder, struct source *source)
{
    /* "0SECTION" and "NULL ", with which every javacore starts. */
    static const char ebcdic_section[] = "\xf0\xe2\xc5\xc3\xe3\xc9\xd6\xd5";
    static const char ebcdic_null[] = "\xd5\xe4\xd3\xd3\x40";

    struct slice head = source_head(source);
    *decoder = (struct decoder){.source = source};
    decoder->is_ebcdic =
        slice_starts_with(head, ebcdic_section) || slice_starts_with(head, ebcdic_null);

    if (decoder->is_ebcdic)
        converter_open(&decoder->converter, slice_of("IBM1047"));
    else if (slice_starts_with(head, "\xff\xfe") || slice_starts_with(head, "\xfe\xff"))
        converter_open(&decoder->converter, slice_of("UTF-16"));
}

void decoder_release(struct decoder *decoder)
{
    converter_close(&decoder->converter);
}

static struct error *refill(struct decoder *decoder, size_t *size)
{
    char *fresh = decoder->pending + decoder->pending_size;
    size_t room = sizeof(decoder->pending) - decoder->pending_size;
    *size = 0;
    if (room > 0)
        TRY(source_read(decoder->source, fresh, room, size));
    decoder->pending_size += *size;

    /* z/OS ends lines with NL, which iconv would turn into U+0085. */
    for (size_t i = 0; decoder->is_ebcdic && i < *size; i++) {
        if (fresh[i] == EBCDIC_NEW_LINE)
            fresh[i] = EBCDIC_LINE_FEED;
    }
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
