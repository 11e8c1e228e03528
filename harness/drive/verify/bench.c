#include "verify/bench.h"

#include "axes/limits.h"
#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/*
 * A first launch may compile for long, and so may any on a software driver. Once a kernel has hung,
 * there is less reason to wait for it. The rest grows with the case, at the kernel's own speed.
 */
static double timeout_for(const sb_bench *bench, const sb_findings *findings, const sb_test *test)
{
    const uint32_t kind = sb_chosen_device(bench->runner.backend)->kind;
    const double items = (double)test->subject.items;
    const double allowance =
        4 * findings->slowest_pass + items / 0x1p20 + 16 * sb_expected_seconds(findings, items + 1);
    if (bench->timeout_seconds > 0)
        return bench->timeout_seconds;
    if (findings->has_hung)
        return 1 + allowance;
    if (kind == SB_DEVICE_CPU)
        return 10 + allowance;
    return (kind != SB_DEVICE_SOFTWARE && findings->total.passed > 0 ? 30 : 60) + allowance;
}

bool sb_try_test(sb_bench *bench, const sb_findings *findings, const sb_test *test,
                 sb_result *result, sb_error *error)
{
    sb_runner *runner = &bench->runner;
    const uint32_t size = test->conditions.subgroup_size;
    if (size &&
        (size & (size - 1) || !(size & sb_chosen_device(runner->backend)->subgroup_sizes))) {
        *result = (sb_result){SB_OUTCOME_UNSUPPORTED};
        sb_fail(&result->message, SB_UNSUPPORTED, "the device offers no subgroups of %u", size);
        return true;
    }
    /* Shrinking one axis may rule out the value of another. */
    sb_error impossible;
    size_t blamed = 0;
    if (!sb_check_axes(&test->subject, &blamed, &impossible)) {
        *result = (sb_result){SB_OUTCOME_UNSUPPORTED};
        sb_fail(&result->message, SB_UNSUPPORTED, "%s", impossible.text);
        return true;
    }
    if (runner->subgroup_size != size)
        sb_runner_stop(runner);
    runner->subgroup_size = size;

    sb_trial trial = sb_trial_of(test);
    trial.settings.timeout_seconds = timeout_for(bench, findings, test);
    trial.stress.against_contract = bench->against_contract;
    trial.stress.explains = bench->explains;
    if (!sb_runner_start(runner, error) ||
        !sb_runner_try(runner, findings->kernel, &trial, result, error))
        return false;
    free(result->samples);
    result->samples = NULL;
    return true;
}

/* On plain keys, since keys that make a kernel quadratic are a fault of its own. */
static sb_test plain_part_of(const sb_test *test, uint64_t parts)
{
    sb_test part = {.subject = test->subject,
                    .seed = test->seed,
                    .conditions.subgroup_size = test->conditions.subgroup_size};
    sb_case *subject = &part.subject;
    *(subject->n >= 4 * parts ? &subject->n : &subject->rows) /= parts;
    subject->k = SB_MIN((subject->k + parts - 1) / parts, subject->n);
    subject->items = subject->rows * subject->n * subject->inner;
    subject->dist = sb_intern("uniform");
    return part;
}

/* The faster of two runs, since the first may compile. 0 if the part fails. */
static bool time_part(sb_bench *bench, const sb_findings *findings, const sb_test *part,
                      double *seconds, sb_error *error)
{
    *seconds = INFINITY;
    for (int run = 0; run < 2 && *seconds > 0; run++) {
        sb_result result;
        const double started = sb_seconds_now();
        if (!sb_try_test(bench, findings, part, &result, error))
            return false;
        *seconds = result.outcome == SB_OUTCOME_OK ? fmin(*seconds, sb_seconds_now() - started) : 0;
    }
    return true;
}

/* Only the last doubling is taken on trust, so a kernel that grows linearly has no excuse. */
bool sb_is_merely_slow(sb_bench *bench, const sb_findings *findings, const sb_test *test,
                       bool *is_slow, sb_error *error)
{
    enum { MARGIN = 2 };
    *is_slow = false;
    if (bench->timeout_seconds > 0 || test->subject.items < 4096 || test->subject.input.name ||
        sb_has_row_files(&test->subject))
        return true;

    const double deadline = SB_MAX(timeout_for(bench, findings, test), 10);
    for (uint64_t parts = 8; !*is_slow; parts /= 2) {
        const sb_test part = plain_part_of(test, parts);
        double seconds = 0;
        if (!time_part(bench, findings, &part, &seconds, error))
            return false;
        if (MARGIN * (double)(parts * parts) * seconds <= deadline)
            break;
        *is_slow = MARGIN * 2 * 2 * seconds > deadline;
    }
    return true;
}

