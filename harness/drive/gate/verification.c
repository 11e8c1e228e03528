/* Runs the verifier on a candidate, since the sweep's keys bring out few bugs. */
#include "gate/gate.h"

#include "base/memory.h"
#include "verify/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void add_fault(sb_gate *gate, const sb_comparison *model, const sb_hunt *hunt,
                      const sb_cause *cause)
{
    const sb_failure *fault = &cause->example;
    const char *summary =
        sb_intern_format("%.*s", (int)strcspn(fault->message, "\n"), fault->message);
    sb_comparison *extra = sb_add_extra_comparison(
        gate, model, &fault->test.subject,
        fault->outcome == SB_OUTCOME_WRONG ? SB_GATE_WRONG : SB_GATE_CRASHED);
    extra->sides[SB_CANDIDATE].outcome = fault->outcome;
    extra->sides[SB_CANDIDATE].message = summary;
    extra->finding.case_name = sb_intern(sb_name_test(&fault->test).text);
    extra->finding.details = sb_describe_cause(hunt, hunt->findings, cause);
    sb_note_on_finding(&extra->finding, "candidate, %s: %s", sb_outcome_names[fault->outcome],
                       summary);
}

static void remark_on_reach(sb_gate *gate, const char *kernel, const sb_findings *found)
{
    const uint64_t planned = sb_count_all(&found->total);
    char remark[1024] = "";
    SB_ADD_TEXT(remark, "The verifier tried %s on %" PRIu64 " of %" PRIu64 " cases", kernel,
                planned - found->total.not_run + found->shared, planned);
    if (found->cause_count > 0)
        SB_ADD_TEXT(remark, ", and stopped at the first new fault.");
    else
        SB_ADD_TEXT(remark, ", and it passed %" PRIu64 " with real keys.", found->real_passes);
    if (found->shared > 0)
        SB_ADD_TEXT(remark,
                    " It failed %" PRIu64 " that the baseline fails too; see `sortbench verify`.",
                    found->shared);
    sb_add_string(&gate->remarks, sb_intern(remark));
}

static void report_hunt(sb_gate *gate, const sb_comparison *model, const sb_hunt *hunt,
                        const sb_failure *refusal)
{
    for (size_t i = 0; i < hunt->findings->cause_count; i++)
        add_fault(gate, model, hunt, &hunt->findings->causes[i]);
    /* The survey sees only what `supports` says. A NaN rule refuses input too. */
    const sb_promises refusals = 1 << SB_PROMISE_SUPPORT | 1 << SB_PROMISE_NANS;
    if (refusal->message && sb_is_new_version(model) && !(sb_losses_shown(gate, model) & refusals))
        sb_add_refusal(gate, model, &refusal->test.subject, refusal->message);
    remark_on_reach(gate, model->finding.kernel, hunt->findings);
}

bool sb_verify_candidate(sb_gate *gate, sb_comparison model, double seconds, sb_error *error)
{
    const sb_contender *candidate = &gate->contenders[SB_CANDIDATE];
    const sb_known_kernel *old = model.sides[SB_BASELINE].kernel;
    const double timeout_seconds = gate->settings.timeout_seconds;
    sb_findings findings = {model.sides[SB_CANDIDATE].kernel};
    sb_baseline baseline = {{{model.sides[SB_BASELINE].backend}, timeout_seconds}, {old}};
    sb_hunt hunt = {
        .catalog = *candidate->catalog,
        .findings = &findings,
        .kernel_count = 1,
        .settings = {.seed = gate->settings.seed, .timeout_seconds = timeout_seconds},
        .shard = {0, 1},
        .budget_seconds = seconds,
        .shrink_seconds = seconds,
        .failures_folder = gate->rules.failures_folder,
        .replay_flags = candidate->replay_flags ? candidate->replay_flags : "",
        .baseline = old ? &baseline : NULL,
        .stops_at_failure = true,
        .is_quiet = true,
    };
    for (size_t i = 0; i < gate->comparison_count; i++) {
        const sb_comparison *comparison = &gate->comparisons[i];
        if (!comparison->is_extra && sb_same_kernels(comparison, &model))
            SB_APPEND(hunt.focus, hunt.focus_count, comparison->subject);
    }

    const bool ok =
        sb_run_hunt(&hunt, error) &&
        (hunt.lost_devices == 0 || findings.cause_count > 0 ||
         sb_raise(error, SB_EXIT_MACHINE, "%s could not be verified", findings.kernel->name));
    sb_runner_stop(&baseline.bench.runner);
    if (ok)
        report_hunt(gate, &model, &hunt, &baseline.refusal);
    free(findings.causes);
    free(hunt.focus);
    return ok;
}
