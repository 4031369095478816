/* Calls to a service's API, through redirects, rate limits and passing faults. */
#pragma once

#include "cli/post/http.h"
#include "cli/post/target.h"

enum {
    HTTP_OK = 200,
    HTTP_ACCEPTED = 202,
    HTTP_REDIRECTION = 300,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORISED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_TOO_LARGE = 413,
    HTTP_UNPROCESSABLE = 422,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
};

/* Fill in the first four, and zero the rest. */
struct api {
    const struct target *target;
    struct db *db; /* for its JSON functions */
    double timeout;
    double wait_left;

    struct arena arena;
    double last_write;
    struct http_response response; /* to the last call */
};

/*
 * Any answer but a redirect, a rate limit or a fault is a success here. A POST is not repeated
 * after a fault, since it may have taken effect: see api_is_in_doubt(). `body` may be NULL.
 */
MUST_CHECK struct error *api_call(struct api *api, const char *method, const char *url,
                                  const char *body);

bool api_has_succeeded(const struct api *api);
bool api_is_in_doubt(const struct api *api);
/* Whether the last call was refused for want of a right, and not for its rate. */
bool api_is_forbidden(struct api *api);

/* The last answer, in the server's words. */
MUST_CHECK struct error *api_explain(struct api *api);

/* A text in the last answer, or NULL. */
const char *api_text_at(struct api *api, const char *json_path);

/* `next` is NULL after the last page. */
MUST_CHECK struct error *api_find_next_page(struct api *api, const char **next);

/* Waits before another try, unless that would take longer than is left. */
MUST_CHECK struct error *api_wait(struct api *api, int earlier_tries);

void api_release(struct api *api);
