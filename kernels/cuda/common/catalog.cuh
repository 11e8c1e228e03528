// The strategies by name. A name that is in both lists is one kernel that does both jobs.
#pragma once

#include "kernels/cuda/common/job.cuh"

#include <vector>

namespace sortbench {

struct NamedStrategy {
    const char *name;
    const char *description;
    Strategy strategy;
    std::vector<uint64_t> thresholds; // values of n, k or rows where its path changes
};

std::vector<NamedStrategy> sort_strategies();
std::vector<NamedStrategy> topk_strategies();

} // namespace sortbench
