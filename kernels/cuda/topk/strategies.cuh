// The top-k strategies. Each is defined at the end of the file of its name.
#pragma once

#include "kernels/cuda/common/plan.cuh"

namespace sortbench::topk {

extern const Strategy kArgmax, kBitonic, kCluster, kFilter, kHeap, kNetwork, kResident, kSelect,
    kSieve, kSplit, kTournament, kTransposed, kWarp;
extern const Strategy kRadixSortThenKeep, kSortThenKeep;

void plan_auto(const Job &job, Plan &plan);

} // namespace sortbench::topk
