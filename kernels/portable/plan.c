/* What all strategies build their plans from. */
#include "plan.h"

#include <stdlib.h>

enum { SCRATCH_ALIGNMENT = 256 };

static uint64_t key_flip(const sb_problem *problem)
{
    const uint64_t sign = (uint64_t)1 << (8 * problem->key_bytes - 1);
    const uint64_t all = sign | (sign - 1);
    return (problem->key_kind == SB_KEY_SIGNED ? sign : 0) ^ (problem->descending ? all : 0);
}

static uint32_t flags_of(const sb_problem *problem)
{
    const bool top_k = problem->op == SB_OP_TOPK;
    uint32_t flags = problem->has_lengths ? HAS_LENGTHS : 0;
    if (problem->has_starts)
        flags |= HAS_STARTS | (top_k ? 0 : KEEPS_START);
    if (top_k && flags)
        flags |= PADS;
    if (problem->indices_only)
        flags |= DROPS_KEYS | (top_k && !problem->sorted ? SKIPS_SHORT_ROWS : 0);
    return flags;
}

uint64_t gap_in(const sb_problem *problem, uint64_t stride, uint64_t length)
{
    const uint64_t slice = length * problem->inner;
    return problem->rows > 1 && stride > slice ? stride - slice : 0;
}

portable_step job_of_call(const sb_call *call)
{
    const sb_problem *problem = call->problem;
    const bool top_k = problem->op == SB_OP_TOPK;
    const uint32_t inner = (uint32_t)problem->inner;
    const uint64_t keep = top_k ? problem->k : problem->n;
    const uint32_t end_bit = problem->end_bit ? problem->end_bit : 8 * problem->key_bytes;
    return (portable_step){
        .pass = {.key_flip = key_flip(problem),
                 .key_infinity = problem->key_infinity,
                 .key_bytes = problem->key_bytes,
                 .source_value_bytes = problem->payload_bytes,
                 .target_value_bytes = problem->payload_bytes + problem->index_bytes,
                 .rows = (uint32_t)problem->rows * inner,
                 .mode = problem->ragged ? MODE_RAGGED : MODE_DENSE,
                 .n = (uint32_t)problem->n,
                 .keep = (uint32_t)keep,
                 .source_gap = (uint32_t)gap_in(problem, problem->stride, problem->n),
                 .target_gap = (uint32_t)gap_in(problem, problem->out_stride, keep),
                 .flags = flags_of(problem),
                 .begin_bit = problem->begin_bit,
                 .key_bits = end_bit - problem->begin_bit,
                 .source_inner = problem->ragged ? BY_OFFSETS : inner,
                 .target_inner = problem->ragged && !top_k ? BY_OFFSETS : inner,
                 .span = 1,
                 .shortest = 1,
                 .longest = (uint32_t)problem->n},
        .buffers = {[SOURCE_KEYS] = call->keys,
                    [SOURCE_VALUES] = call->payload,
                    [TARGET_KEYS] = call->out_keys,
                    [TARGET_VALUES] =
                        problem->payload_bytes ? call->out_payload : call->out_indices,
                    [OFFSETS] = problem->ragged ? call->offsets : call->lengths,
                    [STARTS] = call->starts},
        .input_items = problem->items,
        .top_k = top_k,
        .sorted = problem->sorted,
        .in_index_order = problem->in_index_order};
}

portable_step job_step(const portable_step *job, portable_program program,
                       portable_constants constants)
{
    portable_step step = *job;
    step.program = program;
    step.constants = constants;
    step.arguments.all = 0;
    return step;
}

uint64_t job_items(const portable_step *job)
{
    if (job->pass.source_inner == BY_OFFSETS)
        return job->input_items;
    return (uint64_t)job->pass.rows * job->pass.n;
}

uint32_t job_kept(const portable_step *job)
{
    return (uint32_t)smaller(job->pass.keep, job->pass.n);
}

bool job_has_windows(const portable_step *job)
{
    return job->pass.flags & (HAS_LENGTHS | HAS_STARTS);
}

