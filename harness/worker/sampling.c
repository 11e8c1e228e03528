#include "worker/sampling.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* The two launches that are checked get opposite bits, so no unwritten byte is right in both. */
enum { FIRST_POISON = 0xa5, TIMED_POISON = 0x5a };
enum { MOST_WARM_UP_LAUNCHES = 5, LEAST_SAMPLES_TO_JUDGE_NOISE = 10 };

/*
 * The first launch loads the kernel's code, and gets an input with one key changed so that the
 * answer differs. A kernel that kept this answer is then wrong on the real input.
 */
static bool launch_on_decoy(sb_launcher *launcher, sb_reply *reply)
{
    double unused = 0;
    return sb_plant_decoy(launcher->device, launcher->workload, reply) &&
           sb_launch(launcher, &unused, reply) &&
           sb_remove_decoy(launcher->device, launcher->workload, reply);
}

/* The device may have idled down while the host was checking. A long launch warms itself. */
static bool warm_up(sb_launcher *launcher, const sb_sampling *sampling, double launch_seconds,
                    sb_reply *reply)
{
    const double deadline = sb_seconds_now() + sampling->max_seconds / 5 - launch_seconds;
    const uint32_t most = SB_MIN(sampling->max_samples / 2, MOST_WARM_UP_LAUNCHES);
    double unused = 0;
    for (uint32_t i = 0; i < most && sb_seconds_now() < deadline; i++) {
        if (!sb_launch(launcher, &unused, reply))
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

/* A launch that skips its work is a fast one, so each much faster than any yet checked is checked.
 */
static bool inspect_if_suspect(sb_launcher *launcher, double sample, double *fastest_checked,
                               sb_reply *reply)
{
    if (sample >= 0.7 * *fastest_checked)
        return true;
    *fastest_checked = sample;
    return sb_inspect(launcher, reply);
}

static bool take_samples(sb_launcher *launcher, const sb_sampling *sampling, double fastest_checked,
                         double *samples, sb_measurement *measurement, sb_reply *reply)
{
    double *sorted = sb_allocated(malloc(sampling->max_samples * sizeof *sorted));
    const double start = sb_seconds_now();
    bool ok = true;
    while (ok && !has_enough(sampling, measurement, sb_seconds_now() - start)) {
        double *sample = &samples[measurement->sample_count];
        ok = sb_launch(launcher, sample, reply) &&
             ((isfinite(*sample) && *sample >= 0) ||
              sb_reply_with(reply, SB_OUTCOME_ERROR, "the device's timer gave %g ns", *sample)) &&
             inspect_if_suspect(launcher, *sample, &fastest_checked, reply);
        if (ok) {
            sb_insert_sorted(sorted, measurement->sample_count++, *sample);
            measurement->summary = sb_summarise(sorted, measurement->sample_count);
        }
    }
    free(sorted);
    return ok;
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
        sb_add_note(notes, "the kernel waited behind the blocker, so its time includes host "
                           "latency; declare SB_SYNCHRONISES or SB_LAUNCHES_OFTEN");
}

bool sb_sample(sb_launcher *launcher, const sb_sampling *sampling, double *samples,
               sb_measurement *measurement, sb_reply *reply)
{
    double first_ns = 0;
    launcher->poison = FIRST_POISON;
    if (sampling->max_samples == 0)
        return sb_launch(launcher, &first_ns, reply) && sb_inspect(launcher, reply);

    if (!launch_on_decoy(launcher, reply))
        return false;
    launcher->uses_blocker = !(launcher->call.traits.flags & (SB_SYNCHRONISES | SB_LAUNCHES_OFTEN));
    if (!sb_launch(launcher, &first_ns, reply) || !sb_inspect(launcher, reply))
        return false;

    launcher->poison = TIMED_POISON;
    launcher->flushes_cache = !sampling->warm_cache;
    if (!warm_up(launcher, sampling, first_ns * 1e-9, reply) ||
        !take_samples(launcher, sampling, first_ns, samples, measurement, reply))
        return false;

    sb_message notes = {{0}};
    take_notes(launcher, sampling, measurement, &notes);
    if (!sb_inspect(launcher, reply))
        return false;
    reply->message = notes;
    return true;
}
