#include "schema/sql_tokens.h"

#include <ctype.h>

static bool is_word_character(char c)
{
    return c == '_' || (c & 0x80) || isalnum((unsigned char)c);
}

void sql_skip_blanks(struct slice *sql)
{
    while (sql->size > 0) {
        if (slice_take_prefix(sql, "--"))
            slice_take_until(sql, "\n");
        else if (slice_take_prefix(sql, "/*"))
            slice_take_until(sql, "*/");
        else if (isspace((unsigned char)sql->data[0]))
            *sql = slice_from(*sql, 1);
        else
            return;
    }
}

static size_t quoted_size(struct slice sql)
{
    char closing = (char)(sql.data[0] == '[' ? ']' : sql.data[0]);
    for (size_t i = 1; i < sql.size; i++) {
        bool is_doubled = closing != ']' && i + 1 < sql.size && sql.data[i + 1] == closing;
        if (sql.data[i] == closing && !is_doubled)
            return i + 1;
        i += sql.data[i] == closing;
    }
    return sql.size;
}

struct slice sql_take_token(struct slice *sql)
{
    sql_skip_blanks(sql);
    size_t size = sql->size > 0;
    if (size > 0 && sql->data[0] && strchr("'\"`[", sql->data[0])) {
        size = quoted_size(*sql);
    } else if (size > 0 && (is_word_character(sql->data[0]) || sql->data[0] == ':')) {
        while (size < sql->size && is_word_character(sql->data[size]))
            size++;
    }
    struct slice token = slice_first(*sql, size);
    *sql = slice_from(*sql, size);
    return token;
}

bool sql_is_word(struct slice token)
{
    return token.size > 0 && is_word_character(token.data[0]) && !is_digit(token.data[0]);
}

bool sql_token_is(struct slice token, const char *word)
{
    return slice_same_letters(token, slice_of(word));
}

const char *sql_find_token(struct slice sql, struct slice wanted)
{
    for (struct slice token; (token = sql_take_token(&sql)).size > 0;) {
        if (slice_same_letters(token, wanted))
            return token.data;
    }
    return NULL;
}
