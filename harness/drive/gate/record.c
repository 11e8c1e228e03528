/* Writes a finished gate to the store. */
#include "gate/gate.h"

#include "base/json.h"
#include "base/memory.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

typedef struct recorder {
    sb_store *store;
    int64_t run_id;
    const sb_comparison *comparison;
    int64_t verdict_id;
} recorder;

static const char *kernel_name(const sb_comparison *comparison, sb_side side)
{
    const sb_known_kernel *kernel = comparison->sides[side].kernel;
    return kernel ? kernel->name : comparison->finding.kernel;
}

static bool record_verdict(recorder *writer, sb_error *error)
{
    const sb_comparison *comparison = writer->comparison;
    const sb_finding *finding = &comparison->finding;
    int64_t case_id = 0;
    return sb_record_case(writer->store, &comparison->subject, &case_id, error) &&
           sb_store_insert(
               writer->store, "gate_verdicts",
               SB_BINDINGS(
                   SB_INTEGER(":run_id", writer->run_id), SB_INTEGER(":case_id", case_id),
                   SB_TEXT(":device", sb_chosen_device(sb_leading_side(comparison)->backend)->name),
                   SB_TEXT(":baseline_kernel", kernel_name(comparison, SB_BASELINE)),
                   SB_TEXT(":kernel", kernel_name(comparison, SB_CANDIDATE)),
                   SB_TEXT(":verdict", sb_gate_verdict_names[finding->verdict]),
                   SB_TEXT(":message", finding->message), SB_REAL(":margin", finding->margin),
                   SB_INTEGER(":pairs", finding->pairs),
                   SB_REAL(":baseline_ns", finding->nanoseconds[SB_BASELINE]),
                   SB_REAL(":candidate_ns", finding->nanoseconds[SB_CANDIDATE]),
                   SB_REAL(":ratio", finding->ratio), SB_REAL(":ratio_low", finding->ratio_low),
                   SB_REAL(":ratio_high", finding->ratio_high),
                   SB_REAL(":p_value", finding->p_value),
                   SB_REAL(":detectable", finding->detectable)),
               &writer->verdict_id, error);
}

static bool record_trial(const recorder *writer, size_t number, sb_side side, sb_error *error)
{
    const sb_pair *pair = &writer->comparison->pairs[number];
    char *samples = sb_json_numbers(pair->samples[side], pair->sample_count[side]);
    const bool ok = sb_store_insert(
        writer->store, "gate_trials",
        SB_BINDINGS(SB_INTEGER(":verdict_id", writer->verdict_id), SB_INTEGER(":pair", number),
                    SB_TEXT(":side", sb_side_names[side]),
                    SB_TEXT(":stage", pair->stage == SB_SCREEN ? "screen" : "decide"),
                    SB_INTEGER(":went_first", pair->first == side),
                    SB_REAL(":median_ns", pair->median_ns[side]), SB_TEXT(":nanoseconds", samples)),
        NULL, error);
    free(samples);
    return ok;
}

/* A side that was ever wrong keeps none of its times. */
static bool record_trials(const recorder *writer, sb_side side, sb_error *error)
{
    const sb_comparison *comparison = writer->comparison;
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->pair_count; i++)
        ok = comparison->sides[side].outcome != SB_OUTCOME_OK ||
             record_trial(writer, i, side, error);
    return ok;
}

/* As `run` would store it, with each process's median for a sample. The caller frees those. */
static sb_result pool_processes(const sb_comparison *comparison, sb_side side)
{
    const sb_side_state *state = &comparison->sides[side];
    const size_t count = comparison->pair_count;
    sb_result result = {state->outcome, .measurement = state->measurement,
                        .samples = sb_allocate_zeroed(count, sizeof(double))};
    snprintf(result.message.text, sizeof result.message.text, "%s", state->message);
    result.measurement.sample_count = count;
    if (count == 0)
        return result;
    result.measurement.proven_count = 0;
    for (size_t i = 0; i < count; i++) {
        result.samples[i] = comparison->pairs[i].median_ns[side];
        result.measurement.proven_count += comparison->pairs[i].is_proven[side];
    }
    result.measurement.summary = sb_summarise_unsorted(result.samples, count);
    return result;
}

static bool record_result(const recorder *writer, sb_side side, sb_error *error)
{
    const sb_side_state *state = &writer->comparison->sides[side];
    if (!state->kernel || (writer->comparison->is_extra && state->outcome == SB_OUTCOME_OK))
        return true;
    int64_t device_id = 0;
    int64_t kernel_id = 0;
    const sb_result result = pool_processes(writer->comparison, side);
    const bool ok = sb_record_device(writer->store, writer->run_id, state->backend,
                                     &(sb_roof){NAN, NAN}, &device_id, error) &&
                    sb_record_kernel(writer->store, device_id, state->kernel, &kernel_id, error) &&
                    sb_record_result(writer->store, writer->run_id, kernel_id,
                                     &writer->comparison->subject, &result, error);
    free(result.samples);
    return ok;
}

static bool record_verdicts(const sb_gate *gate, recorder *writer, sb_error *error)
{
    bool ok =
        sb_store_insert(writer->store, "gates",
                        SB_BINDINGS(SB_INTEGER(":run_id", writer->run_id),
                                    SB_TEXT(":baseline", gate->contenders[SB_BASELINE].name),
                                    SB_TEXT(":candidate", gate->contenders[SB_CANDIDATE].name),
                                    SB_REAL(":alpha", gate->rules.alpha)),
                        NULL, error);
    for (size_t i = 0; ok && i < gate->comparison_count; i++) {
        writer->comparison = &gate->comparisons[i];
        ok = record_verdict(writer, error) && record_trials(writer, SB_BASELINE, error) &&
             record_trials(writer, SB_CANDIDATE, error);
    }
    return ok;
}

/* A baseline build is some other commit's, so it stays out of `results` and hence of history. */
static bool record_results(const sb_gate *gate, recorder *writer, sb_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < gate->comparison_count; i++) {
        const sb_comparison *comparison = writer->comparison = &gate->comparisons[i];
        const bool is_rival =
            gate->contenders[SB_BASELINE].only_kernel &&
            kernel_name(comparison, SB_BASELINE) != kernel_name(comparison, SB_CANDIDATE);
        ok = record_result(writer, SB_CANDIDATE, error) &&
             (!is_rival || record_result(writer, SB_BASELINE, error));
    }
    return ok;
}

bool sb_record_gate(const sb_gate *gate, sb_store *store, int64_t run_id, sb_error *error)
{
    recorder writer = {store, run_id};
    return sb_store_begin(store, error) &&
           sb_store_end(store, record_verdicts(gate, &writer, error), error) &&
           record_results(gate, &writer, error) && sb_record_finish(store, run_id, error);
}
