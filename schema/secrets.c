#include "schema/secrets.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "schema/regex.h"

/* A word that makes a name secret, and the rest of that name. */
#define SECRET_NAME                                                                                \
    "(?:pass(?:w|phrase|code)|pwd|secret|token|credential|cookie|authorization"                    \
    "|(?:pass|keys?|auth|[._-]pw|[._-]pin)(?-i:(?![a-z])))(?!store\\b|storetype)[\\w.-]{0,64}+"

enum {
    MAX_SECRETS_WITH_BLANKS = 32,
    /* A shorter one is no secret, and masking it would garble every word that holds it. */
    SHORTEST_TOKEN = 8,
};

/* In each pattern the match, which \K may shorten, is the secret itself. */
static const char embedded_secret_pattern[] =
    "(?i)"
    /* Authorization: Bearer VALUE */
    "(?:authorization[\"']?[=:] ?[\"']?(?:basic|bearer|token) |bearer )\\K[^\\s\"']++"
    /* password=VALUE, "token": "VALUE" */
    "|" SECRET_NAME "[\"']? *+[=:] *+\\K(?:\"[^\"]*+\"?|'[^']*+'?|\\S++)"
    /* <password>VALUE< */
    "|" SECRET_NAME ">\\K[^<]++(?=</)"
    /* --password VALUE */
    "|(?<!\\S)-[\\w.-]{0,64}?" SECRET_NAME " ++\\K(?!-)(?:\"[^\"]*+\"?|'[^']*+'?|\\S++)"
    /* scheme://user:VALUE@host, scheme://TOKEN@host, and Oracle's user/VALUE@host */
    "|://[^\\s/:@]{0,256}+:\\K(?!\\d++/)\\S{1,256}(?=@)"
    "|://\\K[\\w-]{16,256}+(?=@)"
    "|:(?:thin|oci):[^\\s/@]{1,256}+/\\K\\S{1,256}(?=@)"
    /* Tokens that have a well-known shape. */
    "|(?-i)\\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|ASIA|eyJ)[\\w.-]{16,}+";

/* The value of an option or variable with a secret name: all of it, blanks too. */
static const char whole_secret_pattern[] =
    "(?is)^(?!(?:OLD)?PWD=)[^\\s=]{0,256}?" SECRET_NAME "=\\K.+";

static const struct {
    const char *name;
    enum token_kind kind;
} token_variables[] = {
    {"GITHUB_TOKEN", TOKEN_GITHUB},     {"GH_TOKEN", TOKEN_GITHUB},
    {"GITLAB_TOKEN", TOKEN_GITLAB},     {"GITLAB_API_TOKEN", TOKEN_GITLAB},
    {"CI_JOB_TOKEN", TOKEN_GITLAB_JOB},
};

/* Compiled on first use, for the life of the process. Each remembers its last match. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct regex *embedded_secret;
static struct regex *whole_secret;

static struct error *mask_embedded(struct arena *arena, const char **value)
{
    CLEANUP(buffer_release) struct buffer masked = {0};
    struct slice text = slice_of(*value);
    size_t done = 0;
    for (;;) {
        bool found;
        TRY(regex_search(embedded_secret, text, done, &found));
        if (!found)
            break;
        size_t start, end;
        regex_last_match(embedded_secret, &start, &end);
        buffer_add_slice(&masked, slice_from(slice_first(text, start), done));
        buffer_add(&masked, SECRET_MASK);
        done = end;
    }
    if (done > 0)
        *value = arena_format(arena, "%s%s", masked.data, *value + done);
    return NULL;
}

/*
 * Only an option's own line shows where a secret with blanks ends in the command line, or in a
 * variable that the option came from. Past a number of those, such values are masked whole.
 */
