/* Each entry is a `struct line`, its text, and the size of that again. */
#include "parsers/text/backlog.h"

static size_t entry_size(size_t text_size)
{
    return sizeof(struct line) + text_size + sizeof(size_t);
}

void backlog_release(struct backlog *backlog)
{
    buffer_release(&backlog->bytes);
}

void backlog_clear(struct backlog *backlog)
{
    buffer_truncate(&backlog->bytes, 0);
    backlog->count = 0;
}

void backlog_add(struct backlog *backlog, const struct line *line)
{
    char *entry = buffer_extend(&backlog->bytes, entry_size(line->text.size));
    memcpy(entry, line, sizeof(*line));
    memcpy(entry + sizeof(*line), line->text.data, line->text.size);
    memcpy(entry + sizeof(*line) + line->text.size, &line->text.size, sizeof(size_t));
    backlog->count++;
}

bool backlog_next(const struct backlog *backlog, size_t *position, struct line *line)
{
    if (*position >= backlog->bytes.size)
        return false;
    const char *entry = backlog->bytes.data + *position;
    memcpy(line, entry, sizeof(*line));
    line->text.data = entry + sizeof(*line);
    *position += entry_size(line->text.size);
    return true;
}

bool backlog_previous(const struct backlog *backlog, size_t *position, struct line *line)
{
    if (*position == 0)
        return false;
    size_t text_size;
    memcpy(&text_size, backlog->bytes.data + *position - sizeof(size_t), sizeof(size_t));
    *position -= entry_size(text_size);
    size_t start = *position;
    return backlog_next(backlog, &start, line);
}
