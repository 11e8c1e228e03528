// A block sorts a list of candidates in shared memory. Short lists compare all pairs. Longer ones
// take one counting step into bins, by value or else between sampled splitters, and compare within
// each bin.
#pragma once

#include "kernels/cuda/primitives/borrow.cuh"
#include "kernels/cuda/topk/histogram.cuh"

namespace sortbench::topk {

// Lists are read four candidates at a time, so they are aligned and padded to that.
template <class Key>
struct alignas(16) Quad {
    static constexpr uint32_t kSize = 4;

    Candidate<Key> candidates[kSize];

    __device__ uint32_t count_better(Candidate<Key> candidate) const
    {
        uint32_t negated = 0;
#pragma unroll
        for (const Candidate<Key> &other : candidates) {
            if constexpr (sizeof(Key) == 8)
                negated -= other < candidate;
            else
                count_down_if_less(negated, other.rank, other.index, candidate.rank,
                                   candidate.index);
        }
        return -negated;
    }

    __device__ static const Quad &at(const Candidate<Key> *list, uint32_t place)
    {
        return *reinterpret_cast<const Quad *>(list + place);
    }

    __device__ static void pad(Candidate<Key> *list, uint32_t count, uint32_t thread)
    {
        if (thread < -count % kSize)
            list[count + thread] = Candidate<Key>::none();
    }
};

// A candidate's place in order, given that all before `first` are better and none from `end` on.
template <class Key>
__device__ uint32_t place_of(Candidate<Key> candidate, const Candidate<Key> *list, uint32_t first,
                             uint32_t end)
{
    first -= first % Quad<Key>::kSize;
    uint32_t place = first;
#pragma unroll 2
    for (; first < end; first += Quad<Key>::kSize)
        place += Quad<Key>(Quad<Key>::at(list, first)).count_better(candidate);
    return place;
}

template <class Key, class Action>
__device__ void for_each(const Candidate<Key> *list, uint32_t count, Action action)
{
#pragma unroll 1
    for (uint32_t place = threadIdx.x; place < count; place += blockDim.x)
        action(list[place]);
}

// Threads to spare form sub-warps that share a candidate's comparisons.
template <class Key>
__device__ void sort_by_all_pairs(Candidate<Key> *from, uint32_t count, Candidate<Key> *to)
{
    constexpr uint32_t kQuad = Quad<Key>::kSize;
    Quad<Key>::pad(from, count, threadIdx.x);
    __syncthreads();
    const int lanes_shift = min(max(log2_up(blockDim.x) - log2_up(count), 0), kWidestSubWarpShift);
    const uint32_t lanes = 1u << lanes_shift;
    const uint32_t lane = threadIdx.x & (lanes - 1);
#pragma unroll 1
    for (uint32_t thread = threadIdx.x; thread - threadIdx.x % kLanes < count * lanes;
         thread += blockDim.x) {
        const Candidate<Key> mine = from[min(thread >> lanes_shift, count - 1)];
        uint32_t place = 0;
#pragma unroll 2
        for (uint32_t first = lane * kQuad; first < count; first += lanes * kQuad)
            place += Quad<Key>(Quad<Key>::at(from, first)).count_better(mine);
        place = warp_sum(place, lanes);
        if (lane == 0 && thread < count * lanes)
            to[place] = mine;
    }
    __syncthreads();
}

// Spreads a list evenly over the bins by rank, and by index too if the ranks leave bits over.
template <class Key>
class EvenBins {
public:
    __device__ EvenBins(const Candidate<Key> *list, uint32_t count)
    {
        Extremes<Rank<Key>> ranks;
        Extremes<uint32_t> indices;
        for_each(list, count, [&](Candidate<Key> mine) {
            ranks.include(mine.rank);
            indices.include(mine.index);
        });
        ranks = block_extremes(ranks);
        const int spare_bits =
            Histogram<uint32_t>::bits() - bit_width(ranks.largest - ranks.smallest);
        lowest_ = {0, ranks.smallest};
        rank_shift_ = max(-spare_bits, 0);
        index_bits_ = max(spare_bits, 0);
        index_shift_ = 31;
        if (index_bits_ > 0) {
            indices = block_extremes(indices);
            lowest_.index = indices.smallest;
            index_shift_ = max(bit_width(indices.largest - indices.smallest) - index_bits_, 0);
        }
    }

