/* One HTTP request, on libcurl, which is loaded only now. It follows no redirect by itself. */
#pragma once

#include "cli/options.h"

struct http_request {
    const char *method;
    const char *url;
    const char *body; /* JSON, or NULL */
    string_list headers;
    double timeout;
};

/* Zeroed, it is ready to use. */
struct http_response {
    long status;         /* 0 if no whole answer came */
    const char *failure; /* why not */
    bool is_hopeless;    /* as with a bad certificate */
    struct buffer headers;
    struct buffer body;
};

MUST_CHECK struct error *http_load(void);

void http_send(const struct http_request *request, struct http_response *response);
void http_response_release(struct http_response *response);

/* Empty if it is absent. */
struct slice http_header(const struct http_response *response, const char *name);

/*
 * Makes a whole URL of a reference, if that has the scheme, host and port of `base`, and no user.
 * Otherwise NULL.
 */
const char *http_resolve(struct arena *arena, const char *base, struct slice reference);
