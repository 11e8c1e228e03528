/* What the sweep cannot show: promises and faults on other cases than its own. */
#include "gate/gate.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

sb_comparison *sb_add_extra_comparison(sb_gate *gate, const sb_comparison *model,
                                       const sb_case *subject, sb_gate_verdict verdict)
{
    sb_comparison extra = {*subject, .is_extra = true, .is_settled = true};
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
        extra.sides[side] = (sb_side_state){model->sides[side].kernel, model->sides[side].backend,
                                            SB_OUTCOME_OK, ""};
    extra.finding =
        sb_open_finding(sb_name_case(subject).text, model->finding.kernel, model->finding.margin);
    extra.finding.verdict = verdict;
    extra.finding.promises_less = verdict == SB_GATE_WEAKER;
    SB_APPEND(gate->comparisons, gate->comparison_count, extra);
    return &gate->comparisons[gate->comparison_count - 1];
}

void sb_add_refusal(sb_gate *gate, const sb_comparison *model, const sb_case *subject,
                    const char *reason)
{
    sb_comparison *extra = sb_add_extra_comparison(gate, model, subject, SB_GATE_WEAKER);
    extra->lost = 1 << SB_PROMISE_SUPPORT;
    sb_note_on_finding(&extra->finding, "only the candidate refuses it: %s", reason);
}

sb_promises sb_losses_shown(const sb_gate *gate, const sb_comparison *model)
{
    sb_promises shown = 0;
    for (size_t i = 0; i < gate->comparison_count; i++)
        shown |= sb_same_kernels(&gate->comparisons[i], model) ? gate->comparisons[i].lost : 0;
    return shown;
}

/* Whether this is the first comparison of its two kernels, and the candidate's is another one. */
static bool introduces_candidate(const sb_gate *gate, size_t number)
{
    const sb_comparison *comparison = &gate->comparisons[number];
    for (size_t earlier = 0; earlier < number; earlier++) {
        if (sb_same_kernels(&gate->comparisons[earlier], comparison))
            return false;
    }
    const sb_known_kernel *candidate = comparison->sides[SB_CANDIDATE].kernel;
    return candidate && candidate != comparison->sides[SB_BASELINE].kernel;
}

bool sb_look_beyond_sweep(sb_gate *gate, sb_error *error)
{
    const double budget = gate->rules.verify_seconds;
    if (budget == 0) {
        sb_add_string(&gate->remarks,
                      "The verifier was not run, so only the sweep's own cases were checked.");
        return true;
    }
    sb_comparison *models = NULL;
    size_t count = 0;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        if (introduces_candidate(gate, i))
            SB_APPEND(models, count, gate->comparisons[i]);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = !sb_is_new_version(&models[i]) || sb_survey_promises(gate, models[i], error);

    /* What one kernel leaves of its share goes to the others. */
    const double end = sb_seconds_now() + budget;
    for (size_t i = 0; ok && i < count; i++) {
        const double share =
            fmax((end - sb_seconds_now()) / (double)(count - i), budget / (double)count);
        ok = sb_verify_candidate(gate, models[i], share, error);
    }
    free(models);
    return ok;
}
