#include "worker/stress.h"

#include "base/memory.h"
#include "base/random.h"
#include "worker/explain.h"
#include "worker/sequences.h"
#include "worker/stray_access.h"
#include "worker/stress_buffers.h"
#include "worker/time_checks.h"

typedef struct filling {
    const char *description;
    uint8_t byte;
    bool is_noise;
    bool keeps_scratch;
} filling;

/* Launches take these in turn. A kernel's own leftovers look more valid to it than any poison. */
static const filling fillings[] = {
    {"outputs and scratch full of noise", 0xa5, .is_noise = true},
    {"scratch as the last launch left it", 0x5a, .keeps_scratch = true},
    {"outputs and scratch full of 0xff", 0xff},
    {"outputs and scratch full of 0x00", 0x00},
    {"scratch as the last launch left it", 0xc3, .keeps_scratch = true},
};

static bool fill_array(const sb_open_device *device, sb_array *array, const filling *fill,
                       uint64_t noise_seed, uint64_t most_bytes, sb_reply *reply)
{
    /* Noise will cover the data, so a long array needs poison only in its guards. */
    const uint64_t poisoned = noise_seed && !sb_array_is_small(array) ? 0 : most_bytes;
    return sb_array_poison(device, array, fill->byte, poisoned, reply) &&
           (!noise_seed || sb_scramble(device, array, noise_seed, most_bytes, reply));
}

/* The seed of the noise, or 0 for none. */
static uint64_t noise_of(const sb_workload *workload, const filling *fill, uint32_t launch)
{
    return fill->is_noise ? sb_random_at(workload->seed, launch) | 1 : 0;
}

/* The gaps between rows are checked against one byte. */
static uint64_t output_noise(const sb_workload *workload, const filling *fill, uint32_t launch)
{
    return sb_gap_count(&workload->problem, SB_OUTPUT) ? 0 : noise_of(workload, fill, launch);
}

static bool fill_buffers(sb_launcher *launcher, const filling *fill, uint32_t launch,
                         sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    sb_workload *workload = launcher->workload;
    const uint64_t output_seed = output_noise(workload, fill, launch);
    /* Host memory costs nothing until it is touched, and kernels size scratch for their worst. */
    const uint64_t most_scratch =
        sb_has_host_pointers(device)
            ? 4 * SB_MIB + SB_MIN(32 * workload->problem.items, 60 * SB_MIB)
            : UINT64_MAX;

    launcher->poison = fill->byte;
    launcher->is_poisoned = true;
    return fill_array(device, &workload->out_keys, fill, output_seed, UINT64_MAX, reply) &&
           fill_array(device, &workload->out_values, fill, SB_VALUES_NOISE * output_seed,
                      UINT64_MAX, reply) &&
           (fill->keeps_scratch ||
            fill_array(device, &launcher->scratch, fill, 5 * noise_of(workload, fill, launch),
                       most_scratch, reply));
}

static bool protect_input(const sb_launcher *launcher, bool is_read_only, sb_reply *reply)
{
    sb_workload *workload = launcher->workload;
    return sb_array_protect(launcher->device, &workload->keys, is_read_only, reply) &&
           sb_array_protect(launcher->device, &workload->payload, is_read_only, reply) &&
           sb_array_protect(launcher->device, &workload->offsets, is_read_only, reply) &&
           sb_array_protect(launcher->device, &workload->lengths, is_read_only, reply) &&
           sb_array_protect(launcher->device, &workload->starts, is_read_only, reply);
}

static void describe_failure(sb_launcher *launcher, const sb_stress *stress, uint32_t launch,
                             sb_reply *reply)
{
    sb_message *message = &reply->message;
    const filling *fill = &fillings[launch % SB_COUNT(fillings)];
    if (reply->outcome != SB_OUTCOME_WRONG)
        return;
    sb_gather_clues(launcher, output_noise(launcher->workload, fill, launch), message);
    if (stress->explains)
        sb_explain_output(launcher, message);
    if (launch == 0)
        return;
    SB_ADD_TEXT(message->text, "\non launch %u", launch + 1);
    sb_describe_change(stress, &launcher->workload->problem, launch, message);
    SB_ADD_TEXT(message->text, ", with %s", fill->description);
    if (launcher->is_captured)
        SB_ADD_TEXT(message->text,
                    "\nthat launch replayed a capture, which was made on the first input");
}

static bool launch_all(sb_launcher *launcher, const sb_stress *stress, sb_reply *reply)
{
    for (uint32_t launch = 0; launch < stress->launches; launch++) {
        const sb_change change = sb_change_before(stress, launch);
        double unused = 0;
        if ((launch == 1 && stress->is_captured && !sb_capture(launcher, reply)) ||
            ((change.keys || change.rows) &&
             !(protect_input(launcher, false, reply) &&
               sb_workload_change(launcher->device, launcher->workload, change,
                                  &launcher->judged_by, reply))) ||
            !protect_input(launcher, stress->is_read_only, reply) ||
            !fill_buffers(launcher, &fillings[launch % SB_COUNT(fillings)], launch, reply) ||
            !sb_launch(launcher, &unused, reply) || !sb_inspect(launcher, reply)) {
            describe_failure(launcher, stress, launch, reply);
            return false;
        }
    }
    return true;
}

bool sb_run_stress(sb_launcher *launcher, const sb_stress *stress, sb_reply *reply)
{
    if (stress->is_captured && !sb_can_capture(launcher, reply))
        return false;
    sb_watch_for_stray_access(launcher);
    const bool ok = launch_all(launcher, stress, reply);
    sb_stop_watching_for_stray_access();
    if (!ok) {
        sb_reply ignored = {SB_OUTCOME_OK};
        reply->is_tainted = reply->is_tainted || !protect_input(launcher, false, &ignored);
        return false;
    }
    return protect_input(launcher, false, reply) &&
           (!stress->is_timed || launcher->workload->problem.output_items == 0 ||
            sb_check_time(launcher, reply));
}
