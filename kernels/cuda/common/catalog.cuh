// The strategies by name. A name that is in both lists is one kernel that does both jobs.
#pragma once

#include "kernels/cuda/common/plan.cuh"

#include <vector>

namespace sortbench {

const std::vector<Strategy> &sort_strategies();
const std::vector<Strategy> &topk_strategies();

// Null if no strategy of that name does the op.
const Strategy *find_strategy(const char *name, sb_op op);

// The values of n, k and rows after which a plan of that name takes another path, in order.
std::vector<uint64_t> find_thresholds(const char *name, const DeviceLimits &device);

// Fills in what follows from the dtype and the shape. Strides and an end bit of 0 become their
// defaults. A buffer ends with its last row, not with the gap after it.
void complete_problem(sb_problem &problem);

} // namespace sortbench
