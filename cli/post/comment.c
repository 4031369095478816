#include "cli/post/comment.h"

#include <inttypes.h>

#include "cli/escape.h"
#include "cli/terminal.h"
#include "schema/secrets.h"

enum {
    MAX_PAGES = 200,
    MAX_ROUNDS = 5,
    SMALLEST_BODY_SIZE = 3000,
    MAX_REMOVALS = 10,
};

struct poster {
    const struct comment *comment;
    struct api *api;
    const char *author;
    size_t max_size;
    struct buffer body;
    enum posting posting;
    bool is_author_guessed;
    bool is_done;

    /* Those of ours that the last listing showed, oldest first. */
    VECTOR(int64_t) ids;
    bool is_up_to_date;
    const char *other_author; /* of a comment with our marker; NULL if there is none */
};

static void poster_release(struct poster *poster)
{
    buffer_release(&poster->body);
}

struct error *comment_compose(const struct comment *comment, const struct target *target,
                              size_t max_size, struct buffer *body)
{
    buffer_truncate(body, 0);
    buffer_add_format(body, "%s\n", comment->marker);
    TRY(comment->write(comment->context, max_size - body->size, body));
    secrets_mask_token(body, target->token);
    return NULL;
}

/* The token of GitHub Actions belongs to no user, and may not ask. */
static struct error *find_author(struct poster *poster)
{
    struct api *api = poster->api;
    const struct target *target = api->target;
    poster->author = target->author;
    if (poster->author)
        return NULL;

    TRY(api_call(api, "GET", target->user_url, NULL));
    if (api->response.status == HTTP_UNAUTHORISED)
        return error_remark(api_explain(api), "the token is wrong or has expired");
    poster->author = api_has_succeeded(api) ? api_text_at(api, target->user_path) : NULL;
    poster->is_author_guessed = !poster->author;
    poster->author = poster->author ? poster->author : target->fallback_author;
    if (!poster->author)
        return error_remark(api_explain(api),
                            "so it is not known whose token this is: give --author");
    return NULL;
}

static struct error *read_page(struct poster *poster)
{
    struct api *api = poster->api;
    struct value page = as_slice(buffer_slice(&api->response.body));
    if (!db_run(api->db, "SELECT iif(json_valid(?1), json_type(?1) = 'array', 0)", VALUES(page)))
        return error_new("%s answered with something other than a list of comments",
                         api->target->service);

    /* The services may trim a body, and an editor may give it carriage returns. */
    CLEANUP(query_close)
    struct query marked = query_open(
        api->db,
        "SELECT value ->> '$.id', rtrim(replace(value ->> '$.body', char(13), ''), char(10, 32))"
        "                         = rtrim(?5, char(10, 32)),"
        "       lower(value ->> ?2) = lower(?3), value ->> ?2"
        " FROM json_each(?1)"
        " WHERE iif(type = 'object', substr(value ->> '$.body', 1, length(?4)) = ?4, 0)",
        VALUES(page, as_text(api->target->author_path), as_text(poster->author),
               as_text(poster->comment->marker), as_slice(buffer_slice(&poster->body))));
    while (query_next(&marked)) {
        if (!query_int(&marked, 2)) {
            poster->other_author = arena_copy(&api->arena, query_slice(&marked, 3));
            continue;
        }
        /* A comment that is removed meanwhile shifts the pages, and one can be seen twice. */
        int64_t id = query_int(&marked, 0);
        if (poster->ids.count == 0)
            poster->is_up_to_date = query_int(&marked, 1);
        if (poster->ids.count == 0 || id != poster->ids.items[0])
            VECTOR_ADD(&api->arena, poster->ids, id);
    }
    return db_take_error(api->db);
}

static struct error *explain_refusal(struct api *api)
{
    struct error *error = api_explain(api);
    if (api->response.status == HTTP_UNAUTHORISED)
        return error_remark(error, "the token is wrong or has expired");
    if (api->response.status == HTTP_NOT_FOUND)
        return error_remark(error, "it does not exist, or the token cannot see it");
    return error;
}

/* Without the whole list a second comment could be made, so any failure here ends the posting. */
static struct error *list_ours(struct poster *poster)
{
    struct api *api = poster->api;
    poster->ids.count = 0;
    const char *url = api->target->list_url;
    for (int pages = 0; url; pages++) {
        if (pages == MAX_PAGES)
            return error_new("there are more than %d pages of comments", MAX_PAGES);
        TRY(api_call(api, "GET", url, NULL));
        if (!api_has_succeeded(api))
            return explain_refusal(api);
        TRY(read_page(poster));
        TRY(api_find_next_page(api, &url));
    }
    return NULL;
}

