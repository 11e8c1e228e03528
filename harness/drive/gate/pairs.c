/*
 * Takes the timings. Each pair is two fresh workers that go through the cases together, so a
 * case's two times are moments apart, and whatever a process does to its times is drawn anew.
 */
#include "gate/gate.h"

#include "base/memory.h"
#include "base/random.h"
#include "run/progress.h"

#include <stdlib.h>

/* Opening a GPU takes longer than timing it, so several pairs start together, then take turns. */
enum { MOST_PAIRS_AT_ONCE = 6 };
static const uint64_t device_bytes_for_each_pair = 12 * (1024 * SB_MIB);
/* A waiting worker keeps its last case's memory, so it is ended after a case above this share. */
static const double large_share_of_memory = 1.0 / 64;

/* The unsettled comparisons that use the same two backends. */
typedef struct case_group {
    const sb_gate *gate;
    sb_stage stage;
    sb_comparison **members;
    size_t member_count;
    sb_progress progress;
} case_group;

static uint64_t device_bytes(const sb_side_state *side)
{
    return side->backend ? sb_chosen_device(side->backend)->memory_bytes : UINT64_MAX;
}

static bool is_large(const sb_case *subject, const sb_side_state *side)
{
    return device_bytes(side) > 0 &&
           (double)sb_input_bytes(subject) + (double)sb_output_bytes(subject) >
               large_share_of_memory * (double)device_bytes(side);
}

static sb_side draw_side(const case_group *group, const char *purpose, size_t pair_number)
{
    const uint64_t stream = sb_digest_text(group->gate->settings.seed, purpose);
    return sb_random_at(stream, 2 * pair_number + group->stage) & 1 ? SB_CANDIDATE : SB_BASELINE;
}

static bool try_side(const case_group *group, sb_comparison *comparison, sb_side side,
                     sb_runner *runner, sb_error *error)
{
    sb_side_state *state = &comparison->sides[side];
    const sb_trial trial = {comparison->subject, group->gate->settings};
    sb_result result;
    if (!state->kernel)
        return true;
    if (!sb_runner_try(runner, state->kernel, &trial, &result, error))
        return false;
    if (is_large(&comparison->subject, state))
        sb_runner_stop(runner);

    state->outcome = result.outcome;
    state->message = result.outcome == SB_OUTCOME_OK ? "" : sb_intern(result.message.text);
    state->measurement = result.measurement;
    sb_pair *pair = &comparison->pairs[comparison->pair_count - 1];
    pair->median_ns[side] = result.measurement.summary.median;
    pair->samples[side] = result.samples;
    pair->sample_count[side] = result.measurement.sample_count;
    pair->is_proven[side] = result.measurement.proven_count == result.measurement.sample_count;
    return true;
}

static void settle_if_untimed(sb_comparison *comparison)
{
    sb_side_state *baseline = &comparison->sides[SB_BASELINE];
    sb_side_state *candidate = &comparison->sides[SB_CANDIDATE];
    /* The two are one kernel, so a fault on either side is the candidate's. */
    if (baseline->kernel == candidate->kernel && sb_is_kernel_failure(candidate->outcome))
        *baseline = *candidate;
    if (baseline->kernel == candidate->kernel && sb_is_kernel_failure(baseline->outcome))
        *candidate = *baseline;
    comparison->is_settled = sb_judge_outcomes(
        (const sb_outcome[]){baseline->outcome, candidate->outcome},
        (const char *const[]){baseline->message, candidate->message}, &comparison->finding);
}

/* An output can be right while the device's timer fails. */
static void drop_pair_without_time(sb_comparison *comparison)
{
    const sb_pair *pair = &comparison->pairs[comparison->pair_count - 1];
    if (pair->sample_count[SB_BASELINE] > 0 && pair->sample_count[SB_CANDIDATE] > 0)
        return;
    free(pair->samples[SB_BASELINE]);
    free(pair->samples[SB_CANDIDATE]);
    comparison->pair_count--;
}

static bool take_pair(case_group *group, sb_comparison *comparison, sb_runner *const *runners,
                      sb_error *error)
{
    const sb_finding *finding = &comparison->finding;
    const sb_side first =
        draw_side(group, sb_intern_format("%s %s", finding->kernel, finding->case_name),
                  comparison->pair_count);
    SB_APPEND(comparison->pairs, comparison->pair_count, (sb_pair){group->stage, first});
    sb_progress_show(&group->progress, finding->kernel, finding->case_name);
    if (!try_side(group, comparison, first, runners[first], error) ||
        !try_side(group, comparison, !first, runners[!first], error))
        return false;
    settle_if_untimed(comparison);
    if (!comparison->is_settled)
        drop_pair_without_time(comparison);
    return true;
}

