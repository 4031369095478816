#include "cli/post/target.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "schema/db.h"
#include "schema/secrets.h"

enum {
    MAX_EVENT_SIZE = 32 << 20,
    /* Less than the services take, which count characters where we count bytes. */
    GITHUB_BODY_SIZE = 60000,
    GITLAB_BODY_SIZE = 200000,
};

void target_release(struct target *target)
{
    arena_release(&target->arena);
}

/* NULL if it is unset or empty. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

/* 0 if the text does not start with one. */
static uint64_t number_in(const char *text)
{
    struct slice digits = slice_of_optional(text);
    int64_t number = 0;
    slice_take_decimal(&digits, &number);
    return (uint64_t)number;
}

static struct error *find_api(struct target *target, const char *given, const char *name,
                              const char **api)
{
    const char *url = either(given, variable(name));
    if (!url)
        return error_new("the address of %s's API is not known: set %s, or give --api-url",
                         target->service, name);

    struct slice rest = slice_of(url);
    if (!slice_take_prefix(&rest, "https://") && !slice_take_prefix(&rest, "http://"))
        return error_new("the address of the API must start with https:// or http://");
    if (strpbrk(rest.data, "@?# \t\r\n") || rest.size == 0)
        return error_new("the address of the API must have a host, and no user, query or blank");
    struct slice root = slice_of(url);
    while (slice_drop_suffix(&root, "/"))
        continue;
    *api = arena_copy(&target->arena, root);
    return NULL;
}

static const char *percent_encode(struct arena *arena, struct slice text)
{
    CLEANUP(buffer_release) struct buffer encoded = {0};
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (isalnum(c) || c == '-' || c == '_' || c == '.')
            buffer_add_char(&encoded, (char)c);
        else
            buffer_add_format(&encoded, "%%%02X", c);
    }
    return arena_copy(arena, buffer_slice(&encoded));
}

static uint64_t number_in_event(const char *path)
{
    CLEANUP(buffer_release) struct buffer event = {0};
    CLEANUP(db_close) struct db db = {0};
    struct error *error = file_read(path, MAX_EVENT_SIZE, &event);
    if (!error)
        error = db_open(&db, NULL, SQLITE_OPEN_READWRITE);
    if (error) {
        error_free(error);
        return 0;
    }
    int64_t number =
        db_run(&db,
               "SELECT coalesce(?1 ->> '$.pull_request.number', ?1 ->> '$.issue.number',"
               "                ?1 ->> '$.workflow_run.pull_requests[0].number',"
               "                ?1 ->> '$.number')",
               VALUES(as_slice(buffer_slice(&event))));
    return number > 0 ? (uint64_t)number : 0;
}

/* Jenkins has CHANGE_ID for both services. */
static uint64_t find_github_number(const struct post_options *options)
{
    uint64_t number = options->request_number ? options->request_number : options->issue_number;
    if (!number && variable("GITHUB_EVENT_PATH"))
        number = number_in_event(variable("GITHUB_EVENT_PATH"));
    struct slice reference = slice_of(either(variable("GITHUB_REF"), ""));
    if (!number && slice_take_prefix(&reference, "refs/pull/"))
        number = number_in(reference.data);
    return number ? number : number_in(variable("CHANGE_ID"));
}

static bool is_path_part(struct slice part)
{
    return part.size > 0 && !slice_contains(part, "/") && !slice_equals(part, ".") &&
           !slice_equals(part, "..");
}

static struct error *find_on_github(struct target *target, const struct post_options *options)
{
    struct arena *arena = &target->arena;
    const char *api = NULL;
    TRY(find_api(target, options->api_url, "GITHUB_API_URL", &api));
    const char *repository = either(options->repository, variable("GITHUB_REPOSITORY"));
    if (!repository)
        return error_new("the repository is not known: set GITHUB_REPOSITORY, or give --repo");
    struct slice owner, name;
    if (!slice_split(slice_of(repository), "/", &owner, &name) || !is_path_part(owner) ||
        !is_path_part(name))
        return error_new("expected a repository such as owner/name, found '%s'", repository);
    uint64_t number = find_github_number(options);
    if (!number)
        return error_new("this job belongs to no pull request or issue: give --pr or --issue");

    const char *issues = arena_format(arena, "%s/repos/%s/%s/issues", api,
                                      percent_encode(arena, owner), percent_encode(arena, name));
    target->name = arena_format(arena, "%s#%" PRIu64, repository, number);
    target->user_url = arena_format(arena, "%s/user", api);
    target->create_url = arena_format(arena, "%s/%" PRIu64 "/comments", issues, number);
    target->list_url = arena_format(arena, "%s?per_page=100", target->create_url);
    target->comment_url_start = arena_format(arena, "%s/comments/", issues);
    return NULL;
}

