#include "cli/post/api.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/units.h"
#include "base/utf8.h"
#include "schema/secrets.h"

enum {
    MAX_TRIES = 4,
    MAX_REDIRECTS = 5,
    SECONDS_BETWEEN_WRITES = 1,
    LEAST_BLIND_WAIT = 60,
    MAX_QUOTE_SIZE = 300,
};

void api_release(struct api *api)
{
    http_response_release(&api->response);
    arena_release(&api->arena);
}

bool api_has_succeeded(const struct api *api)
{
    return api->response.status >= HTTP_OK && api->response.status < HTTP_REDIRECTION;
}

bool api_is_in_doubt(const struct api *api)
{
    return api->response.status == 0 || api->response.status >= HTTP_SERVER_ERROR;
}

const char *api_text_at(struct api *api, const char *json_path)
{
    CLEANUP(query_close)
    struct query value =
        query_open(api->db, "SELECT iif(json_valid(?1), ?1 ->> ?2, NULL)",
                   VALUES(as_slice(buffer_slice(&api->response.body)), as_text(json_path)));
    if (!query_next(&value) || query_is_null(&value, 0))
        return NULL;
    return arena_copy(&api->arena, query_slice(&value, 0));
}

struct error *api_explain(struct api *api)
{
    const char *service = api->target->service;
    if (api->response.status == 0)
        return error_new("%s gave no answer: %s", service, api->response.failure);

    CLEANUP(buffer_release) struct buffer words = {0};
    const char *message = api_text_at(api, "$.message");
    message = message ? message : api_text_at(api, "$.error");
    buffer_add(&words, message ? message : "");
    secrets_mask_token(&words, api->target->token);
    struct slice quote = utf8_first(buffer_slice(&words), MAX_QUOTE_SIZE);
    return error_new("%s answered %ld%s%.*s", service, api->response.status, quote.size ? ": " : "",
                     SLICE_ARGS(quote));
}

static struct integer number_in_header(const struct api *api, const char *name)
{
    struct slice text = http_header(&api->response, name);
    struct integer number = {0};
    number.known = slice_take_decimal(&text, &number.value);
    return number;
}

/* GitHub's names start with "x-", and GitLab's do not. */
static struct integer number_in_limit_header(const struct api *api, const char *name)
{
    struct integer number = number_in_header(api, name);
    return number.known ? number : number_in_header(api, name + strlen("x-"));
}

static bool has_used_up_limit(const struct api *api)
{
    struct integer remaining = number_in_limit_header(api, "x-ratelimit-remaining");
    return remaining.known && remaining.value == 0;
}

/* 403 also means that the token may not do this. */
static bool is_rate_limited(struct api *api)
{
    if (api->response.status != HTTP_FORBIDDEN)
        return api->response.status == HTTP_TOO_MANY_REQUESTS;
    const char *message = api_text_at(api, "$.message");
    return has_used_up_limit(api) || number_in_header(api, "retry-after").known ||
           (message && strcasestr(message, "rate limit"));
}

bool api_is_forbidden(struct api *api)
{
    return api->response.status == HTTP_FORBIDDEN && !is_rate_limited(api);
}

static double choose_wait(struct api *api, int earlier_tries)
{
    struct integer after = number_in_header(api, "retry-after");
    if (after.known)
        return (double)after.value;
    if (!is_rate_limited(api))
        return exp2(earlier_tries);
    struct integer reset = number_in_limit_header(api, "x-ratelimit-reset");
    if (reset.known && has_used_up_limit(api))
        return fmax((double)reset.value - (double)time(NULL), 0) + 1;
    return LEAST_BLIND_WAIT * exp2(earlier_tries);
}

struct error *api_wait(struct api *api, int earlier_tries)
{
    double seconds = choose_wait(api, earlier_tries);
    if (seconds > api->wait_left) {
        CLEANUP(buffer_release) struct buffer span = {0};
        units_add_duration(&span, seconds);
        return error_remark(api_explain(api), "to wait %s for another try would pass --max-wait",
                            span.data);
    }
    api->wait_left -= seconds;
    clock_sleep(seconds);
    return NULL;
}

static struct error *resolve(struct api *api, const char *base, struct slice reference,
                             const char **url)
{
    *url = http_resolve(&api->arena, base, reference);
    if (*url)
        return NULL;
    return error_new("%s points to another host, and the token is not sent there",
                     api->target->service);
}

/* A redirect keeps the method and the body, as GitHub asks. */
static struct error *send_and_follow(struct api *api, struct http_request request)
{
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        http_send(&request, &api->response);
        struct slice location = http_header(&api->response, "location");
        if (api->response.status < HTTP_REDIRECTION || api->response.status >= HTTP_BAD_REQUEST ||
            location.size == 0)
            return NULL;
        TRY(resolve(api, request.url, location, &request.url));
    }
    return error_new("%s redirected more than %d times", api->target->service, MAX_REDIRECTS);
}

struct error *api_call(struct api *api, const char *method, const char *url, const char *body)
{
    struct http_request request = {method, url, body, api->target->headers, api->timeout};
    bool is_write = strcmp(method, "GET") != 0;
    for (int tries = 0;; tries++) {
        if (is_write && api->last_write > 0)
            clock_sleep(fmax(api->last_write + SECONDS_BETWEEN_WRITES - clock_seconds(), 0));
        TRY(send_and_follow(api, request));
        api->last_write = is_write ? clock_seconds() : api->last_write;

        if (api->response.is_hopeless)
            return api_explain(api);
        if (!is_rate_limited(api) && (!api_is_in_doubt(api) || strcmp(method, "POST") == 0))
            return NULL;
        if (tries + 1 == MAX_TRIES)
            return error_remark(api_explain(api), "tried %d times", MAX_TRIES);
        TRY(api_wait(api, tries));
    }
}

/* Link: <URL>; rel="prev", <URL>; rel="next" */
struct error *api_find_next_page(struct api *api, const char **next)
{
    const char *list_url = api->target->list_url;
    struct slice links = http_header(&api->response, "link");
    struct slice url;
    while (slice_split(links, "<", NULL, &links) && slice_split(links, ">", &url, &links)) {
        struct slice relation = slice_take_until(&(struct slice){links.data, links.size}, "<");
        if (slice_contains(relation, "rel=\"next\"") || slice_contains(relation, "rel=next"))
            return resolve(api, list_url, url, next);
    }

    struct integer page = number_in_header(api, "x-next-page");
    *next = page.known ? arena_format(&api->arena, "%s&page=%" PRId64, list_url, page.value) : NULL;
    return NULL;
}
