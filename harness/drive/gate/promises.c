#include "gate/promises.h"

#include "base/memory.h"
#include "base/text.h"
#include "cases/order.h"
#include "results/traits.h"

#include <inttypes.h>

enum { SPOILS_INPUT = SB_IN_PLACE | SB_OVERWRITES_INPUT };

static bool gains_flag(const sb_traits *theirs, const sb_traits *ours, uint32_t flags)
{
    return (ours->flags & flags) && !(theirs->flags & flags);
}

/* The defined rules have no order among them, so only a move to sortbench's own loses nothing. */
static bool loses_nan_rule(uint32_t theirs, uint32_t ours)
{
    return ours != theirs && ours != SB_NAN_LARGEST && theirs != SB_NAN_UNDEFINED;
}

static uint32_t smallest_element(const sb_problem *problem)
{
    const uint32_t value_bytes = problem->payload_bytes + problem->index_bytes;
    return value_bytes ? SB_MIN(problem->key_bytes, value_bytes) : problem->key_bytes;
}

sb_promises sb_lost_promises(const sb_case *subject, const sb_traits *theirs, const sb_traits *ours)
{
    const sb_problem problem = sb_problem_of(subject);
    const bool is_float = problem.key_kind == SB_KEY_FLOAT;
    /* Equal floats can differ in their bits, as can keys under a bit range. */
    const bool shows_ties = is_float || sb_has_values(problem.op) || sb_has_bit_range(&problem);
    const bool wants_order = sb_selects(problem.op) && problem.sorted && problem.k > 1;
    const bool is_lost[SB_PROMISE_COUNT] = {
        [SB_PROMISE_NANS] = is_float && loses_nan_rule(theirs->nan_rule, ours->nan_rule),
        [SB_PROMISE_ZEROS] = is_float && ours->zero_rule && !theirs->zero_rule,
        [SB_PROMISE_TIES] = shows_ties && ours->tie_rule && !theirs->tie_rule,
        [SB_PROMISE_SORTED] = wants_order && gains_flag(theirs, ours, SB_TOPK_UNSORTED),
        [SB_PROMISE_VALUES] = sb_has_indices(problem.op) && !problem.indices_only &&
                              gains_flag(theirs, ours, SB_WRITES_ONLY_INDICES),
        [SB_PROMISE_INPUT] = gains_flag(theirs, ours, SPOILS_INPUT),
        [SB_PROMISE_ALIGNMENT] =
            ours->alignment > SB_MAX(theirs->alignment, smallest_element(&problem)),
        [SB_PROMISE_NO_WAIT] = gains_flag(theirs, ours, SB_SYNCHRONISES),
    };
    sb_promises lost = 0;
    for (sb_promise promise = 0; promise < SB_PROMISE_COUNT; promise++)
        lost |= (sb_promises)is_lost[promise] << promise;
    return lost;
}

const char *sb_describe_lost(sb_promises lost, const sb_traits *ours)
{
    const sb_traits order = {
        .nan_rule = lost >> SB_PROMISE_NANS & 1 ? ours->nan_rule : 0,
        .zero_rule = lost >> SB_PROMISE_ZEROS & 1,
        .tie_rule = lost >> SB_PROMISE_TIES & 1,
        .flags = (lost >> SB_PROMISE_SORTED & 1 ? SB_TOPK_UNSORTED : 0) |
                 (lost >> SB_PROMISE_VALUES & 1 ? SB_WRITES_ONLY_INDICES : 0),
    };
    char text[256] = "";
    SB_ADD_TEXT(text, "%s", sb_describe_order_traits(&order).text);
    if (lost >> SB_PROMISE_INPUT & 1)
        SB_ADD_TEXT(text, " %s", ours->flags & SB_IN_PLACE ? "in-place" : "overwrites-input");
    if (lost >> SB_PROMISE_ALIGNMENT & 1)
        SB_ADD_TEXT(text, " alignment=%" PRIu32, ours->alignment);
    if (lost >> SB_PROMISE_NO_WAIT & 1)
        SB_ADD_TEXT(text, " synchronises");
    if (lost >> SB_PROMISE_CAPTURE & 1)
        SB_ADD_TEXT(text, " not-capturable");
    return sb_intern(sb_trim(text));
}

static sb_promises note_losses(const sb_case *subject, const sb_traits *traits, sb_side side,
                               sb_finding *finding)
{
    const sb_promises lost = sb_lost_promises(subject, &traits[!side], &traits[side]);
    if (lost)
        sb_note_on_finding(finding, "only the %s declares %s", sb_side_names[side],
                           sb_describe_lost(lost, &traits[side]));
    return lost;
}

sb_promises sb_judge_promises(const sb_case *subject, const sb_traits traits[SB_SIDE_COUNT],
                              bool accepts_weaker, sb_finding *finding)
{
    const sb_promises lost = note_losses(subject, traits, SB_CANDIDATE, finding);
    note_losses(subject, traits, SB_BASELINE, finding);
    finding->promises_less = lost != 0;
    if (lost && !accepts_weaker && finding->verdict != SB_GATE_SLOWER)
        finding->verdict = SB_GATE_WEAKER;
    return lost;
}
