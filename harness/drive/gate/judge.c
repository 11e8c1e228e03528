/* Turns pairs of times into verdicts. */
#include "gate/gate.h"

#include "base/memory.h"
#include "base/random.h"
#include "gate/margin.h"
#include "stats/signed_rank.h"
#include "stats/summary.h"

#include <stdlib.h>

/* On each side of the 95% interval. */
static const double interval_tail = 0.025;
/* What a ratio may be off by after its logarithm has been taken and undone. */
static const double rounding = 1e-12;

/* The pairs of the last stage that a comparison reached. */
typedef struct evidence {
    size_t count;
    double log_ratios[SB_MOST_DIFFERENCES];
    double nanoseconds[SB_SIDE_COUNT][SB_MOST_DIFFERENCES];
} evidence;

static evidence gather(const sb_comparison *comparison)
{
    evidence found = {0};
    for (size_t i = 0; i < comparison->pair_count; i++) {
        const sb_pair *pair = &comparison->pairs[i];
        if (pair->stage != comparison->pairs[comparison->pair_count - 1].stage)
            continue;
        for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
            found.nanoseconds[side][found.count] = pair->median_ns[side];
        found.log_ratios[found.count++] =
            sb_log_time(pair->median_ns[SB_CANDIDATE]) - sb_log_time(pair->median_ns[SB_BASELINE]);
    }
    return found;
}

static double ratio_or_unknown(double log_ratio)
{
    return isfinite(log_ratio) ? exp(log_ratio) : NAN;
}

/* It is "same" only where the whole interval lies within the margin. */
static void estimate_ratio(const evidence *found, sb_finding *finding)
{
    const sb_estimate estimate = sb_hodges_lehmann(found->log_ratios, found->count, interval_tail);
    const double limit = log1p(finding->margin);
    finding->pairs = found->count;
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
        finding->nanoseconds[side] = sb_median(found->nanoseconds[side], found->count);
    finding->ratio = exp(estimate.centre);
    finding->ratio_low = ratio_or_unknown(estimate.low);
    finding->ratio_high = ratio_or_unknown(estimate.high);
    finding->verdict =
        estimate.low >= -limit && estimate.high <= limit ? SB_GATE_SAME : SB_GATE_INCONCLUSIVE;
}

void sb_judge_screen(sb_gate *gate)
{
    for (size_t i = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        if (comparison->is_settled || comparison->pair_count == 0)
            continue;
        const evidence found = gather(comparison);
        sb_finding screened = comparison->finding;
        estimate_ratio(&found, &screened);
        comparison->is_settled = screened.verdict == SB_GATE_SAME;
        if (comparison->is_settled)
            comparison->finding = screened;
    }
}

size_t sb_pairs_after(const sb_comparison *comparison, size_t looks)
{
    return looks ? SB_MIN(comparison->deciding_pairs << (looks - 1), comparison->most_pairs) : 0;
}

static size_t planned_looks(const sb_comparison *comparison)
{
    size_t looks = 1;
    while (sb_pairs_after(comparison, looks) < comparison->most_pairs)
        looks++;
    return looks;
}

/* The first look gets half, since most gates end there. The shares add up to one. */
static double share_of_alpha(const sb_comparison *comparison, size_t look)
{
    const size_t later_looks = planned_looks(comparison) - 1;
    if (later_looks == 0)
        return 1;
    return look == 0 ? 0.5 : 0.5 / (double)later_looks;
}

/* Bonferroni's bound over the planned looks holds whichever are taken, and for any reason. */
static void take_look(sb_comparison *comparison)
{
    if (comparison->pair_count == 0 ||
        comparison->pairs[comparison->pair_count - 1].stage != SB_DECIDE) {
        sb_leave_untimed(&comparison->finding);
        comparison->is_settled = true;
        return;
    }
    const evidence found = gather(comparison);
    const double limit = log1p(comparison->finding.margin);
    const double share = share_of_alpha(comparison, comparison->looks);
    if (comparison->looks++ == 0)
        comparison->p_slower = comparison->p_faster = 1;
    estimate_ratio(&found, &comparison->finding);
    comparison->p_slower =
        fmin(comparison->p_slower, sb_p_above(found.log_ratios, found.count, limit) / share);
    comparison->p_faster =
        fmin(comparison->p_faster, sb_p_below(found.log_ratios, found.count, -limit) / share);
}