static void mask_repeats(struct dump *dump, const char *option, const char *masked, size_t count)
{
    if (count > MAX_SECRETS_WITH_BLANKS + 1)
        return;
    VECTOR_FOR_EACH (property, dump->properties) {
        struct slice before, after;
        if (!property->may_be_secret || !property->name)
            continue;
        if (count > MAX_SECRETS_WITH_BLANKS && strchr(property->value, ' ')) {
            property->value = SECRET_MASK;
        } else if (slice_split(slice_of(property->value), option, &before, &after)) {
            property->value =
                arena_format(&dump->arena, "%.*s%s%s", SLICE_ARGS(before), masked, after.data);
        }
    }
}

static struct error *mask_whole(struct dump *dump, struct property *property,
                                size_t *count_with_blanks)
{
    const char *setting = property->value;
    if (property->name)
        setting = arena_format(&dump->arena, "%s=%s", property->name, property->value);

    bool found;
    TRY(regex_search(whole_secret, slice_of(setting), 0, &found));
    if (!found)
        return NULL;

    if (property->name) {
        property->value = SECRET_MASK;
        return NULL;
    }
    size_t start, end;
    regex_last_match(whole_secret, &start, &end);
    property->value = arena_format(&dump->arena, "%.*s" SECRET_MASK, (int)start, setting);
    if (strchr(setting, ' '))
        mask_repeats(dump, setting, property->value, ++*count_with_blanks);
    return NULL;
}

/* One that was read from a file often keeps its line feed. */
static struct slice token_in(const char *variable)
{
    const char *value = getenv(variable);
    struct slice token = slice_of_optional(value);
    slice_drop_suffix(&token, "\n");
    return slice_trim(token);
}

struct slice secrets_find_token(enum token_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(token_variables); i++) {
        struct slice token = token_in(token_variables[i].name);
        if (token_variables[i].kind == kind && token.size > 0)
            return token;
    }
    return slice_of("");
}

void secrets_mask_token(struct buffer *text, const char *token)
{
    if (strlen(token) < SHORTEST_TOKEN)
        return;
    struct buffer masked = {0};
    struct slice rest = buffer_slice(text);
    for (struct slice before; slice_split(rest, token, &before, &rest);)
        buffer_add_format(&masked, "%.*s" SECRET_MASK, SLICE_ARGS(before));
    buffer_add_slice(&masked, rest);
    buffer_release(text);
    *text = masked;
}

/* The CI's own tokens are known by their values, whatever stands around them. */
static void mask_own_tokens(struct arena *arena, const char **value)
{
    for (size_t i = 0; i < COUNT_OF(token_variables); i++) {
        struct slice token = token_in(token_variables[i].name);
        if (token.size == 0 || !memmem(*value, strlen(*value), token.data, token.size))
            continue;
        CLEANUP(buffer_release) struct buffer text = {0};
        buffer_add(&text, *value);
        secrets_mask_token(&text, arena_copy(arena, token));
        *value = arena_copy(arena, buffer_slice(&text));
    }
}

/* Text that is too costly to search is not trusted. */
static void mask_all_on_error(struct property *property, struct error *error)
{
    if (error)
        property->value = SECRET_MASK;
    error_free(error);
}

static struct error *mask_properties(struct dump *dump)
{
    if (!embedded_secret)
        TRY(regex_compile(slice_of(embedded_secret_pattern), &embedded_secret));
    if (!whole_secret)
        TRY(regex_compile(slice_of(whole_secret_pattern), &whole_secret));

    size_t count_with_blanks = 0;
    VECTOR_FOR_EACH (property, dump->properties) {
        if (property->may_be_secret)
            mask_all_on_error(property, mask_whole(dump, property, &count_with_blanks));
    }
    VECTOR_FOR_EACH (property, dump->properties) {
        if (!property->may_be_secret)
            continue;
        mask_own_tokens(&dump->arena, &property->value);
        mask_all_on_error(property, mask_embedded(&dump->arena, &property->value));
    }
    return NULL;
}

struct error *secrets_mask_dump(struct dump *dump)
{
    if (dump->properties.count == 0)
        return NULL;
    pthread_mutex_lock(&mutex);
    struct error *error = mask_properties(dump);
    pthread_mutex_unlock(&mutex);
    return error;
}
