#include "cli/post/http.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <strings.h>

#include "base/library.h"

/* The header wraps these in macros that count their arguments. */
#undef curl_easy_setopt
#undef curl_easy_getinfo

enum {
    MAX_RESPONSE_SIZE = 128 << 20 /* a page of GitLab's largest notes fits */
};

static struct {
    __typeof__(curl_easy_init) *curl_easy_init;
    __typeof__(curl_easy_setopt) *curl_easy_setopt;
    __typeof__(curl_easy_perform) *curl_easy_perform;
    __typeof__(curl_easy_getinfo) *curl_easy_getinfo;
    __typeof__(curl_easy_cleanup) *curl_easy_cleanup;
    __typeof__(curl_easy_strerror) *curl_easy_strerror;
    __typeof__(curl_slist_append) *curl_slist_append;
    __typeof__(curl_slist_free_all) *curl_slist_free_all;
    __typeof__(curl_url) *curl_url;
    __typeof__(curl_url_set) *curl_url_set;
    __typeof__(curl_url_get) *curl_url_get;
    __typeof__(curl_url_cleanup) *curl_url_cleanup;
    __typeof__(curl_free) *curl_free;
} lib;

struct error *http_load(void)
{
    static const struct library_function functions[] = {
        LIBRARY_FUNCTION(lib, curl_easy_init),    LIBRARY_FUNCTION(lib, curl_easy_setopt),
        LIBRARY_FUNCTION(lib, curl_easy_perform), LIBRARY_FUNCTION(lib, curl_easy_getinfo),
        LIBRARY_FUNCTION(lib, curl_easy_cleanup), LIBRARY_FUNCTION(lib, curl_easy_strerror),
        LIBRARY_FUNCTION(lib, curl_slist_append), LIBRARY_FUNCTION(lib, curl_slist_free_all),
        LIBRARY_FUNCTION(lib, curl_url),          LIBRARY_FUNCTION(lib, curl_url_set),
        LIBRARY_FUNCTION(lib, curl_url_get),      LIBRARY_FUNCTION(lib, curl_url_cleanup),
        LIBRARY_FUNCTION(lib, curl_free),
    };
    return error_within(library_load(CURL_LIBRARY, functions, COUNT_OF(functions)),
                        "posting needs libcurl");
}

void http_response_release(struct http_response *response)
{
    buffer_release(&response->headers);
    buffer_release(&response->body);
    *response = (struct http_response){0};
}

static size_t collect(char *data, size_t size, size_t count, void *context)
{
    struct buffer *text = context;
    if (text->size + size * count > MAX_RESPONSE_SIZE)
        return 0;
    buffer_add_slice(text, (struct slice){data, size * count});
    return size * count;
}

static void set_options(CURL *handle, const struct http_request *request,
                        struct http_response *response)
{
    lib.curl_easy_setopt(handle, CURLOPT_URL, request->url);
    lib.curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->body)
        lib.curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    lib.curl_easy_setopt(handle, CURLOPT_USERAGENT, "triage");
    lib.curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(request->timeout * 1000));
    lib.curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, collect);
    lib.curl_easy_setopt(handle, CURLOPT_WRITEDATA, &response->body);
    lib.curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, collect);
    lib.curl_easy_setopt(handle, CURLOPT_HEADERDATA, &response->headers);

    /* A proxy only tunnels HTTPS, but it would see the token in plain HTTP. */
    if (strncasecmp(request->url, "https:", strlen("https:")) != 0)
        lib.curl_easy_setopt(handle, CURLOPT_PROXY, "");
}

void http_send(const struct http_request *request, struct http_response *response)
{
    http_response_release(response);
    CURL *handle = lib.curl_easy_init();
    struct curl_slist *headers = NULL;
    CURLcode result = handle ? CURLE_OK : CURLE_FAILED_INIT;
    VECTOR_FOR_EACH (header, request->headers) {
        struct curl_slist *longer = lib.curl_slist_append(headers, *header);
        headers = longer ? longer : headers;
        result = longer ? result : CURLE_OUT_OF_MEMORY;
    }
    if (result == CURLE_OK) {
        set_options(handle, request, response);
        lib.curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
        result = lib.curl_easy_perform(handle);
    }

    if (result == CURLE_OK)
        lib.curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &response->status);
    response->failure =
        result == CURLE_WRITE_ERROR ? "the answer is too large" : lib.curl_easy_strerror(result);
    response->is_hopeless = result == CURLE_WRITE_ERROR ||
                            result == CURLE_PEER_FAILED_VERIFICATION ||
                            result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL;
    lib.curl_slist_free_all(headers);
    lib.curl_easy_cleanup(handle);
}

struct slice http_header(const struct http_response *response, const char *name)
{
    struct slice value = slice_of("");
    for (struct slice rest = buffer_slice(&response->headers); rest.size > 0;) {
        struct slice line = slice_take_until(&rest, "\n");
        struct slice key = slice_take_until(&line, ":");
        if (slice_same_letters(key, slice_of(name)))
            value = slice_trim(line);
    }
    return value;
}

/* Empty if it has none. */
static const char *url_part(struct arena *arena, CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    lib.curl_url_get(url, part, &text, flags);
    const char *copy = arena_copy(arena, slice_of_optional(text));
    lib.curl_free(text);
    return copy;
}

static const char *origin_of(struct arena *arena, CURLU *url)
{
    return arena_format(arena, "%s://%s:%s", url_part(arena, url, CURLUPART_SCHEME, 0),
                        url_part(arena, url, CURLUPART_HOST, 0),
                        url_part(arena, url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

const char *http_resolve(struct arena *arena, const char *base, struct slice reference)
{
    CURLU *url = lib.curl_url();
    const char *whole = NULL;
    if (url && lib.curl_url_set(url, CURLUPART_URL, base, 0) == CURLUE_OK) {
        const char *origin = origin_of(arena, url);
        if (lib.curl_url_set(url, CURLUPART_URL, arena_copy(arena, reference), 0) == CURLUE_OK &&
            strcasecmp(origin, origin_of(arena, url)) == 0 &&
            !*url_part(arena, url, CURLUPART_USER, 0))
            whole = url_part(arena, url, CURLUPART_URL, 0);
    }
    lib.curl_url_cleanup(url);
    return whole;
}