bool sb_try_baseline(const sb_bench *bench, sb_test test, uint32_t launches, bool *fails,
                     sb_error *error)
{
    sb_baseline *baseline = bench->baseline;
    sb_result result = {SB_OUTCOME_OK};
    test.conditions.repeats = SB_MAX(test.conditions.repeats, launches);
    if (baseline && !sb_try_test(&baseline->bench, &baseline->findings, &test, &result, error))
        return false;
    if (result.outcome == SB_OUTCOME_HANG)
        baseline->findings.has_hung = true;
    *fails = sb_is_kernel_failure(result.outcome);
    return true;
}

bool sb_weigh_refusal(const sb_bench *bench, const sb_test *test, const sb_result *refusal,
                      sb_error *error)
{
    sb_baseline *baseline = bench->baseline;
    sb_result result;
    if (!baseline || baseline->refusal.message || baseline->findings.has_hung)
        return true;
    if (!sb_try_test(&baseline->bench, &baseline->findings, test, &result, error))
        return false;
    baseline->findings.has_hung = result.outcome == SB_OUTCOME_HANG;
    if (result.outcome == SB_OUTCOME_OK)
        baseline->refusal = sb_failure_of(test, refusal);
    return true;
}

static bool ask_for_substitute(sb_bench *bench, const sb_findings *findings, sb_test *test,
                               bool *found, sb_error *error)
{
    sb_trial trial = sb_trial_of(test);
    trial.settings.timeout_seconds = timeout_for(bench, findings, test);
    if (!sb_runner_substitute(&bench->runner, findings->kernel, &trial, found, error))
        return false;
    test->subject = trial.subject;
    return true;
}

/* The same segments as plain dense rows, or if they are that already, as ragged ones. */
static sb_test reformed(sb_test test)
{
    sb_case *subject = &test.subject;
    const bool is_plain = !subject->segments.name && subject->inner == 1;
    subject->segments.name = is_plain ? sb_intern("uniform") : NULL;
    subject->rows *= subject->inner;
    subject->inner = 1;
    subject->k = SB_MIN(subject->k, subject->n);
    test.leeway.is_reformed = true;
    return test;
}

static sb_test with_windows(sb_test test, const char *lengths, const char *starts)
{
    test.subject.lengths.name = sb_intern(lengths);
    test.subject.starts.name = sb_intern(starts);
    test.leeway.is_reformed = true;
    return test;
}

bool sb_fit_test(sb_bench *bench, const sb_findings *findings, sb_test *test, bool *found,
                 sb_error *error)
{
    *found = false;
    if (!test->leeway.ops || !sb_may_take_substitute(findings, test))
        return true;
    if (!ask_for_substitute(bench, findings, test, found, error))
        return false;
    sb_test other = *test;
    if (!*found && test->leeway.in_form) {
        other = reformed(*test);
        if (!ask_for_substitute(bench, findings, &other, found, error))
            return false;
    }
    /* A kernel that takes lengths may take nothing else, and may need starts too. */
    const uint64_t capabilities =
        test->conditions.is_timed ? 0 : findings->kernel->offered.capabilities;
    const bool has_lengths = test->subject.lengths.name;
    if (!*found && !has_lengths && (capabilities & SB_TAKES_LENGTHS)) {
        other = with_windows(*test, "full", test->subject.starts.name);
        if (!ask_for_substitute(bench, findings, &other, found, error))
            return false;
    }
    if (!*found && !test->subject.starts.name && (capabilities & SB_TAKES_STARTS)) {
        const char *lengths = capabilities & SB_TAKES_LENGTHS ? "most" : NULL;
        other = with_windows(*test, has_lengths ? test->subject.lengths.name : lengths, "uniform");
        if (!ask_for_substitute(bench, findings, &other, found, error))
            return false;
    }
    *test = *found ? other : *test;
    return true;
}
