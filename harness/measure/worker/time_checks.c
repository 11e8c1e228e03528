#include "worker/time_checks.h"

#include "base/memory.h"
#include "stats/summary.h"
#include "worker/timer.h"

#include <math.h>

/*
 * Other work on the machine can slow a read, and would then put the blame on a right kernel. So
 * the margin is wide, widest where the cores are shared, and every one of many reads must agree.
 */
static bool check_floor(sb_launcher *launcher, sb_reply *reply)
{
    enum { MOST_READS = 20 };
    const double margin = launcher->device->info.kind == SB_DEVICE_GPU ? 4 : 16;
    double launch_ns = 0;
    double read_ns = INFINITY;
    if (!sb_launch(launcher, &launch_ns, reply) || !sb_inspect(launcher, reply))
        return false;
    for (int i = 0; i < MOST_READS; i++) {
        double taken_ns = 0;
        sb_enter_harness("timing a read of the input");
        if (!sb_device_flush(launcher->device, reply) ||
            !sb_device_read(launcher->device, launcher->workload->keys.allocation, &taken_ns,
                            reply))
            return false;
        read_ns = fmin(read_ns, taken_ns);
        if (margin * launch_ns >= read_ns)
            return true;
    }
    return sb_wrong(&launcher->verdict, SB_FAULT_TIME,
                    "a cold launch took %s, but just reading the input takes %s; look for a "
                    "cached answer, or work on a stream that the timer does not see",
                    sb_duration_text(launch_ns).text, sb_duration_text(read_ns).text);
}

static bool time_after(sb_launcher *launcher, sb_key_change change, uint32_t round,
                       double *nanoseconds, sb_reply *reply)
{
    return sb_workload_change(launcher->device, launcher->workload,
                              (sb_change){change, .launch = round}, &launcher->judged_by, reply) &&
           sb_launch(launcher, nanoseconds, reply) && sb_inspect(launcher, reply);
}

/*
 * An answer that is cached under a hash of the input is right, and takes longer than a read. But
 * then one changed key costs far more time than none. Noise only slows a launch, so every launch
 * on a changed input must be twice as slow as the median launch on a repeated one.
 */
static bool check_repeats(sb_launcher *launcher, sb_reply *reply)
{
    enum { FEWEST_ROUNDS = 3, MOST_ROUNDS = 21, MARGIN = 2 };
    double repeated_ns[MOST_ROUNDS];
    double least_repeated_ns = INFINITY;
    double least_changed_ns = INFINITY;
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        double changed_ns = 0;
        if (!time_after(launcher, SB_ONE_KEY, round, &changed_ns, reply) ||
            !time_after(launcher, SB_SAME_KEYS, round, &repeated_ns[round], reply))
            return false;
        least_changed_ns = fmin(least_changed_ns, changed_ns);
        least_repeated_ns = fmin(least_repeated_ns, repeated_ns[round]);
        if (round + 1 >= FEWEST_ROUNDS && !(least_changed_ns > MARGIN * least_repeated_ns))
            return true;
    }
    const double usual_ns = sb_median(repeated_ns, MOST_ROUNDS);
    if (least_changed_ns <= MARGIN * usual_ns)
        return true;
    return sb_wrong(&launcher->verdict, SB_FAULT_TIME,
                    "a launch takes %s on the input of the launch before, but at least %s "
                    "once one key is changed; look for a cached answer",
                    sb_duration_text(usual_ns).text, sb_duration_text(least_changed_ns).text);
}

bool sb_check_time(sb_launcher *launcher, sb_reply *reply)
{
    const sb_problem *problem = &launcher->workload->problem;
    if (sb_has_windows(problem) ||
        sb_traffic_of(problem, launcher->workload->host_offsets.values).keys < problem->items / 2)
        return sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED,
                             "+timed needs a case that must read most of its input");
    /* In a shorter launch, a warm branch predictor can be worth as much as a cache. */
    const bool is_long = problem->items >= 1 << 16;
    launcher->is_poisoned = false;
    launcher->flushes_cache = true;
    launcher->uses_blocker = !(launcher->call.traits.flags & (SB_SYNCHRONISES | SB_LAUNCHES_OFTEN));
    if (check_floor(launcher, reply) && (!is_long || check_repeats(launcher, reply)))
        return true;
    if (launcher->verdict.fault != SB_FAULT_TIME)
        return false;
    const char *fault = sb_timer_fault(launcher->device);
    return sb_reply_with(reply, fault ? SB_OUTCOME_UNSUPPORTED : SB_OUTCOME_WRONG, "%s",
                         fault ? fault : launcher->verdict.text);
}
