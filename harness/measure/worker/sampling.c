#include "worker/sampling.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "stats/summary.h"
#include "worker/timer.h"

#include <stdlib.h>
#include <sys/random.h>

/* Launches take these in turn. Their bits are opposite, so no unwritten byte is right in both. */
enum { FIRST_POISON = 0xa5, SECOND_POISON = 0x5a };
enum { MOST_WARM_UP_LAUNCHES = 5, LEAST_SAMPLES_TO_JUDGE_NOISE = 10 };
/* Once proofs have used up their time, one launch in this many is still proven. */
enum { SPOT_CHECK_ODDS = 4 };

typedef struct sampler {
    sb_launcher *launcher;
    const sb_sampling *sampling;
    sb_variations variations;
    double proof_seconds_left; /* which do not count as sampling */
    double last_proof_seconds;
    double fastest_proven_ns;
    const char *timer_fault;
} sampler;

static bool prove(sampler *state, double nanoseconds, sb_reply *reply)
{
    const double start = sb_seconds_now();
    const bool ok = sb_inspect(state->launcher, reply);
    state->last_proof_seconds = sb_seconds_now() - start;
    state->fastest_proven_ns = SB_MIN(state->fastest_proven_ns, nanoseconds);
    if (!ok && reply->outcome == SB_OUTCOME_WRONG && state->variations.seen_count > 0)
        SB_ADD_TEXT(reply->message.text, " (on launch %zu, with new keys; the first was right)",
                    state->variations.seen_count);
    return ok;
}

/* Takes the time of one more proof from what is left, if it is there. */
static bool afford_proof(sampler *state)
{
    const bool is_affordable = state->last_proof_seconds <= state->proof_seconds_left;
    state->proof_seconds_left -= is_affordable ? state->last_proof_seconds : 0;
    return is_affordable;
}

/* Drawn after the launch and not from the seed, so that no kernel can foresee it. */
static bool draw_spot_check(void)
{
    uint64_t word = 0;
    return getrandom(&word, sizeof word, 0) != sizeof word || sb_below(word, SPOT_CHECK_ODDS) == 0;
}

static bool launch_on_new_keys(sampler *state, double *nanoseconds, sb_reply *reply)
{
    sb_launcher *launcher = state->launcher;
    launcher->poison = launcher->poison == FIRST_POISON ? SECOND_POISON : FIRST_POISON;
    if (!sb_workload_vary(launcher->device, launcher->workload, &state->variations,
                          state->sampling->warm_cache, reply))
        return false;
    const double start = sb_seconds_now();
    if (!sb_launch(launcher, nanoseconds, reply))
        return false;
    /* Two marks with nothing between them may well be equal. */
    if (*nanoseconds != 0 || launcher->workload->problem.output_items > 0)
        state->timer_fault = sb_reading_fault(*nanoseconds, sb_seconds_now() - start);
    return true;
}

/* A long launch warms itself. New keys take up to half as long to make as a proof does. */
static bool warm_up(sampler *state, double first_seconds, sb_reply *reply)
{
    const sb_sampling *sampling = state->sampling;
    const double deadline = sb_seconds_now() + sampling->max_seconds / 5 - first_seconds -
                            state->last_proof_seconds / 2;
    const uint32_t most = SB_MIN((sampling->max_samples + 1) / 2, MOST_WARM_UP_LAUNCHES);
    for (uint32_t i = 0; i < most && sb_seconds_now() < deadline && !state->timer_fault; i++) {
        double nanoseconds = 0;
        if (!launch_on_new_keys(state, &nanoseconds, reply) ||
            (afford_proof(state) && !prove(state, nanoseconds, reply)))
            return false;
    }
    return true;
}

static bool has_enough(const sb_sampling *sampling, const sb_measurement *so_far, double seconds)
{
    const uint64_t count = so_far->sample_count;
    const bool is_quiet =
        count >= LEAST_SAMPLES_TO_JUDGE_NOISE && so_far->summary.noise < sampling->noise;
    return count >= sampling->max_samples ||
           (count >= sampling->min_samples && (is_quiet || seconds >= sampling->max_seconds));
}

