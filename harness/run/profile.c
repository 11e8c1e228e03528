#include "run/profile.h"

#include "plugins/runner.h"

#include <stdlib.h>

static bool launch_once(const sb_schedule *schedule, const sb_known_kernel *kernel,
                        sb_outcome *outcome, sb_error *error)
{
    sb_trial trial = {schedule->plan.cases[0], schedule->settings};
    trial.settings.sampling.max_samples = 0;
    sb_runner runner = {.backend = &schedule->catalog.backends[kernel->backend]};
    sb_result result = {0};
    const bool ok =
        sb_runner_start(&runner, error) && sb_runner_try(&runner, kernel, &trial, &result, error);
    sb_runner_stop(&runner);
    free(result.samples);
    if (!ok)
        return false;

    *outcome = result.outcome;
    printf("%s  %s  %s\n", sb_outcome_names[result.outcome], kernel->name,
           sb_name_case(&trial.subject).text);
    if (result.message.text[0])
        printf("  %s\n", result.message.text);
    return true;
}

bool sb_profile(const sb_schedule *schedule, sb_error *error)
{
    if (schedule->plan.case_count != 1)
        return sb_reject(error,
                         "--profile takes one case, and this is %zu; give each axis one value",
                         schedule->plan.case_count);

    size_t launched = 0;
    size_t failed = 0;
    for (size_t kernel = 0; kernel < schedule->catalog.kernel_count; kernel++) {
        sb_outcome outcome = SB_OUTCOME_UNSUPPORTED;
        if (*sb_job(schedule, 0, kernel) &&
            !launch_once(schedule, &schedule->catalog.kernels[kernel], &outcome, error))
            return false;
        launched += outcome != SB_OUTCOME_UNSUPPORTED;
        failed += sb_is_kernel_failure(outcome);
    }
    if (failed > 0)
        return sb_raise(error, SB_EXIT_KERNEL_FAILED, "%zu kernel%s failed", failed,
                        sb_plural(failed));
    return launched > 0 ||
           sb_raise(error, SB_EXIT_MACHINE, "nothing could run: the case was unsupported");
}