/* The pairs that chose the suspects play no part here, so only the suspects are corrected for. */
static void correct_for_suspects(sb_gate *gate)
{
    double *p_slower = sb_allocate_zeroed(2 * gate->comparison_count, sizeof *p_slower);
    double *p_faster = p_slower + gate->comparison_count;
    size_t suspects = 0;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        const sb_comparison *comparison = &gate->comparisons[i];
        if (comparison->looks == 0)
            continue;
        p_slower[suspects] = comparison->p_slower;
        p_faster[suspects++] = comparison->p_faster;
    }
    sb_holm(p_slower, suspects);
    sb_holm(p_faster, suspects);

    for (size_t i = 0, next = 0; i < gate->comparison_count; i++) {
        sb_finding *finding = &gate->comparisons[i].finding;
        if (gate->comparisons[i].looks == 0)
            continue;
        const size_t suspect = next++;
        if (isnan(finding->ratio))
            continue; /* a side has failed since */
        finding->p_value = p_slower[suspect];
        if (p_slower[suspect] <= gate->rules.alpha)
            finding->verdict = SB_GATE_SLOWER;
        else if (p_faster[suspect] <= gate->rules.alpha)
            finding->verdict = SB_GATE_FASTER;
    }
    free(p_slower);
}

/* Under heavy noise the estimate may be anywhere, so an interval that admits 2x counts too. */
static bool points_to_slowdown(const sb_finding *finding)
{
    const double limit = (1 + finding->margin) * (1 + rounding);
    return finding->ratio > limit || !(finding->ratio_high <= 2 * limit);
}

bool sb_judge_suspects(sb_gate *gate)
{
    for (size_t i = 0; i < gate->comparison_count; i++) {
        if (!gate->comparisons[i].is_settled)
            take_look(&gate->comparisons[i]);
    }
    correct_for_suspects(gate);

    bool has_answer = false;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        const sb_gate_verdict verdict = gate->comparisons[i].finding.verdict;
        has_answer |= verdict <= SB_GATE_SAME && verdict != SB_GATE_INCONCLUSIVE;
    }
    bool wants_look = false;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        sb_finding *finding = &comparison->finding;
        const bool is_open = finding->verdict == SB_GATE_INCONCLUSIVE;
        finding->may_be_slower = is_open && points_to_slowdown(finding);
        comparison->is_settled |= !is_open || (has_answer && !finding->may_be_slower) ||
                                  comparison->looks == planned_looks(comparison);
        wants_look |= !comparison->is_settled;
    }
    for (size_t i = 0; !wants_look && i < gate->comparison_count; i++) {
        if (gate->comparisons[i].finding.may_be_slower)
            sb_note_on_finding(&gate->comparisons[i].finding, "may be slower");
    }
    return wants_look;
}

static uint32_t host_threads(const sb_side_state *side)
{
    return sb_chosen_device(side->backend)->kind == SB_DEVICE_CPU ? side->measurement.threads : 0;
}

void sb_judge_sweep_promises(sb_gate *gate)
{
    for (size_t i = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        const sb_side_state *baseline = &comparison->sides[SB_BASELINE];
        const sb_side_state *candidate = &comparison->sides[SB_CANDIDATE];
        sb_finding *finding = &comparison->finding;
        if (finding->verdict == SB_GATE_MISSING)
            comparison->lost = 1 << SB_PROMISE_SUPPORT;
        if (!sb_compares_times(finding->verdict))
            continue;
        const sb_traits traits[] = {baseline->measurement.traits, candidate->measurement.traits};
        comparison->lost =
            sb_judge_promises(&comparison->subject, traits, gate->rules.accepts_weaker, finding);
        sb_note_threads(host_threads(baseline), host_threads(candidate), finding);
    }
}

/*
 * Redraws the deciding pairs from the noise that was seen. A slowdown fires once it lifts a draw's
 * lower bound over the margin, so the answer is the lift that is enough for 9 draws in 10.
 */
static double smallest_slowdown(const sb_comparison *comparison, double tail, uint64_t random)
{
    enum { DRAWS = 100 };
    const evidence found = gather(comparison);
    double lifts[DRAWS];
    for (size_t draw = 0; draw < DRAWS; draw++) {
        double drawn[SB_MOST_DIFFERENCES];
        for (size_t i = 0; i < comparison->deciding_pairs; i++) {
            const uint64_t word = sb_random_next(&random);
            drawn[i] = found.log_ratios[sb_below(word, found.count)] * (word & 1 ? 1 : -1);
        }
        lifts[draw] = -sb_hodges_lehmann(drawn, comparison->deciding_pairs, tail).low;
    }
    return expm1(log1p(comparison->finding.margin) + sb_summarise_unsorted(lifts, DRAWS).p90);
}

bool sb_estimate_sensitivity(sb_gate *gate, sb_error *error)
{
    /* The screen settles a case when its pairs happen to be quiet, so they understate the noise. */
    for (size_t i = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        comparison->is_settled = comparison->finding.verdict != SB_GATE_SAME ||
                                 comparison->pair_count > gate->rules.screen_pairs;
    }
    if (!sb_take_pairs(gate, SB_DECIDE, error))
        return false;

    const double tail = gate->rules.alpha / (double)gate->comparison_count;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        if (!isnan(comparison->finding.ratio))
            comparison->finding.detectable = smallest_slowdown(
                comparison, tail * share_of_alpha(comparison, 0), gate->settings.seed);
    }
    return true;
}
