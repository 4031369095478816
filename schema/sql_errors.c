/* Places SQLite's errors where it does not, and proposes the name that was meant. */
#include "base/speller.h"
#include "schema/sql_tokens.h"
#include "schema/untrusted.h"

enum {
    /* Each word costs a query. */
    MAX_WORDS_TRIED = 2000
};

static void offer_rows(struct speller *speller, struct db *db, const char *sql,
                       const struct value *values, size_t count)
{
    CLEANUP(query_close) struct query rows = query_open(db, sql, values, count);
    while (query_next(&rows))
        speller_offer(speller, query_slice(&rows, 0));
    /* A user's view may be broken. */
    error_free(db_take_error(db));
}

/* The words that come after `before`, or else those that come before `after`. */
static void offer_neighbours(struct speller *speller, struct slice sql, const char *before,
                             const char *after)
{
    struct slice last = slice_of("");
    for (struct slice token; (token = sql_take_token(&sql)).size > 0; last = token) {
        if (before && sql_token_is(last, before) && sql_is_word(token))
            speller_offer(speller, token);
        if (after && sql_token_is(token, after) && sql_is_word(last))
            speller_offer(speller, last);
    }
}

static struct error *explain_column(struct db *db, struct error *error, struct slice sql,
                                    struct slice name)
{
    struct speller speller = speller_for(name);
    struct slice rest = sql;
    for (int i = 0; i < MAX_WORDS_TRIED && rest.size > 0; i++) {
        struct slice word = sql_take_token(&rest);
        if (sql_is_word(word))
            offer_rows(&speller, db, "SELECT name FROM pragma_table_info(?)",
                       VALUES(as_slice(word)));
    }
    offer_neighbours(&speller, sql, "AS", NULL);
    if (speller.best[0] && speller.distance <= 2)
        return speller_suggest(&speller, error);

    CLEANUP(query_close)
    struct query owners = query_open(
        db,
        "SELECT name_list(owner.name) FROM pragma_table_list AS owner"
        " WHERE EXISTS (SELECT 1 FROM pragma_table_info(owner.name) WHERE name = lower(?))",
        VALUES(as_slice(name)));
    if (query_next(&owners) && !query_is_null(&owners, 0))
        return error_remark(error, "there is one in %s", query_text(&owners, 0));
    error_free(db_take_error(db));
    return speller_suggest(&speller, error);
}

static struct error *explain_table(struct db *db, struct error *error, struct slice sql,
                                   struct slice name)
{
    struct speller speller = speller_for(name);
    offer_rows(&speller, db,
               "SELECT name FROM " DB_TABLE_LIST " UNION ALL SELECT name FROM pragma_module_list",
               NO_VALUES);
    offer_neighbours(&speller, sql, NULL, "AS");
    return speller_suggest(&speller, error);
}

static struct error *explain_function(struct db *db, struct error *error, struct slice name)
{
    struct speller speller = speller_for(name);
    offer_rows(&speller, db, "SELECT name FROM pragma_function_list", NO_VALUES);
    return speller_suggest(&speller, error);
}

static struct speller spell_keyword(struct slice word)
{
    struct speller speller = speller_for(word);
    if (!sql_is_word(word) || sqlite3_keyword_check(word.data, (int)word.size))
        return speller;
    /* One slip only: the word may be a name, and innocent. */
    speller.distance = 3;
    for (struct slice rest = slice_of(SQL_COMMON_KEYWORDS); rest.size > 0;)
        speller_offer(&speller, slice_take_word(&rest));
    return speller;
}

/* A misspelt keyword is often taken for an alias, so that the next word gets the blame. */
static struct error *explain_syntax(struct error *error, struct slice sql, const char **fault)
{
    struct slice before = slice_of("");
    struct slice token = sql_take_token(&sql);
    for (; token.size > 0 && token.data < *fault; token = sql_take_token(&sql))
        before = token;

    struct speller speller = spell_keyword(token);
    if (speller.best[0])
        return speller_suggest(&speller, error);
    speller = spell_keyword(before);
    if (!speller.best[0])
        return error;
    *fault = before.data;
    return speller_suggest(&speller, error);
}

struct error *sql_explain_error(struct db *db, struct error *error, const char *sql,
                                const char **fault)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct slice text = slice_of(sql);
    struct slice kind, name;
    if (slice_split(slice_of(arena_copy(&arena, slice_of(error->message))), ": ", &kind, &name) &&
        slice_take_prefix(&kind, "no such ")) {
        slice_split_last(name, ".", NULL, &name);
        const char *place = sql_find_token(*fault ? slice_of(*fault) : text, name);
        *fault = place ? place : *fault;
        if (slice_equals(kind, "column"))
            error = explain_column(db, error, text, name);
        else if (slice_equals(kind, "table"))
            error = explain_table(db, error, text, name);
        else if (slice_equals(kind, "function"))
            error = explain_function(db, error, name);
    } else if (*fault && strstr(error->message, "syntax error")) {
        error = explain_syntax(error, text, fault);
    }

    sql_skip_blanks(&text);
    *fault = *fault ? *fault : text.data;
    return error;
}