static bool may_be_too_large(const struct poster *poster)
{
    long status = poster->api->response.status;
    return (status == HTTP_UNPROCESSABLE || status == HTTP_TOO_LARGE ||
            status == HTTP_BAD_REQUEST) &&
           poster->body.size > SMALLEST_BODY_SIZE;
}

/* A body that is refused is sent again with fewer findings. */
static struct error *send_body(struct poster *poster, const char *method, const char *url)
{
    for (;;) {
        CLEANUP(buffer_release) struct buffer request = {0};
        buffer_add(&request, "{\"body\": ");
        escape_for_json(&request, buffer_slice(&poster->body));
        buffer_add_char(&request, '}');
        TRY(api_call(poster->api, method, url, request.data));
        if (!may_be_too_large(poster) || poster->max_size <= SMALLEST_BODY_SIZE)
            return NULL;

        size_t half =
            (poster->body.size < poster->max_size ? poster->body.size : poster->max_size) / 2;
        poster->max_size = half > SMALLEST_BODY_SIZE ? half : SMALLEST_BODY_SIZE;
        TRY(comment_compose(poster->comment, poster->api->target, poster->max_size, &poster->body));
    }
}

static struct error *create(struct poster *poster, int round)
{
    struct api *api = poster->api;
    TRY(send_body(poster, "POST", api->target->create_url));
    if (api_is_in_doubt(api)) {
        poster->posting = POSTING_CREATED;
        if (round + 1 == MAX_ROUNDS)
            return error_remark(api_explain(api), "tried %d times", MAX_ROUNDS);
        return api_wait(api, round);
    }
    if (!api_has_succeeded(api))
        return explain_refusal(api);
    if (api->response.status == HTTP_ACCEPTED)
        return error_new("%s took the comment for a command, and made none", api->target->service);

    /* Under an account that we did not expect, earlier comments of ours went unseen. */
    const char *author = api_text_at(api, api->target->author_path);
    poster->author = author ? author : poster->author;
    poster->posting = POSTING_CREATED;
    return NULL;
}

static const char *url_of(struct api *api, int64_t id)
{
    return arena_format(&api->arena, "%s%" PRId64, api->target->comment_url_start, id);
}

static struct error *update(struct poster *poster)
{
    struct api *api = poster->api;
    if (!poster->is_up_to_date) {
        TRY(send_body(poster, api->target->edit_method, url_of(api, poster->ids.items[0])));
        if (api->response.status == HTTP_NOT_FOUND)
            return NULL; /* it has been deleted since the listing */
        if (!api_has_succeeded(api))
            return explain_refusal(api);
        poster->posting = POSTING_EDITED;
    }

    /* A late answer, or two runs at once, can leave more than one. */
    for (size_t i = 1; i < poster->ids.count && i <= MAX_REMOVALS; i++) {
        TRY(api_call(api, "DELETE", url_of(api, poster->ids.items[i]), NULL));
        if (!api_has_succeeded(api) && api->response.status != HTTP_NOT_FOUND)
            return explain_refusal(api);
    }
    poster->is_done = true;
    return NULL;
}

static struct error *run_rounds(struct poster *poster)
{
    TRY(comment_compose(poster->comment, poster->api->target, poster->max_size, &poster->body));
    TRY(find_author(poster));
    bool has_created = false;
    for (int round = 0; !poster->is_done; round++) {
        if (round > MAX_ROUNDS)
            return error_new("the comment kept disappearing; tried %d times", MAX_ROUNDS);
        /* The listing after a POST only looks for the twin that another run may have made. */
        struct error *error = list_ours(poster);
        if (error && has_created) {
            error_free(error);
            break;
        }
        TRY(error);
        if (poster->ids.count > 0) {
            TRY(update(poster));
        } else if (poster->comment->is_resolution || has_created) {
            poster->posting = has_created ? POSTING_CREATED : POSTING_NOT_NEEDED;
            poster->is_done = true;
        } else {
            TRY(create(poster, round));
            has_created = api_has_succeeded(poster->api);
        }
    }
    return NULL;
}

struct error *comment_post(const struct comment *comment, struct api *api, enum posting *posting)
{
    CLEANUP(poster_release)
    struct poster poster = {comment, api, .max_size = api->target->max_body_size,
                            .posting = POSTING_UNCHANGED};
    struct error *error = run_rounds(&poster);
    if (poster.posting == POSTING_NOT_NEEDED && poster.is_author_guessed && poster.other_author) {
        terminal_say("a comment for this job is by %s; if that is this token's app, give --author",
                     poster.other_author);
    }
    *posting = error && api_is_forbidden(api) ? POSTING_FORBIDDEN : poster.posting;
    return error;
}
