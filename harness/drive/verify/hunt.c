#include "verify/hunt.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/random.h"
#include "base/table.h"
#include "run/progress.h"
#include "verify/diagnose.h"
#include "verify/report.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool sb_filter_matches(const char *glob, const sb_test *test)
{
    return sb_same_name(glob, sb_class_names[test->class]) ||
           (strpbrk(glob, "*?") && fnmatch(glob, sb_name_test(test).text, FNM_CASEFOLD) == 0);
}

static bool is_wanted(const sb_hunt *hunt, const sb_test *test)
{
    bool matches = hunt->filters.count == 0;
    for (size_t i = 0; !matches && i < hunt->filters.count; i++)
        matches = sb_filter_matches(hunt->filters.items[i], test);
    return matches && (hunt->shard.count == 1 ||
                       sb_digest_text(test->seed, sb_name_test(test).text) % hunt->shard.count ==
                           hunt->shard.index);
}

static uint64_t padding_of(const sb_findings *findings)
{
    return findings->kernel->offered.capabilities & SB_PADDING_CAPABILITIES;
}

static bool is_capturable(const sb_findings *findings)
{
    return findings->kernel->offered.traits.flags & SB_CAPTURABLE;
}

static bool applies_to(const sb_test *test, const sb_findings *findings)
{
    const uint64_t *next = findings->thresholds;
    while (*next && *next != test->threshold)
        next++;
    return *next == test->threshold &&
           (test->class != SB_GRAPH_REPLAY || is_capturable(findings)) &&
           !(test->has_stand_in && (padding_of(findings) & SB_TAKES_LENGTHS)) &&
           (!test->capabilities || test->capabilities == padding_of(findings));
}

static bool applies_to_any(const sb_hunt *hunt, size_t backend, const sb_test *test)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        if (hunt->findings[i].kernel->backend == backend && applies_to(test, &hunt->findings[i]))
            return true;
    }
    return false;
}

sb_coverage sb_coverage_of_plan(const sb_hunt *hunt, size_t backend, const sb_suite *suite)
{
    sb_pairs pairs = {0};
    uint64_t capabilities = 0;
    for (size_t i = 0; i < suite->count; i++)
        sb_add_pairs(&pairs, &suite->tests[i]);
    for (size_t i = 0; i < hunt->kernel_count; i++)
        capabilities |=
            hunt->findings[i].kernel->backend == backend ? padding_of(&hunt->findings[i]) : 0;
    return sb_measure_coverage(&pairs, suite->device, hunt->depth, capabilities);
}

static bool may_want_covers(const sb_hunt *hunt)
{
    bool may = hunt->filters.count == 0 || hunt->focus_count > 0;
    for (size_t i = 0; i < hunt->filters.count; i++) {
        const char *glob = hunt->filters.items[i];
        may = may || strpbrk(glob, "*?");
        for (sb_class class = 0; class < SB_CLASS_COUNT; class ++)
            may = may || (sb_is_composed(class) && sb_same_name(glob, sb_class_names[class]));
    }
    return may;
}

sb_suite sb_plan_hunt(const sb_hunt *hunt, size_t backend, uint64_t seed)
{
    sb_suite suite = {hunt->depth, seed, sb_chosen_device(&hunt->catalog.backends[backend]),
                      .skips_covers = !may_want_covers(hunt)};
    const bool wants_suite = hunt->given_count == 0 || hunt->filters.count > 0;
    if (wants_suite)
        sb_add_suite_tests(&suite, 0);
    for (size_t i = 0; wants_suite && i < hunt->kernel_count; i++) {
        const sb_known_kernel *kernel = hunt->findings[i].kernel;
        for (const uint64_t *next = hunt->findings[i].thresholds;
             kernel->backend == backend && *next; next++)
            sb_add_suite_tests(&suite, *next);
    }

    for (size_t i = 0; wants_suite && i < hunt->kernel_count; i++) {
        const uint64_t capabilities = padding_of(&hunt->findings[i]);
        bool is_new = capabilities && hunt->findings[i].kernel->backend == backend;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= padding_of(&hunt->findings[earlier]) != capabilities ||
                      hunt->findings[earlier].kernel->backend != backend;
        if (is_new) {
            sb_add_padded_copies(&suite, capabilities);
            sb_add_padded_tests(&suite, capabilities);
        }
    }
    sb_add_focused_tests(&suite, hunt->focus, hunt->focus_count);
    bool wants_captures = false;
    for (size_t i = 0; i < hunt->kernel_count; i++)
        wants_captures |=
            hunt->findings[i].kernel->backend == backend && is_capturable(&hunt->findings[i]);
    if (wants_suite && wants_captures)
        sb_add_captured_tests(&suite);

    size_t kept = 0;
    for (size_t i = 0; i < suite.count; i++) {
        if (applies_to_any(hunt, backend, &suite.tests[i]) && is_wanted(hunt, &suite.tests[i]))
            suite.tests[kept++] = suite.tests[i];
    }
    suite.count = kept;
    for (size_t i = 0; i < hunt->given_count; i++) {
        SB_APPEND(suite.tests, suite.count, hunt->given[i]);
        suite.tests[suite.count - 1].seed = seed;
    }
    sb_order_suite(&suite);
    return suite;
}

bool sb_hunts_on(const sb_hunt *hunt, size_t backend)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        if (hunt->findings[i].kernel->backend == backend)
            return true;
    }
    return false;
}

bool sb_ask_for_thresholds(sb_hunt *hunt, size_t backend, sb_runner *runner, sb_error *error)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        sb_findings *findings = &hunt->findings[i];
        if (findings->kernel->backend == backend &&
            !sb_runner_thresholds(runner, findings->kernel, findings->thresholds, error))
            return false;
    }
    return true;
}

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
    /* A substitute with no padded axis left says nothing of padded calls. */
    if (test->class == SB_PADDED_CALLS && result->outcome != SB_OUTCOME_UNSUPPORTED &&
        !sb_lacking_capability(&test->subject, ~(uint64_t)SB_PADDING_CAPABILITIES))
        test->class = SB_COMPOSED;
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
    if (findings->kernel->backend != state->backend || !applies_to(test, findings))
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
    bool found = false;
    if (!sb_fit_test(&state->bench, findings, &test, &found, error) ||
        (found && !sb_try_test(&state->bench, findings, &test, result, error)))
        return false;
    return count_result(state, findings, &test, result, started, error);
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
                                    hunt->depth, padding_of(findings));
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