    __device__ uint32_t operator()(Candidate<Key> candidate) const
    {
        return uint32_t((candidate.rank - lowest_.rank) >> rank_shift_) << index_bits_ |
               (candidate.index - lowest_.index) >> index_shift_;
    }

private:
    Candidate<Key> lowest_;
    int rank_shift_;
    int index_bits_;
    int index_shift_;
};

__host__ __device__ inline uint32_t splitter_count(uint32_t threads)
{
    return threads / 2 < kMostSplitters ? threads / 2 : kMostSplitters;
}

// Bins between sorted samples of the list, which no clustering of the ranks can crowd.
template <class Key>
class SampledBins {
public:
    __device__ SampledBins(const Candidate<Key> *list, uint32_t count, Candidate<Key> *spare,
                           Candidate<Key> *splitters)
        : splitters_(splitters),
          count_(min(splitter_count(blockDim.x), 1u << (bit_width(count) - 3)))
    {
        // Each sample has a hashed place in its stretch of the list, so that no period is favoured.
        if (threadIdx.x < count_)
            spare[threadIdx.x] = list[threadIdx.x * count / count_ +
                                      __umulhi(scrambled(threadIdx.x), count / count_)];
        sort_by_all_pairs(spare, count_, splitters);
    }

    __device__ uint32_t operator()(Candidate<Key> candidate) const
    {
        uint32_t bin = 0;
#pragma unroll 1
        for (uint32_t step = count_ / 2; step > 0; step /= 2)
            if (splitters_[bin + step] < candidate)
                bin += step;
        return bin;
    }

private:
    const Candidate<Key> *splitters_;
    uint32_t count_; // a power of two
};

// Turns counts into the place where each bin starts. False if some bin has more than `fullest`.
__device__ inline bool place_bins(Histogram<uint32_t> histogram, uint32_t fullest)
{
    __syncthreads();
    ThreadBins<uint32_t> mine = histogram.own();
    uint32_t start = block_scan(mine.sum()).before;
    bool is_too_full = false;
#pragma unroll
    for (uint32_t &bin : mine.counts) {
        const uint32_t count = bin;
        is_too_full |= count > fullest;
        bin = start;
        start += count;
    }
    histogram.own() = mine;
    return !__syncthreads_or(is_too_full);
}

// A block's shared memory for selecting and sorting. Between steps the histogram is empty.
template <class Key>
struct Workspace {
    Histogram<uint32_t> histogram;
    Candidate<Key> *splitters;
    Candidate<Key> *list;
    Candidate<Key> *spare;

    __device__ void swap_lists()
    {
        Candidate<Key> *const other = spare;
        spare = list;
        list = other;
    }

    __device__ void sort_list(uint32_t count)
    {
        if (count <= (blockDim.x < 256 ? kLongestUnbinnedList : 2 * kLongestUnbinnedList)) {
            sort_by_all_pairs(list, count, spare);
            swap_lists();
        } else if (!sort_in_bins(count, EvenBins<Key>(list, count), kFullestBin)) {
            sort_in_bins(count, SampledBins<Key>(list, count, spare, splitters), count);
        }
    }

private:
    // One counting step, then each candidate is ranked among its bin's few others.
    template <class BinOf>
    __device__ bool sort_in_bins(uint32_t count, const BinOf &bin_of, uint32_t fullest)
    {
        for_each(list, count, [&](Candidate<Key> mine) { atomicAdd(&histogram[bin_of(mine)], 1); });
        const bool is_spread = place_bins(histogram, fullest);
        if (is_spread) {
            for_each(list, count, [&](Candidate<Key> mine) {
                spare[atomicAdd(&histogram[bin_of(mine)], 1)] = mine;
            });
            Quad<Key>::pad(spare, count, threadIdx.x);
            __syncthreads();
            for_each(spare, count, [&](Candidate<Key> mine) {
                const uint32_t bin = bin_of(mine);
                list[place_of(mine, spare, bin == 0 ? 0 : histogram[bin - 1], histogram[bin])] =
                    mine;
            });
            __syncthreads();
        }
        histogram.own() = {};
        return is_spread;
    }
};

} // namespace sortbench::topk
