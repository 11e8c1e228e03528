// How the sieve is set up for a job. sieve_config.cu chooses; sieve.cu carries it out.
#pragma once

#include "kernels/cuda/topk/pyramid.cuh"
#include "kernels/cuda/topk/sort_candidates.cuh"

namespace sortbench::topk {

struct SieveConfig {
    int threads;             // a power of two
    PyramidShape pyramid;    // with no levels, each segment's block reads all its keys
    uint32_t longest_top;    // a segment starts from the lowest level where it has no more entries
    uint32_t shared_entries; // room for one more level, built in shared memory
    uint32_t fewest_groups;  // a window does not start from a level with fewer; 0 for other jobs
    uint32_t capacity;       // of each of the two lists of candidates; a multiple of 4
    uint32_t shares;         // blocks that divide a segment's descent of the pyramid between them

    // A segment's loose keys join the last list.
    __host__ __device__ uint32_t list_room(size_t key_bytes) const
    {
        return capacity + uint32_t(2 * 16 / key_bytes);
    }

    // The second list doubles as the shared level.
    size_t shared_bytes(size_t key_bytes) const
    {
        const size_t candidate_bytes = key_bytes == 8 ? 16 : 8;
        const size_t list_bytes = list_room(key_bytes) * candidate_bytes;
        return threads * sizeof(ThreadBins<uint32_t>) + splitter_count(threads) * candidate_bytes +
               list_bytes +
               std::max(list_bytes, divide_up<size_t>(shared_entries * key_bytes, 16) * 16);
    }
};

SieveConfig configure_sieve(const Job &job);

} // namespace sortbench::topk
