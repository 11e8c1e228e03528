#include "worker/workload.h"

#include "base/memory.h"
#include "input/generate.h"
#include "input/windows.h"

#include <stdlib.h>
#include <string.h>

static void release_arrays(const sb_open_device *device, sb_workload *workload)
{
    sb_array_release(device, &workload->keys);
    sb_array_release(device, &workload->payload);
    sb_array_release(device, &workload->offsets);
    sb_array_release(device, &workload->lengths);
    sb_array_release(device, &workload->starts);
    sb_array_release(device, &workload->out_keys);
    sb_array_release(device, &workload->out_values);
    workload->is_placed = false;
    workload->is_proven = false;
}

void sb_workload_release(const sb_open_device *device, sb_workload *workload)
{
    release_arrays(device, workload);
    free(workload->host_offsets.values);
    *workload = (sb_workload){0};
}

static bool check_host_room(double needed, sb_reply *reply)
{
    /* Asking the kernel would be a large part of a small case's time. */
    if (needed < (double)(16 * SB_MIB))
        return true;
    const double available = (double)sb_available_host_bytes();
    const double with_margin = needed + (double)(64 * SB_MIB);
    return with_margin <= available ||
           sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED, "needs %s of host memory, and %s is free",
                         sb_bytes_text(with_margin).text, sb_bytes_text(available).text);
}

static bool make_offsets(sb_workload *workload, sb_reply *reply)
{
    sb_error error;
    if (!check_host_room(2.0 * sizeof(int64_t) * (double)workload->subject.rows, reply))
        return false;
    sb_offsets made = {0};
    const bool ok = sb_make_offsets(&workload->subject, workload->seed, &made, &error);
    workload->host_offsets = made;
    return ok || sb_stop_with(reply, &error);
}

static void find_longest_row(sb_workload *workload)
{
    sb_problem *problem = &workload->problem;
    const int64_t *offsets = workload->host_offsets.values;
    problem->n = 0;
    for (uint64_t row = 0; row < problem->rows; row++)
        problem->n = SB_MAX(problem->n, (uint64_t)(offsets[row + 1] - offsets[row]));
    if (!sb_selects(problem->op))
        problem->k = problem->n;
}

bool sb_workload_describe(const sb_open_device *device, sb_workload *workload,
                          const sb_case *subject, uint64_t seed, sb_reply *reply)
{
    if (workload->is_described && workload->seed == seed &&
        sb_same_case(&workload->subject, subject))
        return true;

    sb_enter_harness("setting up the case");
    sb_workload_release(device, workload);
    workload->subject = *subject;
    workload->seed = seed;
    workload->problem = sb_problem_of(subject);
    if ((workload->problem.ragged || sb_has_windows(&workload->problem)) &&
        !make_offsets(workload, reply))
        return false;
    if (workload->problem.ragged)
        find_longest_row(workload);
    if (subject->payload_bytes == 4 && workload->problem.n * subject->inner > (uint64_t)1 << 32)
        return sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED,
                             "a 4-byte payload cannot tell over 2^32 keys apart; use payload 8");
    workload->is_described = true;
    return true;
}

static bool check_room(const sb_open_device *device, const sb_workload *workload,
                       uint64_t extra_bytes, sb_reply *reply)
{
    const double arrays =
        (double)sb_input_bytes(&workload->subject) + (double)sb_output_bytes(&workload->subject);
    const double on_device = arrays + (double)extra_bytes;
    const double device_bytes = (double)device->info.memory_bytes;
    if (device_bytes > 0 && on_device > device_bytes)
        return sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED,
                             "needs %s of device memory, and the device has %s",
                             sb_bytes_text(on_device).text, sb_bytes_text(device_bytes).text);

    const double new_arrays = workload->is_placed ? 0 : arrays;
    double on_host = (double)sb_check_bytes(&workload->problem);
    if (device->info.kind != SB_DEVICE_GPU)
        on_host += new_arrays + (double)extra_bytes;
    if (!sb_has_host_pointers(device))
        on_host += new_arrays;
    return check_host_room(on_host, reply);
}