bool job_has_bit_range(const portable_step *job)
{
    return job->pass.key_bits < 8 * job->pass.key_bytes;
}

uint32_t job_digits(const portable_step *job)
{
    return (uint32_t)divide_up(job->pass.key_bits, DIGIT_BITS);
}

uint32_t job_entry_bytes(const portable_step *job)
{
    return job->pass.key_bytes == 8 ? 16 : 8;
}

uint64_t job_word_bytes(const portable_step *job)
{
    return larger(job->pass.key_bytes, sizeof(uint32_t));
}

uint64_t job_slots(const portable_step *job, uint32_t piece_length)
{
    if (job->pass.n <= piece_length)
        return 0;
    if (job->pass.mode == MODE_RAGGED)
        return divide_up(job->input_items, piece_length / 2);
    return job->pass.rows * divide_up(job->pass.n, piece_length);
}

portable_constants fit_shape(const portable_device *device, uint32_t key_bytes, tile_shape shape)
{
    const bool wide = key_bytes == 8;
    const uint64_t threads =
        smaller(larger(shape.group_size, device->lanes), device->largest_group);
    const uint64_t wide_items = larger(smaller(shape.items, 8), shape.items / 2);
    return (portable_constants){.fixed_key_bytes =
                                    device->tuning.few_programs && !wide ? 0 : key_bytes,
                                .group_size = (uint32_t)threads,
                                .items = wide ? (uint32_t)wide_items : shape.items,
                                .capacity = shape.capacity,
                                .lanes = device->lanes};
}

uint32_t sundry_bytes(portable_constants constants)
{
    enum { SINGLE_WORDS = 16 };
    const uint32_t threads = constants.group_size;
    const uint32_t sums = constants.lanes > 1 ? threads / constants.lanes : threads + threads / 16;
    return (sums + SINGLE_WORDS) * (uint32_t)sizeof(uint32_t);
}

uint64_t steady_units(const portable_device *device)
{
    return device->software ? 4 : device->compute_units;
}

uint32_t fit_piece(const portable_device *device, const portable_step *job, uint32_t granule,
                   uint32_t least, uint32_t groups_per_unit)
{
    const uint64_t groups = (uint64_t)device->compute_units * groups_per_unit;
    /* Dense rows are cut evenly, and into no more pieces than run at once. */
    uint64_t length = job->pass.mode == MODE_RAGGED
                          ? job->input_items / groups
                          : divide_up(job->pass.n, larger(groups / job->pass.rows, 1));
    length = smaller(larger(length, least), device->tuning.longest_piece);
    return (uint32_t)(divide_up(length, granule) * granule);
}

bool take_short_rows(portable_step *step, uint32_t piece_length)
{
    step->pass.longest = piece_length;
    step->groups = step->pass.rows;
    return step->pass.mode == MODE_RAGGED || step->pass.n <= piece_length;
}

void take_pieces(portable_step *step, uint32_t piece_length, uint32_t span)
{
    Pass *pass = &step->pass;
    pass->piece_length = piece_length;
    pass->longest = pass->n;
    pass->span = span;
    step->groups = pass->mode == MODE_RAGGED
                       ? job_slots(step, piece_length)
                       : pass->rows * divide_up(divide_up(pass->n, piece_length), span);
}

void take_grid_stride(portable_step *step, const portable_device *device)
{
    const portable_tuning *tuning = &device->tuning;
    const uint64_t least = (uint64_t)device->compute_units * tuning->grid_stride.groups_per_unit;
    take_pieces(step, tile_of(step->constants), 1);
    step->constants.method |= METHOD_GRID_STRIDE;
    /* Whole waves of groups leave no compute unit idle at the end. */
    const uint64_t waves = divide_up(step->groups, least * tuning->grid_stride.most_pieces);
    step->groups = smaller(step->groups, waves * least);
}

