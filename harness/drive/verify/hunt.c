#include "verify/hunt.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/table.h"
#include "run/progress.h"
#include "verify/diagnose.h"
#include "verify/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct device_hunt {
    sb_hunt *hunt;
    size_t backend;
    sb_bench bench;
    sb_progress progress;
    struct attempt {
        sb_test test;
        sb_result result;
    } * attempts;   /* by kernel, for the test in hand */
    bool has_tried; /* anything, in this round */
    double budget_seconds;
} device_hunt;

/* A fault that comes now and then must get its chance in the baseline too. */
static uint32_t baseline_launches(const sb_test *test)
{
    return (uint32_t)SB_MIN(((uint64_t)1 << 21) / (test->subject.items + 1), 500);
}

/* Failures that a baseline shares are not charged to the budget, but must end some time. */
enum { MOST_SHARED_BUDGETS = 4 };

static void announce(device_hunt *state, const sb_findings *findings, const sb_test *test,
                     const sb_result *result)
{
    sb_case_name name = sb_name_test(test);
    sb_progress_clear(&state->progress);
    sb_note("%s: first %s result of its kind at '%s', seed %" PRIu64, findings->kernel->name,
            sb_outcome_names[result->outcome], sb_make_printable(name.text), test->seed);
    sb_print_indented(stderr, result->message.text);
    sb_print_indented(stderr, sb_replay_command(state->hunt, findings, test));
}

static void count_too_slow(sb_findings *findings, const sb_test *test, double seconds)
{
    sb_count_not_run(findings, test);
    findings->seconds += seconds;
    if (findings->too_slow++ == 0)
        findings->first_too_slow = sb_intern(sb_name_test(test).text);
}

static bool count_result(device_hunt *state, sb_findings *findings, sb_test *test,
                         const sb_result *result, double started, sb_error *error)
{
    const double seconds = sb_seconds_now() - started;
    bool is_slow = false;
    if (result->outcome == SB_OUTCOME_HANG &&
        !sb_is_merely_slow(&state->bench, findings, test, &is_slow, error))
        return false;
    if (is_slow) {
        count_too_slow(findings, test, sb_seconds_now() - started);
        return true;
    }

    bool is_shared = false;
    if (sb_is_kernel_failure(result->outcome) &&
        !sb_try_baseline(&state->bench, *test, baseline_launches(test), &is_shared, error))
        return false;
    if (result->outcome == SB_OUTCOME_UNSUPPORTED &&
        !sb_weigh_refusal(&state->bench, test, result, error))
        return false;
    if (is_shared) {
        findings->shared_seconds += sb_seconds_now() - started;
        sb_count_shared(findings, test, result,
                        findings->shared_seconds > MOST_SHARED_BUDGETS * state->budget_seconds);
    } else if (sb_count_result(findings, test, result, seconds) && !state->hunt->is_quiet) {
        announce(state, findings, test, result);
    }
    return true;
}

static bool is_left_out(const device_hunt *state, sb_findings *findings, const sb_test *test)
{
    if (sb_has_given_up(findings, test) ||
        (state->hunt->stops_at_failure && findings->total.failed > 0))
        return true;
    if (state->budget_seconds == 0 ||
        findings->seconds + sb_expected_seconds(findings, sb_test_cost(test)) <
            state->budget_seconds)
        return false;
    if (findings->over_budget++ == 0)
        findings->first_over_budget = sb_intern(sb_name_test(test).text);
    return true;
}

static bool try_as_it_is(device_hunt *state, sb_findings *findings, sb_test *test,
                         sb_result *result, sb_error *error)
{
    result->outcome = SB_OUTCOME_OK;
    if (findings->kernel->backend != state->backend || !sb_applies_to(test, findings))
        return true;
    if (is_left_out(state, findings, test)) {
        sb_count_not_run(findings, test);
        return true;
    }

    const double started = sb_seconds_now();
    state->has_tried = true;
    if (!state->hunt->is_quiet)
        sb_progress_show(&state->progress, findings->kernel->name, sb_name_test(test).text);
    sb_drop_fatal_guards(findings, test);
    if (!sb_try_test(&state->bench, findings, test, result, error))
        return false;
    return result->outcome == SB_OUTCOME_UNSUPPORTED ||
           count_result(state, findings, test, result, started, error);
}

static bool try_substitute(device_hunt *state, sb_findings *findings, sb_test test,
                           sb_result *result, sb_error *error)
{
    const double started = sb_seconds_now();
    sb_test fitted = test;
    bool found = false;
    if (!sb_fit_test(&state->bench, findings, &fitted, &found, error))
        return false;
    if (found && sb_reclass_if_unpadded(&fitted) && !sb_passes_filters(state->hunt, &fitted))
        return count_result(state, findings, &test, result, started, error);
    if (found && !sb_try_test(&state->bench, findings, &fitted, result, error))
        return false;
    if (result->outcome == SB_OUTCOME_UNSUPPORTED)
        fitted.class = test.class;
    return count_result(state, findings, &fitted, result, started, error);
}

