#include "analyzers/outline.h"

#include "schema/sql_tokens.h"

static bool is_among(struct slice token, const char *words)
{
    for (struct slice rest = slice_of(words); rest.size > 0;) {
        if (slice_same_letters(slice_take_word(&rest), token))
            return true;
    }
    return false;
}

static int nesting_change(struct slice token)
{
    return is_among(token, "( CASE") - is_among(token, ") END");
}

/* From just after WHERE to the end of its clause. With an OR at the top, it is one condition. */
static void split_conditions(struct outline *outline, struct arena *arena, struct slice rest)
{
    size_t first = outline->conditions.count;
    bool has_or = false;
    bool is_in_between = false;
    bool starts_condition = true;
    int depth = 0;
    for (struct slice token; (token = sql_take_token(&rest)).size > 0;
         depth += nesting_change(token)) {
        if (depth == 0 &&
            is_among(token, ") ; GROUP ORDER LIMIT WINDOW HAVING UNION EXCEPT INTERSECT"))
            break;
        bool is_and = depth == 0 && sql_token_is(token, "AND");
        if (is_and && !is_in_between) {
            starts_condition = true;
            continue;
        }
        if (is_and)
            is_in_between = false;
        is_in_between |= depth == 0 && sql_token_is(token, "BETWEEN");
        has_or |= depth == 0 && sql_token_is(token, "OR");
        if (starts_condition)
            VECTOR_ADD(arena, outline->conditions, token);
        starts_condition = false;
        struct slice *condition = VECTOR_LAST(outline->conditions);
        condition->size = (size_t)(token.data + token.size - condition->data);
    }

    if (has_or) {
        struct slice last = *VECTOR_LAST(outline->conditions);
        struct slice *whole = &outline->conditions.items[first];
        whole->size = (size_t)(last.data + last.size - whole->data);
        outline->conditions.count = first + 1;
    }
}

static void add_source(struct outline *outline, struct arena *arena, struct slice name)
{
    if (name.size > 2 && strchr("\"`[", name.data[0]))
        name = (struct slice){name.data + 1, name.size - 2};
    bool is_known = !sql_is_word(name);
    VECTOR_FOR_EACH (step, outline->steps)
        is_known |= slice_same_letters(*step, name);
    VECTOR_FOR_EACH (source, outline->sources)
        is_known |= slice_same_letters(*source, name);
    if (!is_known)
        VECTOR_ADD(arena, outline->sources, name);
}

void outline_query(struct outline *outline, struct arena *arena, const char *sql)
{
    *outline = (struct outline){0};
    struct slice rest = slice_of(sql);
    struct slice last = slice_of("");
    struct slice before_last = last;
    bool is_in_from = false;
    int depth = 0;
    for (struct slice token; (token = sql_take_token(&rest)).size > 0; last = token) {
        bool is_in_with = !outline->final_select;
        bool is_qualified = slice_equals(last, ".") && is_among(before_last, "main temp");
        before_last = last;
        if (depth == 0 && is_in_with && is_among(token, "SELECT VALUES"))
            outline->final_select = token.data;
        else if (depth == 0 && is_in_with && is_among(last, "WITH RECURSIVE ,") &&
                 !sql_token_is(token, "RECURSIVE"))
            VECTOR_ADD(arena, outline->steps, token);
        else if (sql_token_is(token, "WHERE"))
            split_conditions(outline, arena, rest);
        else if ((is_among(last, "FROM JOIN IN") || is_qualified ||
                  (is_in_from && slice_equals(last, ","))))
            add_source(outline, arena, token);

        is_in_from = is_among(token, "FROM JOIN") ||
                     (is_in_from && !is_among(token, "SELECT WHERE GROUP ORDER ( )"));
        depth += slice_equals(token, "(") - slice_equals(token, ")");
    }
}
