/* Judges what a launch left on the device. */
#include "worker/launcher.h"

#include "base/memory.h"
#include "worker/stress_buffers.h"

#include <inttypes.h>
#include <string.h>

sb_arrays sb_arrays_of(sb_launcher *launcher)
{
    sb_workload *workload = launcher->workload;
    return (sb_arrays){{&launcher->spare_payload, &launcher->spare_keys, &workload->lengths,
                        &workload->starts, &workload->offsets, &workload->payload, &workload->keys,
                        &launcher->scratch, &launcher->workspace, &workload->out_values,
                        &workload->out_keys}};
}

/* Each check is false only if the device fails, and sets the verdict if the kernel did. */
static bool check_guards(sb_launcher *launcher, sb_reply *reply)
{
    const sb_arrays all = sb_arrays_of(launcher);
    for (size_t i = 0; i < SB_COUNT(all.of); i++) {
        if (!sb_array_check_guards(launcher->device, all.of[i], &launcher->verdict, reply))
            return false;
    }
    reply->is_tainted |= launcher->verdict.fault == SB_FAULT_BOUNDS;
    return true;
}

static bool check_input(sb_launcher *launcher, sb_reply *reply)
{
    const sb_workload *workload = launcher->workload;
    const sb_array *const arrays[] = {&workload->lengths, &workload->starts, &workload->offsets,
                                      &workload->payload, &workload->keys};
    for (size_t i = 0; i < SB_COUNT(arrays); i++) {
        bool unchanged = false;
        if (!sb_array_is_unchanged(launcher->device, arrays[i], &unchanged, reply))
            return false;
        if (unchanged)
            continue;
        if (arrays[i] == &workload->keys || arrays[i] == &workload->payload)
            sb_wrong(&launcher->verdict, SB_FAULT_INPUT,
                     "it changed %s; if it means to, declare %s", arrays[i]->name,
                     launcher->kernel->interpreter ? "overwrites_input=True"
                                                   : "SB_OVERWRITES_INPUT");
        else
            sb_wrong(&launcher->verdict, SB_FAULT_INPUT, "it changed %s, which no kernel may",
                     arrays[i]->name);
    }
    return true;
}

/* Whether every output that `proven` accepts is one that `wanted` accepts. */
static bool covers(const sb_traits *proven, const sb_traits *wanted, const sb_workload *workload)
{
    const bool same_order =
        workload->problem.key_kind != SB_KEY_FLOAT ||
        (proven->zero_rule == wanted->zero_rule &&
         (proven->nan_rule == wanted->nan_rule || !sb_workload_has_nan(workload)));
    return same_order && proven->tie_rule <= wanted->tie_rule &&
           !(proven->flags & ~wanted->flags & (SB_TOPK_UNSORTED | SB_WRITES_ONLY_INDICES));
}

/* An output with the very bits of one already proven needs no second proof. */
static bool matches_proven_output(const sb_launcher *launcher, bool *matches, sb_reply *reply)
{
    const sb_workload *workload = launcher->workload;
    *matches =
        workload->is_proven && covers(&workload->proven_traits, &launcher->judged_by, workload);
    return (!*matches ||
            sb_array_is_unchanged(launcher->device, &workload->out_keys, matches, reply)) &&
           (!*matches ||
            sb_array_is_unchanged(launcher->device, &workload->out_values, matches, reply));
}

static bool check_output(sb_launcher *launcher, sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    sb_workload *workload = launcher->workload;
    bool matches = false;
    if (!matches_proven_output(launcher, &matches, reply))
        return false;
    if (matches)
        return true;

    workload->is_proven = false;
    workload->download_ns = 0;
    if (!sb_array_fetch(device, &workload->out_keys, &workload->download_ns, reply) ||
        !sb_array_fetch(device, &workload->out_values, &workload->download_ns, reply))
        return false;
    const sb_answer answer = {&workload->problem, workload->host_offsets.values,
                              workload->keys.host, workload->out_keys.host,
                              workload->out_values.host};
    workload->is_proven = sb_check(&answer, &launcher->judged_by, &launcher->verdict) &&
                          !sb_has_host_pointers(device);
    workload->proven_traits = launcher->judged_by;
    return true;
}

/* Before the launch a gap held poison, or `input` if the kernel sorts in place. */
static void check_gap(sb_launcher *launcher, const sb_array *output, const sb_array *input,
                      uint64_t first, uint64_t end)
{
    const uint64_t element_bytes =
        output->data.bytes / SB_MAX(launcher->workload->problem.output_items, 1);
    const uint8_t *actual = output->host;
    const uint8_t *original = launcher->call.traits.flags & SB_IN_PLACE ? input->host : NULL;
    const uint64_t start = first * element_bytes;
    const uint64_t bytes = (end - first) * element_bytes;
    if (bytes == 0 || (original ? memcmp(actual + start, original + start, bytes) == 0
                                : actual[start] == launcher->poison &&
                                      memcmp(actual + start, actual + start + 1, bytes - 1) == 0))
        return;
    for (uint64_t byte = start; byte < start + bytes; byte++) {
        if (actual[byte] != (original ? original[byte] : launcher->poison)) {
            sb_wrong(&launcher->verdict, SB_FAULT_BOUNDS,
                     "it wrote element %" PRIu64 " of %s, which is outside every %s",
                     byte / element_bytes, output->name,
                     sb_has_windows(&launcher->workload->problem) &&
                             !sb_selects(launcher->workload->problem.op)
                         ? "window"
                         : "row");
            return;
        }
    }
}

static bool check_gaps(sb_launcher *launcher, sb_reply *reply)
{
    (void)reply;
    const sb_workload *workload = launcher->workload;
    const sb_problem *problem = &workload->problem;
    for (uint64_t number = 0; number < sb_gap_count(problem, SB_OUTPUT) && !launcher->verdict.fault;
         number++) {
        const sb_span gap = sb_gap_at(problem, workload->host_offsets.values, number, SB_OUTPUT);
        check_gap(launcher, &workload->out_values, &workload->payload, gap.first, gap.end);
        check_gap(launcher, &workload->out_keys, &workload->keys, gap.first, gap.end);
    }
    return true;
}

static bool run_checks(sb_launcher *launcher, sb_reply *reply)
{
    static bool (*const checks[])(sb_launcher *, sb_reply *) = {check_guards, check_input,
                                                                check_output, check_gaps};
    launcher->verdict = (sb_verdict){SB_FAULT_NONE};
    for (size_t i = 0; i < SB_COUNT(checks); i++) {
        if (!checks[i](launcher, reply))
            return false;
        if (launcher->verdict.fault != SB_FAULT_NONE)
            return sb_reply_with(reply, SB_OUTCOME_WRONG, "%s", launcher->verdict.text);
    }
    return true;
}

bool sb_inspect(sb_launcher *launcher, sb_reply *reply)
{
    const sb_arrays all = sb_arrays_of(launcher);
    sb_enter_harness("checking the output");
    /* Snapshots are only for `verify`, whose launches are many and whose downloads are not timed.
     */
    const bool ok = (!launcher->is_poisoned || sb_take_snapshots(launcher->device, &all, reply)) &&
                    run_checks(launcher, reply);
    for (size_t i = 0; i < SB_COUNT(all.of); i++)
        all.of[i]->snapshot = (sb_snapshot){0};
    return ok;
}
