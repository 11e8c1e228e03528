/* Where a sort's keys and values lie between its passes. */
#ifndef SORTBENCH_PORTABLE_ARRAYS_H
#define SORTBENCH_PORTABLE_ARRAYS_H

#include "plan.h"

enum { TARGET_FLAGS = KEEPS_START | DROPS_KEYS | PADS };

typedef struct array {
    sb_buffer keys;
    sb_buffer values;
    uint32_t value_bytes;
    uint32_t inner;
    uint32_t pitch;
    uint32_t gap;
    uint32_t flags; /* of TARGET_FLAGS */
} array;

array target_of(const portable_step *job);
/* Between passes a row's keys lie side by side, whatever the tensor's layout. */
array spare_array(portable_plan *plan, const portable_step *job);
/* The target serves as the second spare array if it has room for whole rows. */
array second_spare_array(portable_plan *plan, const portable_step *job);
void write_to(portable_step *job, const array *target);
void read_from(portable_step *job, const array *source);

#endif
