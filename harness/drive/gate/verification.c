/* Runs the verifier on a candidate, since the sweep's keys bring out few bugs. */
#include "gate/gate.h"

#include "base/memory.h"
#include "verify/regressions.h"

#include <inttypes.h>
#include <stdlib.h>

static sb_regression_search plan_search(const sb_gate *gate, const sb_comparison *model,
                                        double seconds)
{
    const sb_contender *contenders = gate->contenders;
    return (sb_regression_search){
        .candidate = {contenders[SB_CANDIDATE].catalog, model->sides[SB_CANDIDATE].kernel},
        .baseline = {contenders[SB_BASELINE].catalog, model->sides[SB_BASELINE].kernel},
        .seed = gate->settings.seed,
        .seconds = seconds,
        .timeout_seconds = gate->settings.timeout_seconds,
        .failures_folder = gate->rules.failures_folder,
        .replay_flags = contenders[SB_CANDIDATE].replay_flags,
    };
}

static void add_fault(sb_gate *gate, const sb_comparison *model, const sb_regression *fault)
{
    sb_comparison *extra = sb_add_extra_comparison(
        gate, model, &fault->subject,
        fault->outcome == SB_OUTCOME_WRONG ? SB_GATE_WRONG : SB_GATE_CRASHED);
    extra->sides[SB_CANDIDATE].outcome = fault->outcome;
    extra->sides[SB_CANDIDATE].message = fault->summary;
    extra->finding.case_name = fault->case_name;
    extra->finding.details = fault->report;
    sb_note_on_finding(&extra->finding, "candidate, %s: %s", sb_outcome_names[fault->outcome],
                       fault->summary);
}

static void remark_on_reach(sb_gate *gate, const char *kernel, const sb_regressions *found)
{
    char remark[1024] = "";
    sb_append_text(remark, sizeof remark,
                   "The verifier tried %s on %" PRIu64 " of %" PRIu64 " cases", kernel,
                   found->tried, found->planned);
    if (found->count > 0)
        sb_append_text(remark, sizeof remark, ", and stopped at the first new fault.");
    else
        sb_append_text(remark, sizeof remark, ", and it passed %" PRIu64 " with real keys.",
                       found->real_passes);
    if (found->shared > 0)
        sb_append_text(remark, sizeof remark,
                       " It failed %" PRIu64
                       " that the baseline fails too; see `sortbench verify`.",
                       found->shared);
    sb_add_string(&gate->remarks, sb_intern(remark));
}

bool sb_verify_candidate(sb_gate *gate, sb_comparison model, double seconds, sb_error *error)
{
    sb_regression_search search = plan_search(gate, &model, seconds);
    sb_case *focus = NULL;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        const sb_comparison *comparison = &gate->comparisons[i];
        if (!comparison->is_extra && sb_same_kernels(comparison, &model))
            SB_APPEND(focus, search.focus_count, comparison->subject);
    }
    search.focus = focus;

    sb_regressions found = {0};
    const bool ok = sb_find_regressions(&search, &found, error);
    for (size_t i = 0; ok && i < found.count; i++)
        add_fault(gate, &model, &found.items[i]);
    /* The survey sees only what `supports` says. A NaN rule refuses input too. */
    const sb_promises refusals = 1 << SB_PROMISE_SUPPORT | 1 << SB_PROMISE_NANS;
    if (ok && found.refusal.summary && sb_is_new_version(&model) &&
        !(sb_losses_shown(gate, &model) & refusals))
        sb_add_refusal(gate, &model, &found.refusal.subject, found.refusal.summary);
    if (ok)
        remark_on_reach(gate, model.finding.kernel, &found);
    free(found.items);
    free(focus);
    return ok;
}