static bool allocate_arrays(const sb_open_device *device, sb_workload *workload, sb_reply *reply)
{
    const sb_problem *problem = &workload->problem;
    const struct {
        sb_array *array;
        const char *name;
        uint64_t count;
        uint32_t element_bytes;
    } parts[] = {
        {&workload->keys, "the input keys", problem->items, problem->key_bytes},
        {&workload->payload, "the input payload", problem->items, problem->payload_bytes},
        {&workload->offsets, "the offsets", problem->ragged ? problem->rows + 1 : 0,
         sizeof(int64_t)},
        {&workload->lengths, "the lengths", problem->has_lengths * problem->rows, sizeof(int32_t)},
        {&workload->starts, "the starts", problem->has_starts * problem->rows, sizeof(int32_t)},
        {&workload->out_keys, "the output keys", problem->indices_only ? 0 : problem->output_items,
         problem->key_bytes},
        {&workload->out_values, problem->payload_bytes ? "the output payload" : "the indices",
         problem->output_items, problem->payload_bytes + problem->index_bytes},
    };
    for (size_t i = 0; i < SB_COUNT(parts); i++) {
        if (!sb_array_allocate(device, parts[i].name, parts[i].count * parts[i].element_bytes,
                               parts[i].element_bytes, workload->placement, parts[i].array,
                               reply) ||
            !sb_array_add_host_view(device, parts[i].array, reply))
            return false;
    }
    return true;
}

static const uint64_t filler = 0x6b6b6b6b6b6b6b6bU;

/* Sends the offsets or windows in `host_offsets`, if it has any, to the device. */
static bool publish_rows(const sb_open_device *device, sb_workload *workload, double *offsets_ns,
                         sb_reply *reply)
{
    sb_array *const arrays[] = {&workload->starts, &workload->lengths};
    for (size_t part = 0; part < SB_COUNT(arrays); part++) {
        int32_t *numbers = arrays[part]->host;
        for (uint64_t row = 0; numbers && row < workload->problem.rows; row++)
            numbers[row] = (int32_t)workload->host_offsets.values[2 * row + part];
        if (!sb_array_publish(device, arrays[part], filler, NULL, reply))
            return false;
    }
    for (uint64_t row = 0; sb_has_windows(&workload->problem) && row < workload->problem.rows;
         row++)
        workload->longest_window =
            SB_MAX(workload->longest_window,
                   sb_segment_at(&workload->problem, workload->host_offsets.values, row).length);
    if (workload->problem.ragged)
        memcpy(workload->offsets.host, workload->host_offsets.values, workload->offsets.data.bytes);
    return sb_array_publish(device, &workload->offsets, filler, offsets_ns, reply);
}

static bool fill_input(const sb_open_device *device, sb_workload *workload, sb_reply *reply)
{
    const sb_problem *problem = &workload->problem;
    sb_error error;
    workload->longest_window = 0;
    if (workload->is_varied && sb_has_windows(problem) &&
        !sb_make_windows(&workload->subject, workload->seed, workload->host_offsets.values, &error))
        return sb_stop_with(reply, &error);
    if (!sb_make_keys(&workload->subject, problem, workload->host_offsets.values, workload->seed, 0,
                      workload->keys.host, &error))
        return sb_stop_with(reply, &error);
    if (problem->payload_bytes)
        sb_make_payload(problem, workload->payload.host);

    /* A kernel that reads past the keys finds ones that win, so its output shows it. */
    const uint64_t winners =
        sb_extreme_key(problem, true) * (UINT64_MAX / sb_all_bits(&sb_types[problem->dtype]));
    workload->upload_ns = 0;
    return sb_array_publish(device, &workload->keys, winners, &workload->upload_ns, reply) &&
           sb_array_publish(device, &workload->payload, filler, &workload->upload_ns, reply) &&
           publish_rows(device, workload, &workload->upload_ns, reply);
}

bool sb_workload_place(const sb_open_device *device, sb_workload *workload, sb_placement placement,
                       uint64_t extra_bytes, sb_reply *reply)
{
    if (!sb_same_placement(workload->placement, placement))
        release_arrays(device, workload);
    if (!check_room(device, workload, extra_bytes, reply))
        return false;
    if (workload->is_placed && !workload->is_varied)
        return true;

    sb_enter_harness("making the input");
    workload->placement = placement;
    workload->is_placed = (workload->is_placed || allocate_arrays(device, workload, reply)) &&
                          fill_input(device, workload, reply);
    workload->is_varied = workload->is_proven = false;
    if (!workload->is_placed)
        release_arrays(device, workload);
    return workload->is_placed;
}