/* A merge request from a fork lives in the project that it is to be merged into. */
static struct error *find_on_gitlab(struct target *target, const struct post_options *options)
{
    struct arena *arena = &target->arena;
    const char *api = NULL;
    TRY(find_api(target, options->api_url, "CI_API_V4_URL", &api));
    const char *project =
        either(either(options->repository, variable("CI_MERGE_REQUEST_PROJECT_ID")),
               either(variable("CI_PROJECT_ID"), variable("CI_PROJECT_PATH")));
    if (!project)
        return error_new("the project is not known: set CI_PROJECT_ID, or give --repo");
    bool is_issue = options->issue_number > 0;
    uint64_t number = is_issue ? options->issue_number : options->request_number;
    if (!number)
        number = number_in(either(variable("CI_MERGE_REQUEST_IID"), variable("CHANGE_ID")));
    if (!number)
        return error_new("this job belongs to no merge request: give --pr or --issue");

    target->name = arena_format(arena, "%s %" PRIu64 " of project %s",
                                is_issue ? "issue" : "merge request", number, project);
    target->user_url = arena_format(arena, "%s/user", api);
    target->create_url = arena_format(arena, "%s/projects/%s/%s/%" PRIu64 "/notes", api,
                                      percent_encode(arena, slice_of(project)),
                                      is_issue ? "issues" : "merge_requests", number);
    target->list_url = arena_format(arena, "%s?per_page=100&sort=asc", target->create_url);
    target->comment_url_start = arena_format(arena, "%s/", target->create_url);
    return NULL;
}

static void find_job(struct target *target, const struct post_options *options)
{
    struct arena *arena = &target->arena;
    const char *workflow = variable("GITHUB_WORKFLOW");
    target->job =
        either(variable("GITHUB_JOB"), either(variable("CI_JOB_NAME"), variable("JOB_NAME")));
    if (workflow && variable("GITHUB_JOB"))
        target->job = arena_format(arena, "%s / %s", workflow, target->job);
    target->job = either(options->job, either(target->job, "default"));

    target->job_url = either(variable("CI_JOB_URL"), variable("BUILD_URL"));
    if (variable("GITHUB_SERVER_URL") && variable("GITHUB_REPOSITORY") &&
        variable("GITHUB_RUN_ID")) {
        target->job_url =
            arena_format(arena, "%s/%s/actions/runs/%s", variable("GITHUB_SERVER_URL"),
                         variable("GITHUB_REPOSITORY"), variable("GITHUB_RUN_ID"));
    }
}

struct error *target_find(struct target *target, const struct post_options *options)
{
    static const struct target github = {
        .service = "GitHub",
        .edit_method = "PATCH",
        .user_path = "$.login",
        .author_path = "$.user.login",
        .fallback_author = "github-actions[bot]",
        .needed_right = "the permission 'pull-requests: write' or 'issues: write'",
        .max_body_size = GITHUB_BODY_SIZE,
    };
    static const struct target gitlab = {
        .service = "GitLab",
        .edit_method = "PUT",
        .user_path = "$.username",
        .author_path = "$.author.username",
        .needed_right = "the scope 'api'",
        .max_body_size = GITLAB_BODY_SIZE,
    };

    *target = options->is_github ? github : gitlab;
    target->author = options->author;
    struct slice token = secrets_find_token(options->is_github ? TOKEN_GITHUB : TOKEN_GITLAB);
    target->token = arena_copy(&target->arena, token);

    find_job(target, options);
    return options->is_github ? find_on_github(target, options) : find_on_gitlab(target, options);
}

struct error *target_authorise(struct target *target, const struct post_options *options)
{
    struct arena *arena = &target->arena;
    if (!*target->token) {
        return error_new("there is no token: set %s to one with %s%s",
                         options->is_github ? "GITHUB_TOKEN" : "GITLAB_TOKEN", target->needed_right,
                         options->is_github ? "" : " (CI_JOB_TOKEN cannot write notes)");
    }
    for (const char *c = target->token; *c; c++) {
        if (!isgraph((unsigned char)*c))
            return error_new("the token has a blank or another character that no token has");
    }

    /* An empty Expect saves a round trip before each large body. */
    VECTOR_ADD(arena, target->headers, "Content-Type: application/json");
    VECTOR_ADD(arena, target->headers, "Expect:");
    if (options->is_github) {
        VECTOR_ADD(arena, target->headers, "Accept: application/vnd.github+json");
        VECTOR_ADD(arena, target->headers,
                   arena_format(arena, "Authorization: Bearer %s", target->token));
    } else {
        VECTOR_ADD(arena, target->headers, arena_format(arena, "PRIVATE-TOKEN: %s", target->token));
    }
    return NULL;
}
