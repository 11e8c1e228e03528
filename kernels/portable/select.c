/* Radix select. A row gets one group, unless that would leave the device idle. */
#include "strategies.h"

bool select_takes(const portable_device *device, const portable_step *job)
{
    (void)device;
    return job->top_k;
}

static void plan_shared_rows(portable_plan *plan, portable_step collect, uint32_t piece_length)
{
    const uint32_t digits = job_digits(&collect);
    const uint64_t slots = job_slots(&collect, piece_length);
    take_pieces(&collect, piece_length, 1);
    collect.buffers[TABLE] = plan_scratch(plan, slots * SELECT_RECORD_WORDS * sizeof(uint32_t));

    portable_step count =
        job_step(&collect, PROGRAM_select_count,
                 fit_shape(plan->device, collect.pass.key_bytes, plan->device->tuning.streaming));
    count.buffers[SELECT_HISTOGRAMS] =
        plan_scratch(plan, slots * digits * DIGITS * sizeof(uint32_t));
    const portable_step fill = fill_step(plan->device, count.buffers[SELECT_HISTOGRAMS]);
    plan_add(plan, &fill);
    for (uint32_t digit = 0; digit <= digits; digit++) {
        count.arguments.select_count.digit_number = digit;
        plan_add(plan, &count);
    }
    plan_add(plan, &collect);
}

static void plan_unsorted(portable_plan *plan, const portable_step *job, bool writes_lengths)
{
    const portable_tuning *tuning = &plan->device->tuning;
    const portable_constants constants =
        fit_shape(plan->device, job->pass.key_bytes, tuning->select.shape);
    const uint32_t tile = tile_of(constants);
    const uint32_t piece_length =
        fit_piece(plan->device, job, tile, tuning->select.fewest_tiles_a_piece * tile,
                  tuning->threads_per_unit / constants.group_size);
    portable_step rows = job_step(job, PROGRAM_select_rows, constants);
    rows.arguments.collect.writes_lengths = writes_lengths;
    portable_step collect = rows;
    collect.program = PROGRAM_select_collect;
    if (take_short_rows(&rows, piece_length))
        plan_add(plan, &rows);
    if (job->pass.n > piece_length)
        plan_shared_rows(plan, collect, piece_length);
}

/* The winners come in input order, so a stable sort of them settles ties. */
void plan_select(portable_plan *plan, const portable_step *job)
{
    const uint32_t k = job_kept(job);
    if (!job->sorted || k == 1) {
        plan_unsorted(plan, job, false);
        return;
    }
    const uint64_t winners = (uint64_t)job->pass.rows * k;
    portable_step select = *job;
    portable_step sort = *job;
    select.buffers[TARGET_KEYS] = sort.buffers[SOURCE_KEYS] =
        plan_scratch(plan, winners * job->pass.key_bytes);
    select.buffers[TARGET_VALUES] = sort.buffers[SOURCE_VALUES] =
        plan_scratch(plan, winners * sizeof(uint32_t));
    select.pass.target_value_bytes = sort.pass.source_value_bytes = sizeof(uint32_t);
    select.pass.target_inner = sort.pass.source_inner = 1;
    select.pass.keep = sort.pass.n = k;
    select.pass.target_gap = sort.pass.source_gap = 0;
    select.pass.flags &= HAS_LENGTHS | HAS_STARTS;
    if (job_has_windows(job)) {
        select.buffers[SELECT_LENGTHS] = sort.buffers[LENGTHS] =
            plan_scratch(plan, job->pass.rows * sizeof(uint32_t));
        sort.pass.flags = (sort.pass.flags & ~HAS_STARTS) | HAS_LENGTHS;
    }
    plan_unsorted(plan, &select, job_has_windows(job));
    plan_sort(plan, &sort);
}
