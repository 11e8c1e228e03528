/* sortbench submit: a sweep as a Slurm job array, and a job that merges its stores. */
#include "commands/commands.h"

#include "base/files.h"
#include "run/schedule.h"
#include "submit/submission.h"

#include <time.h>
#include <unistd.h>

/* Kernels and devices are left to the tasks, since a login node seldom has the GPU. */
static bool check_sweep(const sb_arguments *arguments, uint64_t shards, sb_error *error)
{
    const char *path = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL;
    sb_schedule schedule = {0};
    const bool ok =
        sb_load_config(path, &arguments->options, &schedule.config, error) &&
        sb_settings_of(&schedule.config, &schedule.settings, error) &&
        sb_make_plan(&schedule.config, &schedule.plan, error) &&
        (shards <= schedule.plan.case_count ||
         sb_reject(error, "--shards: the sweep has only %zu case%s, and a case is never split",
                   schedule.plan.case_count, sb_plural(schedule.plan.case_count)));
    sb_schedule_free(&schedule);
    return ok;
}

static bool check_files(const sb_submission *submission, sb_error *error)
{
    const sb_strings *plugins = sb_flag_values(submission->arguments, "plugin");
    for (size_t i = 0; i < plugins->count; i++) {
        if (access(plugins->items[i], R_OK) != 0)
            return sb_raise_file(error, "read the plugin", plugins->items[i]);
    }
    if (access(submission->store, F_OK) != 0)
        return true;
    sb_store store;
    const bool ok = sb_store_open(submission->store, SB_STORE_READ, &store, error);
    sb_store_close(&store);
    return ok;
}

static bool check_sbatch_options(const sb_strings *options, sb_error *error)
{
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (sb_starts_with(option, "--array") || sb_starts_with(option, "-a") ||
            sb_starts_with(option, "--wrap"))
            return sb_reject(error,
                             "'%s': submit makes the array and its script; use --shards and "
                             "--at-once",
                             option);
    }
    return true;
}

static const char *unique_name(void)
{
    const time_t now = time(NULL);
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime(&now));
    return sb_intern_format("submit-%s-%d", stamp, getpid());
}

static bool submit(const sb_arguments *arguments, sb_error *error)
{
    if (!sb_flag_given(arguments, "shards") ||
        (arguments->operands.count == 0 && arguments->options.of[SB_AXIS_OP].count == 0))
        return sb_reject(error, "submit needs a sweep and --shards; for example: %s",
                         arguments->command->example);

    const char *name = unique_name();
    const char *store = sb_store_path(arguments);
    sb_submission submission = {.arguments = arguments,
                                .store = store,
                                .folder = sb_intern_format("%s/%s", sb_folder_of(store), name),
                                .label = sb_flag_value(arguments, "label", name)};
    return sb_flag_count(arguments, "shards", 1, SB_MOST_SHARDS, &submission.shards, error) &&
           sb_flag_count(arguments, "at-once", 1, SB_MOST_SHARDS, &submission.at_once, error) &&
           check_sbatch_options(&arguments->rest, error) &&
           check_sweep(arguments, submission.shards, error) && check_files(&submission, error) &&
           sb_write_job_scripts(&submission, error) &&
           sb_queue_jobs(&submission, sb_flag_given(arguments, "dry-run"), error);
}

static const sb_flag flags[] = {
    {"shards", "N", "how many tasks to split the sweep into"},
    {"at-once", "N", "the most tasks to run at one time (default: no limit)"},
    {"db", "FILE", "the store that the shards are merged into (default " SB_DEFAULT_STORE ")"},
    {"baseline", "KERNEL", "also run this kernel on every case"},
    SB_FLAG_LABEL,
    SB_FLAG_COMMIT,
    SB_FLAG_PLUGIN,
    SB_FLAG_DEVICE,
    {"dry-run", NULL, "write the job scripts and print the sbatch commands, but queue nothing"},
    {0},
};

const sb_command sb_submit_command = {
    .name = "submit",
    .operands = "[CONFIG]",
    .summary = "Run a sweep as a Slurm job array; words after -- go to sbatch",
    .example = "sortbench submit configs/sort.yaml --shards 8 -- --partition=gpu --gpus=1",
    .flags = flags,
    .options = SB_SWEEP_OPTIONS | SB_SETTING_OPTIONS,
    .most_operands = 1,
    .passes_rest_on = true,
    .run = submit,
};
