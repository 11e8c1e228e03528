/* What changes before each launch on one prepared kernel. */
#ifndef SB_WORKER_SEQUENCES_H
#define SB_WORKER_SEQUENCES_H

#include "input/changes.h"
#include "worker/protocol.h"

sb_change sb_change_before(const sb_stress *stress, uint32_t launch);
/* Appends a phrase such as " (new keys; shorter windows)", unless the input never changes. */
void sb_describe_change(const sb_stress *stress, const sb_problem *problem, uint32_t launch,
                        sb_message *message);

#endif