static uint32_t methods_needed(const portable_device *device, const portable_step *step)
{
    const Pass *pass = &step->pass;
    const bool few_programs = device->tuning.few_programs;
    const bool lists_winners = step->program == PROGRAM_filter ||
                               step->program == PROGRAM_shortlist ||
                               step->program == PROGRAM_subwarp;
    return (few_programs || pass->flags || pass->source_gap || pass->target_gap ? METHOD_PADDED
                                                                                : 0) |
           (few_programs || job_has_bit_range(step) ? METHOD_BIT_RANGE : 0) |
           (lists_winners && step->in_index_order ? METHOD_INDEX_ORDER : 0);
}

void plan_add(portable_plan *plan, const portable_step *step)
{
    portable_step *steps = reallocarray(plan->steps, plan->step_count + 1, sizeof *steps);
    if (!steps) {
        plan->out_of_memory = true;
        return;
    }
    steps[plan->step_count] = *step;
    steps[plan->step_count++].constants.method |= methods_needed(plan->device, step);
    plan->steps = steps;
}

sb_buffer plan_scratch(portable_plan *plan, uint64_t bytes)
{
    const sb_buffer range = {.handle = plan->scratch.handle,
                             .offset = plan->scratch.offset + plan->scratch_used,
                             .bytes = bytes};
    plan->scratch_used += divide_up(bytes, SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;
    plan->scratch_bytes = larger(plan->scratch_bytes, plan->scratch_used);
    return bytes ? range : (sb_buffer){0};
}

portable_step fill_step(const portable_device *device, sb_buffer table)
{
    portable_step step = {.program = PROGRAM_fill,
                          .constants =
                              fit_shape(device, sizeof(uint32_t), device->tuning.streaming),
                          .pass = {.n = (uint32_t)(table.bytes / sizeof(uint32_t))},
                          .buffers = {[TABLE] = table}};
    step.groups = divide_up(step.pass.n, tile_of(step.constants));
    return step;
}

void plan_padding(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    portable_step step = job_step(job, PROGRAM_pad,
                                  fit_shape(device, job->pass.key_bytes, device->tuning.streaming));
    step.groups = divide_up((uint64_t)job->pass.rows * job->pass.keep, tile_of(step.constants));
    plan_add(plan, &step);
}

uint32_t packed_row_bits(uint32_t n, uint32_t tile)
{
    return (uint32_t)larger(log2_up(larger(smaller(n, tile), tile / DIGITS)), LEAST_ROW_BITS);
}

void plan_packed_rows(portable_plan *plan, portable_step step)
{
    /* Ragged rows go in classes, each 8 times as long as the next, to bound the padding. */
    enum { CLASS_BITS = 3 };
    const uint32_t tile = tile_of(step.constants);
    if (!take_short_rows(&step, tile))
        return;
    const uint32_t fewest_bits = packed_row_bits(1, tile);
    uint32_t bits = packed_row_bits(step.pass.n, tile);
    for (;; bits -= CLASS_BITS) {
        const bool last =
            step.pass.mode != MODE_RAGGED || bits < (uint64_t)fewest_bits + CLASS_BITS;
        step.arguments.packed.row_bits = bits;
        step.pass.longest = 1U << bits;
        step.pass.shortest = last ? 1 : (step.pass.longest >> CLASS_BITS) + 1;
        step.groups = divide_up(step.pass.rows, tile >> bits);
        plan_add(plan, &step);
        if (last)
            return;
    }
}

portable_step plan_transpose(portable_plan *plan, const portable_step *job)
{
    if (job->pass.flags & SKIPS_SHORT_ROWS && job->pass.keep >= job->pass.n)
        return *job;
    portable_step step =
        job_step(job, PROGRAM_transpose,
                 fit_shape(plan->device, job->pass.key_bytes, plan->device->tuning.select.shape));
    step.buffers[TARGET_KEYS] = plan_scratch(plan, job_items(job) * job->pass.key_bytes);
    step.groups = divide_up(job->pass.rows, TRANSPOSED_ROWS) *
                  divide_up(job->pass.n, tile_of(step.constants) / TRANSPOSED_ROWS);
    plan_add(plan, &step);

    portable_step transposed = *job;
    transposed.buffers[SOURCE_KEYS] = step.buffers[TARGET_KEYS];
    transposed.pass.source_inner = 1;
    transposed.pass.source_gap = 0;
    return transposed;
}
