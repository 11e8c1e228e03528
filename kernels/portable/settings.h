/* The parameters `group` and `items`, which put a shape in place of the tuning table's. */
#ifndef SORTBENCH_PORTABLE_SETTINGS_H
#define SORTBENCH_PORTABLE_SETTINGS_H

#include "plan.h"

/* What the parameters of one strategy change. */
typedef struct portable_tunable {
    size_t shapes[2];  /* offsets in portable_tuning; the second may be 0 */
    uint32_t programs; /* a bit for each that has the shape */
    uint32_t largest_group;
} portable_tunable;

extern const portable_tunable argmax_tunable, bitonic_tunable, filter_tunable, partition_tunable,
    radix_tunable, sample_tunable, select_tunable, shortlist_tunable, subwarp_tunable;

extern const sb_parameter shape_parameters[];

/* Changes the device's tuning, or refuses values that the programs are not written for. */
sb_status apply_setting(const portable_tunable *tunable, const sb_parameter *parameters,
                        portable_device *device, sb_message *message);

/* Refuses a plan that does not fit the device with the shape that was asked for. */
sb_status check_setting(const portable_tunable *tunable, const sb_parameter *parameters,
                        const portable_plan *plan, sb_message *message);

#endif