static bool take_turn(case_group *group, sb_runner *const *runners, sb_error *error)
{
    for (size_t i = 0; i < group->member_count; i++) {
        sb_comparison *comparison = group->members[i];
        if (!comparison->is_settled && !take_pair(group, comparison, runners, error))
            return false;
        sb_progress_advance(&group->progress, sb_case_cost(&comparison->subject));
    }
    return true;
}

/* One of the side's Python plugins, or NULL. */
static const char *find_script(const case_group *group, sb_side side)
{
    for (size_t i = 0; i < group->member_count; i++) {
        const sb_known_kernel *kernel = group->members[i]->sides[side].kernel;
        if (kernel && sb_is_script(kernel->plugin))
            return kernel->plugin;
    }
    return NULL;
}

/* Nothing starts or ends while something is timed. Which side starts first is drawn too. */
static bool take_batch(case_group *group, size_t first_pair, size_t pair_count, sb_error *error)
{
    sb_runner runners[MOST_PAIRS_AT_ONCE * SB_SIDE_COUNT];
    sb_runner *by_pair[MOST_PAIRS_AT_ONCE][SB_SIDE_COUNT] = {{NULL}};
    size_t runner_count = 0;
    for (size_t place = 0; place < pair_count * SB_SIDE_COUNT; place++) {
        const size_t pair = place / SB_SIDE_COUNT;
        const sb_side side = draw_side(group, "start", first_pair + pair) ^ (place % SB_SIDE_COUNT);
        const sb_known_backend *backend = group->members[0]->sides[side].backend;
        if (backend) {
            runners[runner_count] = (sb_runner){.backend = backend};
            runners[runner_count].process.script = find_script(group, side);
            by_pair[pair][side] = &runners[runner_count++];
        }
    }

    bool ok = sb_runners_start(runners, runner_count, error);
    for (size_t pair = 0; ok && pair < pair_count; pair++)
        ok = take_turn(group, by_pair[pair], error);
    sb_runners_stop(runners, runner_count);
    return ok;
}

static size_t pairs_at_once(const sb_side_state *sides)
{
    if (!sides[SB_BASELINE].kernel || !sides[SB_CANDIDATE].kernel)
        return 1;
    const uint64_t bytes =
        SB_MIN(device_bytes(&sides[SB_BASELINE]), device_bytes(&sides[SB_CANDIDATE]));
    return SB_MAX(SB_MIN(bytes / device_bytes_for_each_pair, MOST_PAIRS_AT_ONCE), 1);
}

static bool has_unsettled(const case_group *group)
{
    for (size_t i = 0; i < group->member_count; i++) {
        if (!group->members[i]->is_settled)
            return true;
    }
    return false;
}

static bool run_group(case_group *group, sb_error *error)
{
    const sb_comparison *leader = group->members[0];
    const size_t earlier = sb_pairs_after(leader, leader->looks);
    const size_t pairs = group->stage == SB_SCREEN
                             ? group->gate->rules.screen_pairs
                             : sb_pairs_after(leader, leader->looks + 1) - earlier;
    for (size_t job = 0; job < pairs * group->member_count; job++)
        sb_progress_expect(&group->progress,
                           sb_case_cost(&group->members[job % group->member_count]->subject));

    const size_t at_once = pairs_at_once(leader->sides);
    bool ok = true;
    for (size_t done = 0; ok && done < pairs && has_unsettled(group); done += at_once)
        ok = take_batch(group, earlier + done, SB_MIN(at_once, pairs - done), error);
    sb_progress_clear(&group->progress);
    return ok;
}

static bool share_backends(const sb_comparison *left, const sb_comparison *right)
{
    return left->sides[SB_BASELINE].backend == right->sides[SB_BASELINE].backend &&
           left->sides[SB_CANDIDATE].backend == right->sides[SB_CANDIDATE].backend;
}

bool sb_take_pairs(sb_gate *gate, sb_stage stage, sb_error *error)
{
    const size_t count = gate->comparison_count;
    bool *is_taken = sb_allocate_zeroed(count, sizeof *is_taken);
    sb_comparison **members = (sb_comparison **)sb_allocate_zeroed(count, sizeof(sb_comparison *));
    bool ok = true;
    for (size_t leader = 0; ok && leader < count; leader++) {
        if (is_taken[leader] || gate->comparisons[leader].is_settled)
            continue;
        case_group group = {gate, stage, members};
        for (size_t i = leader; i < count; i++) {
            sb_comparison *comparison = &gate->comparisons[i];
            if (!comparison->is_settled && share_backends(comparison, &gate->comparisons[leader])) {
                members[group.member_count++] = comparison;
                is_taken[i] = true;
            }
        }
        ok = run_group(&group, error);
    }
    free((void *)members);
    free(is_taken);
    return ok;
}
