/* Kernels with a deliberate bug each, of the kinds that real ones have shipped. */
#ifndef TESTS_PLUGINS_FAULTY_H
#define TESTS_PLUGINS_FAULTY_H

#include "../variant.h"

/* Each list ends in a table with no name. */
extern const sb_kernel order_faults[];
extern const sb_kernel size_faults[];
extern const sb_kernel state_faults[];
extern const sb_kernel batch_faults[];
extern const sb_kernel memory_faults[];
extern const sb_kernel padded_faults[];
extern const sb_kernel sequence_faults[];
extern const sb_kernel device_faults[];
extern const sb_backend toy_backend;

sb_status takes_top_k(sb_call *call, sb_message *message);
/* `case_state` has room for a length for each row, and one more. */
sb_status prepare_lengths(sb_call *call, sb_message *message);
void release_lengths(sb_call *call);

#endif
