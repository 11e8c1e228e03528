/* Turns pairs of times into verdicts. */
#include "gate/gate.h"

#include "base/memory.h"
#include "base/random.h"
#include "gate/margin.h"
#include "stats/median.h"
#include "stats/signed_rank.h"
#include "stats/summary.h"

#include <stdlib.h>

/* On each side of the 95% interval. */
static const double interval_tail = 0.025;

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

/* The pairs that chose the suspects play no part here, so only the suspects are corrected for. */
void sb_judge_suspects(sb_gate *gate)
{
    double *p_slower = sb_allocate_zeroed(2 * gate->comparison_count, sizeof *p_slower);
    double *p_faster = p_slower + gate->comparison_count;
    size_t suspects = 0;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        if (comparison->is_settled)
            continue;
        const evidence found = gather(comparison);
        const double limit = log1p(comparison->finding.margin);
        estimate_ratio(&found, &comparison->finding);
        p_slower[suspects] = sb_p_above(found.log_ratios, found.count, limit);
        p_faster[suspects++] = sb_p_below(found.log_ratios, found.count, -limit);
    }
    sb_holm(p_slower, suspects);
    sb_holm(p_faster, suspects);

    for (size_t i = 0, suspect = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        if (comparison->is_settled)
            continue;
        if (p_slower[suspect] <= gate->rules.alpha)
            comparison->finding.verdict = SB_GATE_SLOWER;
        else if (p_faster[suspect] <= gate->rules.alpha)
            comparison->finding.verdict = SB_GATE_FASTER;
        comparison->finding.p_value = p_slower[suspect++];
        comparison->is_settled = true;
    }
    free(p_slower);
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
    sb_sort_numbers(lifts, DRAWS);
    return expm1(log1p(comparison->finding.margin) + sb_summarise(lifts, DRAWS).p90);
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
        if (sb_compares_times(comparison->finding.verdict))
            comparison->finding.detectable =
                smallest_slowdown(comparison, tail, gate->settings.seed);
    }
    return true;
}
