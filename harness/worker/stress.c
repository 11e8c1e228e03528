#include "worker/stress.h"

#include "base/memory.h"
#include "base/random.h"
#include "input/generate.h"
#include "worker/explain.h"

#include <math.h>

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
    return sb_array_poison(device, array, fill->byte, most_bytes, reply) &&
           (!noise_seed || sb_array_scramble(device, array, noise_seed, most_bytes, reply));
}

static bool fill_buffers(sb_launcher *launcher, const filling *fill, uint32_t launch,
                         sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    sb_workload *workload = launcher->workload;
    const uint64_t seed = fill->is_noise ? sb_random_at(workload->seed, launch) | 1 : 0;
    /* The gaps round a ragged sort's rows are checked against one byte. */
    const bool has_gaps = workload->problem.ragged && workload->problem.op != SB_OP_TOPK;
    const uint64_t output_seed = has_gaps ? 0 : seed;
    /* Host memory costs nothing until it is touched, and kernels size scratch for their worst. */
    const uint64_t most_scratch =
        sb_has_host_pointers(device)
            ? 4 * SB_MIB + SB_MIN(32 * workload->problem.items, 60 * SB_MIB)
            : UINT64_MAX;

    launcher->poison = fill->byte;
    launcher->is_poisoned = true;
    return fill_array(device, &workload->out_keys, fill, output_seed, UINT64_MAX, reply) &&
           fill_array(device, &workload->out_values, fill, 3 * output_seed, UINT64_MAX, reply) &&
           (fill->keeps_scratch ||
            fill_array(device, &launcher->scratch, fill, 5 * seed, most_scratch, reply));
}

static bool switch_input(const sb_launcher *launcher, sb_reply *reply)
{
    sb_workload *workload = launcher->workload;
    sb_enter_harness("changing the input");
    sb_switch_keys(workload->problem.dtype, workload->problem.items, workload->keys.host);
    workload->is_proven = false;
    return sb_array_publish(launcher->device, &workload->keys, workload->keys.guard_word, NULL,
                            reply);
}

static void describe_failure(const sb_launcher *launcher, const sb_stress *stress, uint32_t launch,
                             sb_reply *reply)
{
    sb_message *message = &reply->message;
    if (reply->outcome != SB_OUTCOME_WRONG)
        return;
    if (stress->explains)
        sb_explain_output(launcher, message);
    if (launch > 0)
        sb_append_text(message->text, sizeof message->text, "\non launch %u%s, with %s", launch + 1,
                       !stress->alternates_input ? ""
                       : launch % 2 ? " (input B: the keys backwards, top bits flipped)"
                                    : " (the first input again)",
                       fillings[launch % SB_COUNT(fillings)].description);
}

static bool time_cold_read(const sb_launcher *launcher, double *least_ns, sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    double read_ns = 0;
    sb_enter_harness("timing a read of the input");
    if (!sb_device_flush(device, reply) ||
        !sb_accept(reply,
                   device->backend->read(device->handle, &launcher->workload->keys.allocation,
                                         &read_ns, &reply->message)))
        return false;
    *least_ns = fmin(*least_ns, read_ns);
    return true;
}

/*
 * Other work on the machine can slow a read, and would then put the blame on a right kernel. So
 * the margin is wide, widest where the cores are shared, and every one of many reads must agree.
 */
static bool check_time(sb_launcher *launcher, sb_reply *reply)
{
    enum { MOST_READS = 20 };
    const double margin = launcher->device->info.kind == SB_DEVICE_GPU ? 4 : 16;
    double launch_ns = 0;
    double read_ns = INFINITY;
    launcher->is_poisoned = false;
    launcher->flushes_cache = true;
    launcher->uses_blocker = !(launcher->call.traits.flags & (SB_SYNCHRONISES | SB_LAUNCHES_OFTEN));
    if (!sb_launch(launcher, &launch_ns, reply) || !sb_inspect(launcher, reply))
        return false;
    for (int i = 0; i < MOST_READS; i++) {
        if (!time_cold_read(launcher, &read_ns, reply))
            return false;
        if (margin * launch_ns >= read_ns)
            return true;
    }
    launcher->verdict.fault = SB_FAULT_TIME;
    return sb_reply_with(reply, SB_OUTCOME_WRONG,
                         "a cold launch took %s, but just reading the input takes %s; look for a "
                         "cached answer, or work on a stream that the timer does not see",
                         sb_duration_text(launch_ns).text, sb_duration_text(read_ns).text);
}

bool sb_run_stress(sb_launcher *launcher, const sb_stress *stress, sb_reply *reply)
{
    for (uint32_t launch = 0; launch < stress->launches; launch++) {
        double unused = 0;
        if ((stress->alternates_input && launch > 0 && !switch_input(launcher, reply)) ||
            !fill_buffers(launcher, &fillings[launch % SB_COUNT(fillings)], launch, reply) ||
            !sb_launch(launcher, &unused, reply) || !sb_inspect(launcher, reply)) {
            describe_failure(launcher, stress, launch, reply);
            return false;
        }
    }
    /* The next kernel expects input A. */
    if (stress->alternates_input && stress->launches % 2 == 0 && !switch_input(launcher, reply))
        return false;
    return !stress->checks_time || launcher->workload->problem.output_items == 0 ||
           check_time(launcher, reply);
}