static bool take_samples(sampler *state, double *samples, sb_measurement *measurement,
                         sb_reply *reply)
{
    const sb_sampling *sampling = state->sampling;
    double *sorted = sb_allocated(malloc(sampling->max_samples * sizeof *sorted));
    double *host_times = sb_allocated(malloc(sampling->max_samples * sizeof *host_times));
    double start = sb_seconds_now();
    bool ok = true;
    for (bool is_last = false; ok && !is_last && !state->timer_fault;) {
        double *sample = &samples[measurement->sample_count];
        if (!launch_on_new_keys(state, sample, reply)) {
            ok = false;
            break;
        }
        host_times[measurement->sample_count] = state->launcher->host_ns;
        sb_insert_sorted(sorted, measurement->sample_count++, *sample);
        measurement->summary = sb_summarise(sorted, measurement->sample_count);
        is_last = has_enough(sampling, measurement, sb_seconds_now() - start);

        /* A launch that skips its work is a fast one. */
        const bool is_suspect = *sample < 0.7 * state->fastest_proven_ns;
        const bool is_affordable = afford_proof(state);
        if (is_affordable || is_suspect || draw_spot_check() ||
            (is_last && measurement->proven_count == 0)) {
            ok = prove(state, *sample, reply);
            measurement->proven_count++;
            start += is_affordable ? state->last_proof_seconds : 0;
        }
    }
    if (measurement->sample_count > 0)
        measurement->host_ns = sb_median(host_times, measurement->sample_count);
    free(host_times);
    free(sorted);
    return ok;
}

/* Timed launches keep the work the same, so some windows never change in them. This one is untimed.
 */
static bool prove_other_windows(sb_launcher *launcher, sb_reply *reply)
{
    double unused = 0;
    launcher->uses_blocker = launcher->flushes_cache = false;
    if (sb_workload_change(launcher->device, launcher->workload, (sb_change){.rows = SB_CUT_ROWS},
                           &launcher->judged_by, reply) &&
        sb_launch(launcher, &unused, reply) && sb_inspect(launcher, reply))
        return true;
    if (reply->outcome == SB_OUTCOME_WRONG)
        SB_ADD_TEXT(reply->message.text, " (on a last launch, with windows cut by a quarter)");
    return false;
}

static void take_notes(const sb_launcher *launcher, const sb_sampling *sampling,
                       const sb_measurement *measurement, sb_message *notes)
{
    const sb_open_device *device = launcher->device;
    sb_message cause = {{0}};
    if (device->backend->throttling && device->backend->throttling(device->handle, &cause))
        sb_add_note(notes, "throttled: %.1000s", cause.text);
    if (measurement->summary.noise > SB_MAX(0.05, 2 * sampling->noise))
        sb_add_note(notes,
                    "noisy: the median is uncertain by over %.0f%%, from other work on the "
                    "machine or too few samples; stop that work, or raise --max-time",
                    100 * SB_MAX(0.05, 2 * sampling->noise));
    if (launcher->blocker_expired)
        sb_add_note(notes,
                    "the kernel waited behind the blocker, so its time includes host "
                    "latency; declare %s",
                    launcher->kernel->interpreter ? "synchronises=True or launches_often=True"
                                                  : "SB_SYNCHRONISES or SB_LAUNCHES_OFTEN");
}

/* The same command gives the same keys, but no two kernels or cases share them. */
static sb_variations variations_for(const sb_launcher *launcher)
{
    const sb_workload *workload = launcher->workload;
    const uint64_t stream = sb_digest_text(sb_digest_text(workload->seed, launcher->kernel->name),
                                           sb_identify_case(&workload->subject).text);
    return (sb_variations){&workload->subject,
                           &workload->problem,
                           workload->host_offsets.values,
                           workload->seed,
                           stream,
                           launcher->judged_by.nan_rule == SB_NAN_UNDEFINED,
                           workload->keys.host};
}

bool sb_sample(sb_launcher *launcher, const sb_sampling *sampling, double *samples,
               sb_measurement *measurement, sb_reply *reply)
{
    /* The first launch loads the kernel's code, which may wait for the device: so no blocker. */
    sampler state = {launcher, sampling, variations_for(launcher), sampling->max_seconds};
    launcher->poison = FIRST_POISON;
    if (!sb_launch(launcher, &state.fastest_proven_ns, reply) ||
        !prove(&state, state.fastest_proven_ns, reply))
        return false;
    if (sampling->max_samples == 0)
        return true;

    launcher->uses_blocker = !(launcher->call.traits.flags & (SB_SYNCHRONISES | SB_LAUNCHES_OFTEN));
    launcher->flushes_cache = !sampling->warm_cache;
    state.timer_fault = sb_timer_fault(launcher->device);
    /* A script's first launch may have been nearly all compiling. */
    const double first_seconds = launcher->kernel->interpreter ? 0 : state.fastest_proven_ns * 1e-9;
    const bool ok =
        warm_up(&state, first_seconds, reply) &&
        take_samples(&state, samples, measurement, reply) &&
        (!sb_has_windows(&launcher->workload->problem) || prove_other_windows(launcher, reply));
    free(state.variations.seen);
    if (ok && state.timer_fault) {
        *measurement = (sb_measurement){0};
        sb_add_note(&reply->message, "not timed: %s", state.timer_fault);
    } else if (ok) {
        take_notes(launcher, sampling, measurement, &reply->message);
    }
    return ok;
}
