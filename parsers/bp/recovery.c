/* A recovery from start to end: where it may write, and how the copy appears all at once. */
#include "parsers/bp/recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "base/memory.h"
#include "parsers/archive/member_name.h"

static bool has_subfile_directory(const struct bp_output *output)
{
    return output->version <= 3 && output->subfiles.count > 0;
}

static bool is_one_file(const struct bp_output *output)
{
    return output->version <= 3 && output->subfiles.count == 0;
}

static struct error *check_free(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return error_new("%s exists, and is left untouched: name a new output", path);
    return errno == ENOENT ? NULL : error_from_errno("cannot write %s", path);
}

static struct error *check_target(const char *target, const struct bp_recovery *request)
{
    if (!request->tree && bp_holds(request->input, target))
        return error_new("%s is inside the input, which is never written to", target);
    return check_free(target);
}

void recovery_open(struct recovery *recovery, const struct bp_file *file, struct sink *sink)
{
    if (is_one_file(recovery->output)) {
        sink_open(sink, fcntl(recovery->staging.descriptor, F_DUPFD_CLOEXEC, 0),
                  &recovery->progress);
        return;
    }

    struct arena *arena = &recovery->output->arena;
    const char *path = recovery->top;
    if (file->role == BP_SUBFILE && recovery->output->version <= 3)
        path = arena_format(arena, "%s/%s.%" PRIu32, recovery->directory,
                            basename(recovery->target), file->number);
    else if (file->role != BP_TOP)
        path = arena_format(arena, "%s/%s", recovery->directory,
                            member_name_base(slice_of(file->path)).data);
    sink_open(sink, open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE),
              &recovery->progress);
}

void recovery_open_scratch(struct recovery *recovery, struct sink *sink)
{
    CLEANUP(string_free) char *beside = file_directory_of(recovery->target);
    const char *directory = is_one_file(recovery->output) ? beside : recovery->staging.path;
    sink_open(sink, file_open_nameless(directory), &recovery->progress);
}

struct error *recovery_close(const struct recovery *recovery, struct sink *sink)
{
    int failure = sink_close(sink);
    if (recovery->progress.is_abandoned)
        return error_new("interrupted, so nothing was written");
    if (failure == ENODATA)
        return error_new("%s changed while it was being read", recovery->output->name);
    errno = failure;
    return failure ? error_from_errno("cannot write %s", recovery->target) : NULL;
}

static struct error *open_staging(struct recovery *recovery)
{
    struct bp_output *output = recovery->output;
    if (is_one_file(output))
        return staging_open_file(&recovery->staging, recovery->target, DEFFILEMODE);

    TRY(staging_open(&recovery->staging, recovery->target));
    recovery->top = arena_format(&output->arena, "%s/unfinished", recovery->staging.path);
    recovery->directory = output->version <= 3
                              ? arena_format(&output->arena, "%s-subfiles", recovery->top)
                              : recovery->top;
    if (output->subfiles.count > 0 && mkdir(recovery->directory, ACCESSPERMS) != 0)
        return error_from_errno("cannot write %s", recovery->target);
    return NULL;
}

static struct error *write_copy(struct recovery *recovery)
{
    const struct bp_output *output = recovery->output;
    if (output->version <= 3)
        return v3_write(recovery);
    return output->version == 4 ? v4_write(recovery) : v5_write(recovery);
}

/* The subfiles go first, since readers start from the top file. */
static struct error *publish(struct recovery *recovery, const char *subfile_directory)
{
    if (is_one_file(recovery->output))
        return staging_publish(&recovery->staging);
    if (subfile_directory && !staging_move(recovery->directory, subfile_directory))
        return error_from_errno("cannot write %s", subfile_directory);
    if (staging_move(recovery->top, recovery->target))
        return NULL;

    struct error *error = error_from_errno("cannot write %s", recovery->target);
    if (subfile_directory)
        rename(subfile_directory, recovery->directory);
    return error;
}

static struct error *carry_out(struct recovery *recovery, const char *subfile_directory)
{
    progress_add(&recovery->progress, 0);
    TRY(open_staging(recovery));
    struct error *error = write_copy(recovery);

    /* That would explain any failure, and makes a success false. */
    TRY(error_prefer(output_check_unchanged(recovery->output), error));
    return publish(recovery, subfile_directory);
}

static struct error *explain_nothing_whole(const struct bp_output *output)
{
    const struct bp_fault *fault = output->faults.count ? output->faults.items : &output->active;
    if (!fault->file)
        return error_new("%s has no step, so there is nothing to recover", output->name);
    return error_new("%s has no whole step, so nothing was written: %s, byte %" PRIu64 ": %s",
                     output->name, fault->file->path, fault->offset, fault->detail);
}

struct error *bp_recover(const struct bp_recovery *request, struct buffer *account)
{
    const char *target = request->target;
    if (target)
        TRY(check_target(target, request));
    CLEANUP(output_release) struct bp_output output;
    struct error *error =
        output_inspect_in(&output, request->tree, request->input, request->is_deep);
    if (error)
        return error_within(error, "%s", output.name);

    const char *subfile_directory = target && has_subfile_directory(&output)
                                        ? arena_format(&output.arena, "%s.dir", target)
                                        : NULL;
    if (subfile_directory)
        TRY(check_free(subfile_directory));

    struct recovery recovery = {&output, target, .progress.report = request->progress};
    recovery_plan(&recovery);
    if (recovery.steps.count == 0) {
        recovery_add_account(&recovery, account);
        return explain_nothing_whole(&output);
    }

    error = request->is_dry_run ? NULL : carry_out(&recovery, subfile_directory);
    staging_remove(&recovery.staging);
    if (!error)
        recovery_add_account(&recovery, account);
    return error;
}
