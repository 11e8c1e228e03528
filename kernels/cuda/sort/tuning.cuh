// The sorts' tuning constants, measured on an H100. Every kernel fits 64 registers a thread.
#pragma once

#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

constexpr int kFewestScatterThreads = 256; // one for each digit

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
