#include "settings.h"

#include <inttypes.h>

enum { GROUP_PARAMETER, ITEMS_PARAMETER };

/* Radix writes keys four at a time. */
enum { FEWEST_ITEMS = 4, MOST_ITEMS = 16 };

const sb_parameter shape_parameters[] = {
    [GROUP_PARAMETER] = {"group", 0, "threads a group: a power of two from 64, or 0 for its own"},
    [ITEMS_PARAMETER] = {"items", 0, "keys a thread: 4, 8 or 16, or 0 for its own"},
    {0}};

#define SHAPE(member) offsetof(portable_tuning, member)
#define PROGRAM(name) (1U << PROGRAM_##name)

/* A thread owns at least one digit in radix and select, one of 2 DIGITS parts in partition, and
 * the same number of the filter's 1536 bins as every other. */
/* clang-format off */
const portable_tunable
    argmax_tunable = {{SHAPE(streaming)}, PROGRAM(argmax), 1024},
    bitonic_tunable = {{SHAPE(bitonic.shape), SHAPE(filter.chosen)},
                       PROGRAM(bitonic_rows) | PROGRAM(bitonic_tiles) | PROGRAM(filter), 512},
    filter_tunable = {{SHAPE(filter.chosen)}, PROGRAM(filter), 512},
    partition_tunable = {{SHAPE(partition.scatter)}, PROGRAM(partition_scatter), 2 * DIGITS},
    radix_tunable = {{SHAPE(streaming), SHAPE(radix.short_code)},
                     PROGRAM(radix_rows) | PROGRAM(radix_scatter), DIGITS},
    sample_tunable = {{SHAPE(sample.chosen)}, PROGRAM(sample_sort), 512},
    select_tunable = {{SHAPE(select.shape)},
                      PROGRAM(select_rows) | PROGRAM(select_collect), DIGITS},
    shortlist_tunable = {{SHAPE(shortlist.shape)}, PROGRAM(shortlist), 1024},
    subwarp_tunable = {{SHAPE(subwarp.shape), SHAPE(subwarp.strided)}, PROGRAM(subwarp), 1024};
/* clang-format on */

static sb_status check_value(const sb_parameter *parameter, uint32_t least, uint32_t most,
                             sb_message *message)
{
    const int64_t value = parameter->value;
    if (value == 0 || (value >= least && value <= most && (value & (value - 1)) == 0))
        return SB_OK;
    return sb_fail(message, SB_UNSUPPORTED, "%s is a power of two from %u to %u here, not %" PRId64,
                   parameter->name, least, most, value);
}

static tile_shape shape_asked(const sb_parameter *parameters)
{
    return (tile_shape){.group_size = (uint32_t)parameters[GROUP_PARAMETER].value,
                        .items = (uint32_t)parameters[ITEMS_PARAMETER].value};
}

sb_status apply_setting(const portable_tunable *tunable, const sb_parameter *parameters,
                        portable_device *device, sb_message *message)
{
    sb_status status =
        check_value(&parameters[GROUP_PARAMETER], (uint32_t)larger(LEAST_GROUP_SIZE, device->lanes),
                    (uint32_t)smaller(tunable->largest_group, device->largest_group), message);
    if (status == SB_OK)
        status = check_value(&parameters[ITEMS_PARAMETER], FEWEST_ITEMS, MOST_ITEMS, message);
    if (status != SB_OK)
        return status;

    const tile_shape asked = shape_asked(parameters);
    for (size_t index = 0; index < 2 && tunable->shapes[index]; index++) {
        tile_shape *shape = (tile_shape *)((char *)&device->tuning + tunable->shapes[index]);
        *shape = override_shape(*shape, asked);
    }
    /* Half the items take twice the rounds of a loop, which lavapipe limits. */
    if (device->software && asked.items == FEWEST_ITEMS)
        device->tuning.longest_row_for_a_group /= 2;
    return SB_OK;
}

/* The strategies cut their other programs down to what fits on chip. */
static bool is_network_too_large(const portable_device *device, const portable_step *step)
{
    const uint64_t entry_bytes = job_word_bytes(step) + sizeof(uint32_t);
    return (step->program == PROGRAM_bitonic_rows || step->program == PROGRAM_bitonic_tiles) &&
           (tile_of(step->constants) + step->constants.group_size) * entry_bytes +
                   sizeof(uint32_t) >
               device->on_chip_bytes;
}

sb_status check_setting(const portable_tunable *tunable, const sb_parameter *parameters,
                        const portable_plan *plan, sb_message *message)
{
    const tile_shape asked = shape_asked(parameters);
    for (size_t index = 0; index < plan->step_count; index++) {
        const portable_step *step = &plan->steps[index];
        if (!(tunable->programs >> step->program & 1))
            continue;
        const uint32_t items = fit_shape(plan->device, step->pass.key_bytes, asked).items;
        /* A sub-warp fits its items to the row. */
        const bool has_lost_items =
            step->program != PROGRAM_subwarp && step->constants.items < items;
        if (step->constants.group_size < asked.group_size || has_lost_items ||
            is_network_too_large(plan->device, step))
            return sb_fail(message, SB_UNSUPPORTED,
                           "with these keys, that shape needs over the device's %u bytes of shared "
                           "memory",
                           plan->device->on_chip_bytes);
    }
    return SB_OK;
}
