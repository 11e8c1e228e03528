// The sorts' tuning constants, measured on an H100. Every kernel fits 64 registers a thread.
#pragma once

#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

// ---- Scatter passes: a larger tile writes longer runs, until registers or shared memory run out

constexpr int kFewestScatterThreads = 256; // one for each digit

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

// ---- On-chip sorts

// Odd, so that threads reading their own stretches meet no bank conflicts; and just over 16, so
// that buckets whose mean size is a power of two fit.
constexpr int kThreadWords = 17;

// About two words a bin: half the counters of one a bin, and the networks still finish the job.
constexpr int kThreadBins = 9;

// Even keys almost never put this many in a bin, so it shows that the bins need spreading.
constexpr uint32_t kCrowdedBin = 13;

// A bin this full spans more stretches than merging their seams can put in order.
constexpr uint32_t kHopelessBin = 40;

constexpr int kLaneWords = 8;
constexpr int kLongestWarpRow = kLaneWords * kLanes;

// Two blocks of this size share a multiprocessor, so one loads while the other sorts.
constexpr int kBucketThreads = 512;

// Smaller tiles would spread a short row wider, but add more pieces than they save time.
constexpr int kFewestSplitThreads = 128;

// If more of a sample than this is rough, the hybrid hands the row to the radix sort.
template <class Key>
constexpr int kMostRoughPercent = sizeof(Key) == 4 ? 3 : 12;

// ---- Choices of `auto`

// From here, counting bare 8- and 16-bit keys repays its table of counters.
constexpr uint64_t shortest_counted_row(int key_bytes)
{
    return key_bytes == 1 ? 1 << 18 : 1 << 19;
}

// Up to this many keys in all, comparing every pair across the device beats one block's sort.
constexpr uint64_t kLongestTalliedRow = 5632;

// Up to this many items, short keys with values sort as fast by radix, and skew does not slow it.
constexpr uint64_t kMostSmallRadixItems = uint64_t(1) << 18;

// From here, the hybrid's launches are repaid, and it copes better with skew than the split sort.
constexpr uint64_t kShortestHybridRow = uint64_t(3) << 19;

// Halves `threads` until `shared_bytes(threads)` fits the device, as 256 threads always do.
template <class SharedBytes>
int threads_that_fit(const Job &job, int threads, SharedBytes shared_bytes)
{
    constexpr size_t kStaticBytes = 5 << 10;
    while (threads > kFewestScatterThreads &&
           shared_bytes(threads) + kStaticBytes > size_t(job.device.shared_bytes_per_block))
        threads = std::max(threads / 2, kFewestScatterThreads);
    return threads;
}

} // namespace sortbench::sorting
