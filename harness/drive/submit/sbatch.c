#include "submit/submission.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

typedef struct slurm_job {
    const char *name;
    const char *log; /* a pattern in sbatch's notation */
    const char *script;
    const char *own_option; /* comes last, so that it wins over the user's */
    bool is_last;
} slurm_job;

static void print_log_option(FILE *stream, const char *folder, const char *pattern)
{
    char *doubled = sb_allocate_zeroed(2 * strlen(folder) + 1, 1);
    for (char *end = doubled; *folder; folder++) {
        *end++ = *folder;
        if (*folder == '%')
            *end++ = '%';
    }
    sb_print_shell_word(stream, sb_intern_format("--output=%s/%s", doubled, pattern));
    free(doubled);
}

/* Both jobs get the user's options, since a site may refuse a job without its account or GPU. */
static const char *sbatch_command(const sb_submission *submission, const slurm_job *job)
{
    sb_draft draft;
    FILE *stream = sb_begin_draft(&draft);
    fprintf(stream, "sbatch --parsable --requeue --open-mode=append --job-name=%s ", job->name);
    print_log_option(stream, submission->folder, job->log);

    const sb_strings *options = &submission->arguments->rest;
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (!job->is_last && (strcmp(option, "--wait") == 0 || strcmp(option, "-W") == 0))
            continue;
        fputc(' ', stream);
        sb_print_shell_word(stream, option);
    }
    fprintf(stream, " %s -- ", job->own_option);
    sb_print_shell_word(stream, sb_intern_format("%s/%s", submission->folder, job->script));
    return sb_finish_draft(&draft);
}

/* Leaves the id 0 unless the job was queued. */
static bool call_sbatch(const char *command, uint64_t *id, sb_error *error)
{
    enum { SHELL_FOUND_NO_PROGRAM = 127 };
    fflush(stdout);
    // NOLINTNEXTLINE(cert-env33-c): every word is quoted, and this is what --dry-run prints
    FILE *answer = sb_allocated(popen(command, "re"));
    for (char line[256]; fgets(line, sizeof line, answer);)
        *id = *id ? *id : strtoull(line, NULL, 10);

    const int status = pclose(answer);
    if (*id != 0)
        return status == 0 ||
               sb_raise(error, SB_EXIT_MACHINE, "job %" PRIu64 " failed; its log says why", *id);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SHELL_FOUND_NO_PROGRAM)
        return sb_raise(error, SB_EXIT_MACHINE,
                        "sbatch is not on PATH; submit from a machine of a Slurm cluster, or use "
                        "`run --shard` and `merge`");
    return sb_raise(error, SB_EXIT_MACHINE, "sbatch queued no job for: %s", command);
}

static const char *array_command(const sb_submission *submission)
{
    const char *limit =
        submission->at_once ? sb_intern_format("%%%" PRIu64, submission->at_once) : "";
    const slurm_job job = {
        "sortbench", "shard-%a.log", SB_TASK_SCRIPT,
        sb_intern_format("--array=0-%" PRIu64 "%s", submission->shards - 1, limit)};
    return sbatch_command(submission, &job);
}

/* "afterany", since a task that finds a wrong kernel fails, and its results are wanted too. */
static const char *merge_command(const sb_submission *submission, const char *array_id)
{
    const slurm_job job = {"sortbench-merge", "merge.log", SB_MERGE_SCRIPT,
                           sb_intern_format("--dependency=afterany:%s", array_id), true};
    return sbatch_command(submission, &job);
}

bool sb_queue_jobs(const sb_submission *submission, bool is_dry, sb_error *error)
{
    if (is_dry) {
        printf("array=$(%s)\n%s\n", array_command(submission),
               merge_command(submission, "\"${array%%;*}\""));
        return true;
    }

    uint64_t array_id = 0;
    uint64_t merge_id = 0;
    if (!call_sbatch(array_command(submission), &array_id, error))
        return false;
    printf("Job %" PRIu64 " runs %" PRIu64 " shard%s, with logs and stores in %s\n", array_id,
           submission->shards, sb_plural(submission->shards), submission->folder);

    const char *command = merge_command(submission, sb_intern_format("%" PRIu64, array_id));
    const bool ok = call_sbatch(command, &merge_id, error);
    if (merge_id != 0)
        printf("Job %" PRIu64 " then merges them into %s, under the label %s\n", merge_id,
               submission->store, submission->label);
    else
        sb_note("once the shards have run, merge them with: sh %s/%s", submission->folder,
                SB_MERGE_SCRIPT);
    return ok;
}
