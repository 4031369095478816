/* triage post --github|--gitlab INPUT... */
#include <inttypes.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/markdown.h"
#include "cli/output.h"
#include "cli/post/comment.h"
#include "cli/report/report.h"

enum {
    DEFAULT_TIMEOUT = 30,
    MAX_JOB_NAME_SIZE = 100,
    MAX_JOB_URL_SIZE = 500,
};

struct post {
    struct investigation investigation;
    struct report report;
    struct target target;
    struct comment comment;
};

static void post_release(struct post *post)
{
    target_release(&post->target);
    investigation_release(&post->investigation);
}

static struct error *check_options(const struct options *options)
{
    if (options->post.is_github == options->post.is_gitlab)
        return error_new(
            "expected 'triage post --github INPUT...' or '--gitlab'; see 'triage --help'");
    if (options->post.request_number && options->post.issue_number)
        return error_new("expected --pr or --issue, but not both");
    return NULL;
}

static void add_job_line(struct buffer *out, const struct target *target)
{
    buffer_add(out, "\nJob: ");
    markdown_add_code(out, utf8_first(slice_of(target->job), MAX_JOB_NAME_SIZE));
    const char *url = target->job_url;
    if (url && is_plain_web_address(url) && strlen(url) <= MAX_JOB_URL_SIZE)
        buffer_add_format(out, ", [latest run](%s)", url);
    buffer_add_char(out, '\n');
}

static void add_resolution(struct buffer *out, const struct report *report)
{
    CLEANUP(arena_release) struct arena arena = {0};
    buffer_add_format(out,
                      "### triage: resolved\n\n"
                      "The latest run no longer shows what this comment reported. %s\n",
                      report_summarise(report, &arena).items[0]);
}

static struct error *write_comment(void *context, size_t max_size, struct buffer *out)
{
    struct post *post = context;
    CLEANUP(buffer_release) struct buffer job_line = {0};
    add_job_line(&job_line, &post->target);

    if (post->comment.is_resolution) {
        add_resolution(out, &post->report);
    } else {
        struct report report = post->report;
        report.out = out;
        report.max_size = max_size - job_line.size;
        TRY(report_render(&report));
    }
    buffer_add_slice(out, buffer_slice(&job_line));
    return NULL;
}

static struct error *show_dry_run(struct post *post, struct error *lack)
{
    CLEANUP(buffer_release) struct buffer body = {0};
    if (lack)
        terminal_complain(error_within(lack, "a real run would fail"));
    else
        terminal_say("would %s on %s",
                     post->comment.is_resolution ? "mark any earlier comment resolved"
                                                 : "post this",
                     post->target.name);
    TRY(comment_compose(&post->comment, &post->target, post->target.max_body_size, &body));
    return output_write(NULL, buffer_slice(&body));
}

/* That is normal for a pull request from a fork. */
static struct error *fall_back(struct post *post, struct error *refusal)
{
    refusal = error_remark(refusal, "posting needs a token with %s", post->target.needed_right);
    struct error *error = report_to_step_summary(&post->report);
    if (error) {
        error_free(error);
        return refusal;
    }
    terminal_complain(error_remark(refusal, "the report is in the step summary instead"));
    return NULL;
}

static struct error *send_comment(struct post *post)
{
    static const char *const results[] = {
        [POSTING_CREATED] = "posted a comment on",
        [POSTING_EDITED] = "updated the comment on",
        [POSTING_UNCHANGED] = "the comment is up to date on",
        [POSTING_NOT_NEEDED] = "there is nothing to report on",
    };

    const struct options *options = post->investigation.options;
    TRY(target_authorise(&post->target, &options->post));
    TRY(http_load());
    CLEANUP(api_release)
    struct api api = {&post->target, &post->investigation.db,
                      options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT,
                      options->post.max_wait};
    enum posting posting;
    struct error *error = error_within(comment_post(&post->comment, &api, &posting),
                                       "cannot post on %s", post->target.name);
    if (posting == POSTING_FORBIDDEN)
        return fall_back(post, error);
    TRY(error);

    bool has_resolved = posting == POSTING_EDITED && post->comment.is_resolution;
    terminal_say("%s %s", has_resolved ? "marked the comment resolved on" : results[posting],
                 post->target.name);
    return NULL;
}

enum exit_status command_post(struct options *options)
{
    CLEANUP(post_release) struct post post = {.report.render = report_as_markdown};
    if (terminal_complain(check_options(options)) ||
        !investigation_open(&post.investigation, options))
        return STATUS_TROUBLE;
    report_attach(&post.report, &post.investigation, NULL);

    bool is_clean = !report_has_problem(&post.report);
    bool is_whole = post.investigation.unread_count == 0 && !post.investigation.has_failed_rule;
    const char *doubt = is_clean ? report_find_doubt(&post.report) : NULL;
    if (doubt) {
        terminal_say("nothing is posted, and nothing is marked resolved. %s", doubt);
        return is_whole ? STATUS_CLEAN : STATUS_TROUBLE;
    }

    struct error *error = target_find(&post.target, &options->post);
    const char *marker = arena_format(&post.target.arena, "<!-- triage job %016" PRIx64 " -->",
                                      hash_slice(0, slice_of(post.target.job)));
    post.comment = (struct comment){marker, is_clean, write_comment, &post};
    if (options->is_dry_run)
        error = show_dry_run(&post, error);
    else if (!error)
        error = send_comment(&post);
    return terminal_complain(error) || !is_whole ? STATUS_TROUBLE : STATUS_CLEAN;
}
