#include "arrays.h"

array target_of(const portable_step *job)
{
    return (array){job->buffers[TARGET_KEYS],
                   job->buffers[TARGET_VALUES],
                   job->pass.target_value_bytes,
                   job->pass.target_inner,
                   job->pass.keep,
                   job->pass.target_gap,
                   job->pass.flags & TARGET_FLAGS};
}

array spare_array(portable_plan *plan, const portable_step *job)
{
    const Pass *pass = &job->pass;
    array spare = {.inner = pass->source_inner == BY_OFFSETS ? BY_OFFSETS : 1,
                   .pitch = pass->n,
                   .flags = pass->flags & HAS_STARTS ? KEEPS_START : 0};
    if (pass->target_value_bytes)
        spare.value_bytes = (uint32_t)larger(pass->source_value_bytes, sizeof(uint32_t));
    spare.keys = plan_scratch(plan, job_items(job) * pass->key_bytes);
    spare.values = plan_scratch(plan, job_items(job) * spare.value_bytes);
    return spare;
}

array second_spare_array(portable_plan *plan, const portable_step *job)
{
    const Pass *pass = &job->pass;
    if (pass->keep != pass->n || pass->flags & (DROPS_KEYS | PADS) ||
        (pass->target_inner > 1 && pass->target_gap) ||
        (pass->source_inner == BY_OFFSETS) != (pass->target_inner == BY_OFFSETS))
        return spare_array(plan, job);
    array spare = target_of(job);
    spare.inner = (uint32_t)smaller(spare.inner, 1);
    return spare;
}

void write_to(portable_step *job, const array *target)
{
    job->buffers[TARGET_KEYS] = target->keys;
    job->buffers[TARGET_VALUES] = target->values;
    job->pass.target_value_bytes = target->value_bytes;
    job->pass.target_inner = target->inner;
    job->pass.keep = target->pitch;
    job->pass.target_gap = target->gap;
    job->pass.flags = (job->pass.flags & (HAS_LENGTHS | HAS_STARTS)) | target->flags;
}

void read_from(portable_step *job, const array *source)
{
    job->buffers[SOURCE_KEYS] = source->keys;
    job->buffers[SOURCE_VALUES] = source->values;
    job->pass.source_value_bytes = source->value_bytes;
    job->pass.source_inner = source->inner;
    job->pass.source_gap = source->gap;
}