/* Substitutes come last, so that the kernels before them share one input and one proof. */
static bool run_test(device_hunt *state, const sb_test *test, sb_error *error)
{
    const sb_hunt *hunt = state->hunt;
    struct attempt *attempts = state->attempts;
    /* Showing a small failure costs nothing, and it is printed as soon as it is met. */
    state->bench.explains = test->subject.items <= 4096;
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        attempts[i].test = *test;
        if (!try_as_it_is(state, &hunt->findings[i], &attempts[i].test, &attempts[i].result, error))
            return false;
    }
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        if (attempts[i].result.outcome == SB_OUTCOME_UNSUPPORTED &&
            !try_substitute(state, &hunt->findings[i], attempts[i].test, &attempts[i].result,
                            error))
            return false;
    }
    state->bench.explains = false;
    return true;
}

static bool run_round(device_hunt *state, uint64_t seed, double deadline, sb_error *error)
{
    const sb_suite suite = sb_plan_hunt(state->hunt, state->backend, seed);
    state->progress = (sb_progress){0};
    state->has_tried = false;
    for (size_t i = 0; i < suite.count; i++)
        sb_progress_expect(&state->progress, sb_test_cost(&suite.tests[i]));

    bool ok = true;
    for (size_t i = 0; ok && i < suite.count && sb_seconds_now() < deadline; i++) {
        ok = run_test(state, &suite.tests[i], error);
        sb_progress_advance(&state->progress, sb_test_cost(&suite.tests[i]));
    }
    sb_progress_clear(&state->progress);
    free(suite.tests);
    return ok;
}

/* Only the budget cuts the first round short, and only the deadline the others. */
static bool hunt_on_device(sb_hunt *hunt, size_t backend, double deadline, sb_error *error)
{
    device_hunt state = {hunt,
                         backend,
                         {{&hunt->catalog.backends[backend]},
                          hunt->settings.timeout_seconds,
                          hunt->against_contract,
                          .baseline = hunt->baseline},
                         .budget_seconds = hunt->budget_seconds,
                         .attempts =
                             sb_allocate_zeroed(hunt->kernel_count, sizeof(struct attempt))};
    bool ok = sb_ask_for_thresholds(hunt, backend, &state.bench.runner, error) &&
              run_round(&state, hunt->settings.seed, INFINITY, error);
    state.budget_seconds = 0;
    for (uint64_t round = 1; ok && state.has_tried && sb_seconds_now() < deadline; round++)
        ok = run_round(&state, sb_random_at(hunt->settings.seed, round) >> 32, deadline, error);

    for (size_t i = 0; i < hunt->kernel_count; i++) {
        sb_findings *findings = &hunt->findings[i];
        if (findings->kernel->backend != backend)
            continue;
        if (sb_count_all(&findings->of[SB_COMPOSED].counts) > 0)
            findings->coverage =
                sb_measure_coverage(&findings->pairs, sb_chosen_device(state.bench.runner.backend),
                                    hunt->depth, sb_padding_of(findings));
        ok = ok && sb_diagnose(&state.bench, findings, hunt->shrink_seconds, hunt->failures_folder,
                               error);
        if (!ok)
            sb_merge_by_kind(findings);
    }
    sb_runner_stop(&state.bench.runner);
    free(state.attempts);
    return ok;
}

bool sb_run_hunt(sb_hunt *hunt, sb_error *error)
{
    const double end = sb_seconds_now() + hunt->seconds;
    size_t devices_left = 0;
    for (size_t backend = 0; backend < hunt->catalog.backend_count; backend++)
        devices_left += sb_hunts_on(hunt, backend);

    for (size_t backend = 0; devices_left > 0; backend++) {
        if (!sb_hunts_on(hunt, backend))
            continue;
        const double now = sb_seconds_now();
        if (hunt_on_device(hunt, backend, now + (end - now) / (double)devices_left--, error))
            continue;
        if (error->code != SB_EXIT_MACHINE) {
            for (size_t i = 0; i < hunt->kernel_count; i++)
                hunt->findings[i].was_cut_short = true;
            return false;
        }
        sb_note("%s", error->text);
        hunt->lost_devices++;
    }
    return true;
}

void sb_hunt_free(sb_hunt *hunt)
{
    for (size_t i = 0; i < hunt->kernel_count; i++)
        free(hunt->findings[i].causes);
    free(hunt->findings);
    free(hunt->filters.items);
    free(hunt->given);
    sb_catalog_free(&hunt->catalog);
}
