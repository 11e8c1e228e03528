// Tuning constants of the device-wide passes, measured on an H100. A larger tile writes longer
// runs, until registers or shared memory run out.
#pragma once

#include "kernels/cuda/sort/tuning.cuh"

namespace sortbench::sorting {

// Moves in any order were 3% faster with this than with 512, on 2^28 keys.
constexpr int kMostFreeMoveThreads = 384;

// Two blocks share a multiprocessor, except that long jobs with values gain more from one large
// tile. Small jobs take smaller tiles, to reach more multiprocessors.
inline int scatter_threads(const Job &job, int thread_items)
{
    const sb_problem &problem = job.problem;
    const uint64_t share = std::min(problem.n, problem.items / job.device.multiprocessors);
    const bool is_heavy = value_bytes_of(job) && problem.key_bytes >= 4 && problem.n >= 1 << 23;
    int threads = is_heavy ? kMostThreads : kMostThreads / 2;
    while (threads > kFewestScatterThreads && share <= uint64_t(threads / 2 * thread_items))
        threads /= 2;
    return threads;
}

// Items a thread, by the bytes of the wider of a key and its value.
constexpr int radix_items(int widest_bytes)
{
    return widest_bytes <= 4 ? 24 : 16;
}

// Moves in any order need no places in registers; stable ones need shared memory for counters.
constexpr int hybrid_items(int widest_bytes, bool stable)
{
    if (stable)
        return widest_bytes <= 4 ? 24 : 14;
    return 128 / widest_bytes;
}

// If more of a sample than this is rough, the hybrid hands the row to the radix sort.
template <class Key>
constexpr int kMostRoughPercent = sizeof(Key) == 4 ? 3 : 12;

} // namespace sortbench::sorting
