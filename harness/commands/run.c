/* sortbench run: verify, time and store a sweep. */
#include "commands/commands.h"

#include "run/profile.h"
#include "run/sweep.h"
#include "show/show.h"
#include "store/selection.h"

#include <inttypes.h>

static void print_plan(const sb_schedule *schedule)
{
    size_t cases = 0;
    size_t jobs = 0;
    for (size_t number = 0; number < schedule->plan.case_count; number++) {
        const size_t jobs_before = jobs;
        for (size_t kernel = 0; kernel < schedule->catalog.kernel_count; kernel++) {
            if (!*sb_job(schedule, number, kernel))
                continue;
            if (jobs++ == jobs_before) {
                sb_case_name name = sb_name_case(&schedule->plan.cases[number]);
                printf("%-48s ", sb_make_printable(name.text));
            }
            printf(" %s", schedule->catalog.kernels[kernel].name);
        }
        if (jobs > jobs_before) {
            putchar('\n');
            cases++;
        }
    }
    printf("%zu case%s, %zu result%s to measure", cases, sb_plural(cases), jobs, sb_plural(jobs));
    if (schedule->plan.dropped > 0)
        printf(", %zu dropped because k > n", schedule->plan.dropped);
    putchar('\n');
}

static bool start_run(sb_schedule *schedule, const sb_run_facts *facts, bool resumes,
                      sb_store *store, int64_t *run_id, sb_tally *tally, sb_error *error)
{
    if (resumes && !sb_find_run_to_resume(store, facts, run_id, error))
        return false;
    if (*run_id != 0) {
        sb_note("resuming run %" PRId64, *run_id);
        return sb_skip_stored_jobs(schedule, store, *run_id, tally, error);
    }
    if (resumes)
        sb_note("no run in %s has this sweep, build, thread count and label, so this is a new one",
                store->path);
    return sb_record_run(store, facts, run_id, error);
}

static bool conclude(const sb_tally *tally, sb_error *error)
{
    size_t failures = 0;
    for (sb_outcome outcome = 0; outcome < SB_OUTCOME_COUNT; outcome++)
        failures += sb_is_kernel_failure(outcome) ? tally->outcomes[outcome] : 0;
    if (failures > 0)
        return sb_raise(error, SB_EXIT_KERNEL_FAILED, "%zu result%s failed, and got no time",
                        failures, sb_plural(failures));
    if (tally->unopened_devices > 0)
        return sb_raise(error, SB_EXIT_MACHINE,
                        "a device could not be opened; --resume runs what it left out");
    /* A shard with no cases at all has done its part. */
    return tally->outcomes[SB_OUTCOME_OK] > 0 || tally->outcomes[SB_OUTCOME_UNSUPPORTED] == 0 ||
           sb_raise(error, SB_EXIT_MACHINE, "nothing could run: every case was unsupported");
}

static bool run_into_store(sb_schedule *schedule, const sb_run_facts *facts, bool resumes,
                           sb_store *store, sb_error *error)
{
    int64_t run_id = 0;
    sb_tally tally = {0};
    if (!start_run(schedule, facts, resumes, store, &run_id, &tally, error))
        return false;
    if (!sb_run_sweep(schedule, store, run_id, &tally, error)) {
        if (error->code != SB_EXIT_BAD_INPUT)
            SB_ADD_TEXT(error->text, ". The same command with --resume finishes run %" PRId64,
                        run_id);
        return false;
    }
    const sb_show_options table = {schedule->baseline, .baseline_may_be_absent = true};
    if ((tally.unopened_devices == 0 && !sb_record_finish(store, run_id, error)) ||
        !sb_select_run(store, run_id, error) || !sb_show_results(store, table, error))
        return false;
    if (schedule->plan.dropped > 0)
        printf("%zu dropped because k > n\n", schedule->plan.dropped);
    printf("Run %" PRId64 " is in %s\n", run_id, store->path);
    return conclude(&tally, error);
}

static bool run_schedule(const sb_arguments *arguments, sb_schedule *schedule, sb_shard shard,
                         sb_error *error)
{
    const bool is_dry = sb_flag_given(arguments, "dry-run");
    sb_run_facts facts = sb_facts_of(arguments, &schedule->config, &schedule->settings);
    facts.plan_digest = is_dry ? NULL : sb_schedule_digest(schedule);
    facts.shard = shard;
    if (shard.count > 1)
        sb_keep_shard(schedule, shard);
    if (is_dry) {
        print_plan(schedule);
        return true;
    }
    if (sb_flag_given(arguments, "profile"))
        return sb_profile(schedule, error);
    if (!sb_digest_build(schedule, &facts.plugins_digest, error))
        return false;

    /* A shard may be resumed on another machine, which a write-ahead log does not allow. */
    sb_store store;
    const bool ok =
        sb_store_open(sb_store_path(arguments), SB_STORE_WRITE, &store, error) &&
        (sb_flag_given(arguments, "shard") || sb_store_start_logging(&store, error)) &&
        run_into_store(schedule, &facts, sb_flag_given(arguments, "resume"), &store, error);
    sb_store_close(&store);
    return ok;
}

static bool run(const sb_arguments *arguments, sb_error *error)
{
    if (arguments->operands.count == 0 && arguments->options.of[SB_AXIS_OP].count == 0)
        return sb_reject(error, "run needs a sweep file, or at least --op and --n; for example: %s",
                         arguments->command->example);
    sb_shard shard;
    if (!sb_parse_shard(sb_flag_value(arguments, "shard", "0/1"), &shard, error))
        return false;

    sb_schedule schedule;
    const bool ok = sb_make_schedule(arguments, &schedule, error) &&
                    run_schedule(arguments, &schedule, shard, error);
    sb_schedule_free(&schedule);
    return ok;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    SB_FLAG_LABEL,
    SB_FLAG_COMMIT,
    SB_FLAG_PLUGIN,
    SB_FLAG_DEVICE,
    {"baseline", "KERNEL", "also run this kernel, and give speed-ups over it"},
    {"resume", NULL, "finish the latest run of this same sweep, or start it"},
    {"dry-run", NULL, "list the cases and kernels, and run nothing"},
    {"profile", NULL, "launch each case once, with no flush or blocker, and store nothing"},
    {"shard", "I/N", "run only part I of N, counting from 0"},
    {0},
};

const sb_command sb_run_command = {
    .name = "run",
    .operands = "[CONFIG]",
    .summary = "Verify, time and store a sweep",
    .example = "sortbench run --op sort --dtype u32,f32 --n 2^10..2^20:x4 --kernel '*/auto'",
    .flags = flags,
    .options = SB_SWEEP_OPTIONS | SB_SETTING_OPTIONS,
    .most_operands = 1,
    .run = run,
};
