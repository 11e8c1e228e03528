/*
 * Compares the two sides' promises beyond the sweep. A kernel may refuse a case or change its
 * traits in `supports`, so both are asked about each case of the verifier's suite. Nothing is
 * launched.
 */
#include "gate/gate.h"

#include "base/memory.h"
#include "verify/pairwise.h"
#include "verify/suite.h"

#include <stdlib.h>

typedef struct survey {
    sb_gate *gate;
    sb_comparison model; /* the two kernels */
    sb_runner runners[SB_SIDE_COUNT];
    sb_promises shown; /* each kind of loss gets one row */
    bool has_failed;   /* the verifier reports that, and each crash costs a new worker */
} survey;

static bool ask(survey *state, sb_side side, const sb_trial *trial, sb_result *answer,
                sb_error *error)
{
    const bool ok = sb_runner_ask_traits(&state->runners[side], state->model.sides[side].kernel,
                                         trial, answer, error);
    state->has_failed |=
        ok && (answer->outcome == SB_OUTCOME_CRASH || answer->outcome == SB_OUTCOME_HANG);
    return ok;
}

/* A narrow kernel takes few of the suite's cases as they are. */
static bool ask_baseline(survey *state, sb_trial *trial, sb_result *answer, sb_error *error)
{
    if (!ask(state, SB_BASELINE, trial, answer, error))
        return false;
    if (answer->outcome != SB_OUTCOME_UNSUPPORTED || !trial->leeway.ops)
        return true;
    bool found = false;
    return sb_runner_substitute(&state->runners[SB_BASELINE],
                                state->model.sides[SB_BASELINE].kernel, trial, &found, error) &&
           (!found || ask(state, SB_BASELINE, trial, answer, error));
}

static void report_loss(survey *state, const sb_case *subject, sb_promises lost,
                        const sb_result *answer)
{
    state->shown |= lost;
    if (answer->outcome == SB_OUTCOME_UNSUPPORTED) {
        sb_add_refusal(state->gate, &state->model, subject, answer->message.text);
        return;
    }
    sb_comparison *extra =
        sb_add_extra_comparison(state->gate, &state->model, subject, SB_GATE_WEAKER);
    extra->lost = lost;
    sb_note_on_finding(&extra->finding, "only the candidate declares %s",
                       sb_describe_lost(lost, &answer->measurement.traits));
}

/* A graph saves a timed launch nothing, so only a version of the same kernel is held to that. */
static sb_promises lost_by_version(const sb_case *subject, const sb_traits *theirs,
                                   const sb_traits *ours)
{
    const bool loses_capture = theirs->flags & ~ours->flags & SB_CAPTURABLE;
    return sb_lost_promises(subject, theirs, ours) | loses_capture << SB_PROMISE_CAPTURE;
}

static bool survey_test(survey *state, const sb_test *test, sb_error *error)
{
    sb_trial trial = sb_trial_of(test);
    trial.settings.timeout_seconds = state->gate->settings.timeout_seconds;
    sb_result baseline;
    sb_result candidate;
    if (!ask_baseline(state, &trial, &baseline, error))
        return false;
    if (baseline.outcome != SB_OUTCOME_OK)
        return true;
    if (!ask(state, SB_CANDIDATE, &trial, &candidate, error))
        return false;

    sb_promises lost = 0;
    if (candidate.outcome == SB_OUTCOME_UNSUPPORTED)
        lost = 1 << SB_PROMISE_SUPPORT;
    else if (candidate.outcome == SB_OUTCOME_OK && trial.subject.items > 1)
        lost = lost_by_version(&trial.subject, &baseline.measurement.traits,
                               &candidate.measurement.traits);
    if (lost & ~state->shown)
        report_loss(state, &trial.subject, lost, &candidate);
    return true;
}

/* All that the deeper levels add for this purpose is size. */
static void add_largest_tests(sb_suite *suite)
{
    enum { LARGE_ITEMS = 1 << 24 };
    sb_suite deepest = {SB_HUGE, suite->seed, suite->device};
    sb_add_suite_tests(&deepest, 0);
    for (size_t i = 0; i < deepest.count; i++) {
        if (deepest.tests[i].subject.items >= LARGE_ITEMS)
            SB_APPEND(suite->tests, suite->count, deepest.tests[i]);
    }
    free(deepest.tests);
}

static bool plan_survey(survey *state, sb_suite *suite, sb_error *error)
{
    sb_add_suite_tests(suite, 0);
    add_largest_tests(suite);
    const uint64_t paddings =
        state->model.sides[SB_BASELINE].kernel->offered.capabilities & SB_PADDING_CAPABILITIES;
    if (paddings) {
        sb_add_padded_copies(suite, paddings);
        sb_add_padded_tests(suite, paddings);
    }
    /* Level quick would leave out the largest thresholds. */
    suite->depth = SB_HUGE;
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++) {
        uint64_t thresholds[SB_MOST_THRESHOLDS + 1];
        if (!sb_runner_thresholds(&state->runners[side], state->model.sides[side].kernel,
                                  thresholds, error))
            return false;
        for (const uint64_t *next = thresholds; *next; next++)
            sb_add_suite_tests(suite, *next);
    }
    /* The keys and conditions play no part, and without them many tests are the same. */
    for (size_t i = 0; i < suite->count; i++) {
        sb_test *test = &suite->tests[i];
        *test = (sb_test){.subject = test->subject, .seed = test->seed, .leeway = test->leeway};
        test->subject.dist = sb_intern("uniform");
    }
    sb_order_suite(suite);
    return true;
}

bool sb_survey_promises(sb_gate *gate, sb_comparison model, sb_error *error)
{
    survey state = {
        gate, model, {{model.sides[SB_BASELINE].backend}, {model.sides[SB_CANDIDATE].backend}}};
    state.shown = sb_losses_shown(gate, &model);
    sb_suite suite = {SB_QUICK, gate->settings.seed,
                      sb_chosen_device(model.sides[SB_BASELINE].backend)};
    bool ok =
        sb_runners_start(state.runners, SB_SIDE_COUNT, error) && plan_survey(&state, &suite, error);
    for (size_t i = 0; ok && !state.has_failed && i < suite.count; i++)
        ok = survey_test(&state, &suite.tests[i], error);
    sb_runners_stop(state.runners, SB_SIDE_COUNT);
    free(suite.tests);
    return ok;
}
