/* Enough of SQL's lexical rules to find names and clauses in a statement. */
#pragma once

#include "base/slice.h"

/* Those that are worth proposing to someone who types a query. */
#define SQL_COMMON_KEYWORDS                                                                        \
    "SELECT FROM WHERE GROUP ORDER LIMIT JOIN HAVING USING UNION WITH REGEXP DISTINCT BETWEEN"     \
    " EXISTS CREATE"

/* Skips blanks and comments. */
void sql_skip_blanks(struct slice *sql);

/* A word, a parameter, quoted text or one other character. Empty at the end. */
struct slice sql_take_token(struct slice *sql);

bool sql_is_word(struct slice token);

/* Whatever the case of its letters. */
bool sql_token_is(struct slice token, const char *word);

/* Where that token first stands, or NULL. */
const char *sql_find_token(struct slice sql, struct slice wanted);
