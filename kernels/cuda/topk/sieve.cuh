// How the sieve is set up for a job. sieve_plan.cu chooses; sieve.cu carries it out.
#pragma once

#include "kernels/cuda/topk/pyramid.cuh"

namespace sortbench::topk {

struct SievePlan {
    int threads;            // a power of two
    PyramidShape pyramid;   // with no levels, each line's block reads all its keys
    uint32_t longest_top;   // a line starts from the lowest level where it has no more entries
    uint32_t shared_groups; // the most entries of one more level, built in shared memory
    uint32_t capacity;      // of each of the two lists of candidates
    uint32_t shares;        // blocks that divide a line's descent between them

    // The second list doubles as the shared level.
    size_t shared_bytes(size_t key_bytes) const
    {
        const size_t list_bytes = capacity * (key_bytes == 8 ? size_t(16) : size_t(8));
        return threads * sizeof(uint4) + list_bytes +
               std::max(list_bytes, shared_groups * key_bytes);
    }
};

SievePlan plan_sieve(const Job &job);
cudaError_t run_sieve_plan(const Job &job, Scratch &scratch, const SievePlan &plan);

} // namespace sortbench::topk
