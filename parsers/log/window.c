#include "parsers/log/window.h"

#include "base/utf8.h"

enum {
    MAX_LINES = 50000,
    MAX_TEXT_SIZE = 4 * 1000 * 1000,
    MAX_KEPT_LINE_SIZE = 1000,
};

void window_release(struct window *window)
{
    arena_release(&window->arena);
    buffer_release(&window->text);
    *window = (struct window){0};
}

/* Many at once, so that each line is moved only a few times. */
static void forget_oldest_quarter(struct window *window)
{
    size_t count = window->lines.count / 4;
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += window->lines.items[i].size;

    memmove(window->text.data, window->text.data + size, window->text.size - size);
    buffer_truncate(&window->text, window->text.size - size);
    window->has_forgotten = true;
    window->lines.count -= count;
    memmove(window->lines.items, window->lines.items + count,
            window->lines.count * sizeof(*window->lines.items));
}

void window_add(struct window *window, int64_t number, struct slice text)
{
    text = slice_trim(text);
    if (text.size == 0)
        return;
    if (text.size > MAX_KEPT_LINE_SIZE)
        text = utf8_first(text, MAX_KEPT_LINE_SIZE);
    if (window->lines.count == MAX_LINES || window->text.size > MAX_TEXT_SIZE)
        forget_oldest_quarter(window);

    buffer_add_slice(&window->text, text);
    VECTOR_ADD(&window->arena, window->lines, (struct window_line){number, text.size});
}