bool sb_workload_vary(const sb_open_device *device, sb_workload *workload,
                      sb_variations *variations, bool leaves_in_cache, sb_reply *reply)
{
    sb_array *keys = &workload->keys;
    sb_error error;
    sb_enter_harness("changing the input");
    workload->is_varied = true;
    workload->is_proven = false;
    if (!sb_vary_keys(variations, &error))
        return sb_stop_with(reply, &error);
    return sb_array_publish(device, keys, keys->guard_word, NULL, reply) &&
           (workload->problem.ragged || publish_rows(device, workload, NULL, reply)) &&
           (!leaves_in_cache ||
            (sb_device_read(device, workload->payload.allocation, NULL, reply) &&
             sb_device_read(device, keys->allocation, NULL, reply)));
}

bool sb_workload_change(const sb_open_device *device, sb_workload *workload, sb_change change,
                        const sb_traits *traits, sb_reply *reply)
{
    sb_array *keys = &workload->keys;
    const sb_host_input input = {&workload->subject, &workload->problem,
                                 workload->seed,     workload->host_offsets.values,
                                 keys->host,         traits->nan_rule == SB_NAN_UNDEFINED};
    sb_error error;
    sb_enter_harness("changing the input");
    workload->is_varied = true;
    workload->is_proven = false;
    /* Only describing it again brings ragged rows back. */
    workload->is_described &= !workload->problem.ragged;
    return (sb_change_input(&input, change, &error) || sb_stop_with(reply, &error)) &&
           (!change.rows || publish_rows(device, workload, NULL, reply)) &&
           sb_array_publish(device, keys, keys->guard_word, NULL, reply);
}

static uint64_t first_element(const sb_workload *workload)
{
    const sb_problem *problem = &workload->problem;
    return sb_gap_count(problem, SB_INPUT)
               ? sb_gap_at(problem, workload->host_offsets.values, 0, SB_INPUT).end
               : 0;
}

static bool set_first_key(const sb_open_device *device, const sb_workload *workload, uint64_t key,
                          sb_reply *reply)
{
    const uint32_t bytes = workload->problem.key_bytes;
    const uint64_t element = first_element(workload);
    return element >= workload->problem.items ||
           sb_device_upload(device, sb_slice(&workload->keys.data, element * bytes, bytes), &key,
                            NULL, reply);
}

bool sb_plant_decoy(const sb_open_device *device, sb_workload *workload, sb_reply *reply)
{
    const sb_problem *problem = &workload->problem;
    if (first_element(workload) < problem->items)
        workload->key_under_decoy =
            sb_load(workload->keys.host, first_element(workload), problem->key_bytes);
    const bool is_winner = workload->key_under_decoy == sb_extreme_key(problem, true);
    return set_first_key(device, workload, sb_extreme_key(problem, !is_winner), reply);
}

bool sb_remove_decoy(const sb_open_device *device, const sb_workload *workload, sb_reply *reply)
{
    return set_first_key(device, workload, workload->key_under_decoy, reply);
}

static bool span_has_nan(const sb_workload *workload, sb_span span)
{
    const sb_type *type = &sb_types[workload->problem.dtype];
    bool has_nan = false;
#pragma omp parallel for reduction(| : has_nan) if (span.end - span.first > SB_MIB)
    for (uint64_t i = span.first; i < span.end; i++)
        has_nan |= sb_is_nan(type, sb_load(workload->keys.host, i, type->bytes));
    return has_nan;
}

/* Those outside the rows do not count. */
bool sb_workload_has_nan(const sb_workload *workload)
{
    const sb_problem *problem = &workload->problem;
    if (problem->key_kind != SB_KEY_FLOAT)
        return false;
    const int64_t *offsets = workload->host_offsets.values;
    if (problem->ragged)
        return span_has_nan(workload,
                            (sb_span){(uint64_t)offsets[0], (uint64_t)offsets[problem->rows]});
    if (!sb_is_padded(problem))
        return span_has_nan(workload, (sb_span){0, problem->items});
    bool has_nan = false;
#pragma omp parallel for reduction(| : has_nan) if (problem->rows > 1 && problem->items > SB_MIB)
    for (uint64_t row = 0; row < problem->rows; row++)
        has_nan |= span_has_nan(workload, sb_row_span(problem, offsets, row, SB_INPUT));
    return has_nan;
}
