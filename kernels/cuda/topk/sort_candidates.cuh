// A block sorts a list of candidates in shared memory.
#pragma once

#include "kernels/cuda/topk/histogram.cuh"

namespace sortbench::topk {

constexpr uint32_t kLongestUnbinnedList = 64; // comparing all pairs beats the barriers of binning
constexpr uint32_t kFullestBin = 320;         // beyond it the bitonic network is less work

// Every comparison puts the smaller candidate first, so the list needs no padding.
template <class Key>
__device__ void bitonic_sort(Candidate<Key> *list, uint32_t count)
{
    for (uint32_t half = 1; half < count; half *= 2) {
        for (uint32_t distance = half; distance > 0; distance /= 2) {
            const uint32_t partner_bits = distance == half ? 2 * half - 1 : distance;
            for (uint32_t pair = threadIdx.x;; pair += blockDim.x) {
                const uint32_t low = 2 * pair - (pair & (distance - 1));
                const uint32_t high = low ^ partner_bits;
                if (low >= count)
                    break;
                if (high >= count)
                    continue;
                const Candidate<Key> first = list[low];
                const Candidate<Key> second = list[high];
                if (second < first) {
                    list[low] = second;
                    list[high] = first;
                }
            }
            __syncthreads();
        }
    }
}

template <class Key>
__device__ uint32_t count_better(const Candidate<Key> *list, uint32_t first, uint32_t end,
                                 Candidate<Key> candidate)
{
    uint32_t better = 0;
#pragma unroll 4
    for (uint32_t other = first; other < end; other++)
        if (list[other] < candidate)
            better++;
    return better;
}

// Spreads a list evenly over the bins by rank, and by index too if the ranks leave bits over.
template <class Key>
class Binning {
public:
    __device__ Binning(const Candidate<Key> *list, uint32_t count)
    {
        Range<Rank<Key>> ranks = Range<Rank<Key>>::empty();
        Range<uint32_t> indices = Range<uint32_t>::empty();
#pragma unroll 1
        for (uint32_t place = threadIdx.x; place < count; place += blockDim.x) {
            ranks.include(list[place].rank);
            indices.include(list[place].index);
        }
        ranks = block_range(ranks);
        const int spare_bits = Histogram<uint32_t>::bits() - bit_width(ranks.high - ranks.low);
        lowest_ = {0, ranks.low};
        rank_shift_ = max(-spare_bits, 0);
        index_bits_ = max(spare_bits, 0);
        index_shift_ = 31;
        if (index_bits_ > 0) {
            indices = block_range(indices);
            lowest_.index = indices.low;
            index_shift_ = max(bit_width(indices.high - indices.low) - index_bits_, 0);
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

// Turns counts into the place where each bin starts. False if some bin is too full.
__device__ inline bool place_bins(Histogram<uint32_t> histogram)
{
    __syncthreads();
    ThreadBins<uint32_t> mine = histogram.own();
    uint32_t start = block_scan(mine.sum()).before;
    uint32_t fullest = 0;
#pragma unroll
    for (uint32_t &bin : mine.counts) {
        const uint32_t count = bin;
        fullest = max(fullest, count);
        bin = start;
        start += count;
    }
    histogram.own() = mine;
    return !__syncthreads_or(fullest > kFullestBin);
}

// One counting step, then each candidate is ranked among its bin's few others. The sorted list ends
// up in `list`, which may trade places with `spare`. The histogram starts and ends empty.
template <class Key>
__device__ void sort_candidates(Candidate<Key> *&list, Candidate<Key> *&spare, uint32_t count,
                                Histogram<uint32_t> histogram)
{
    const auto for_each = [count](const Candidate<Key> *from, auto action) {
#pragma unroll 1
        for (uint32_t place = threadIdx.x; place < count; place += blockDim.x)
            action(from[place]);
    };
    if (count <= kLongestUnbinnedList) {
        Candidate<Key> *const unsorted = list;
        list = spare;
        spare = unsorted;
        for_each(unsorted,
                 [&](Candidate<Key> mine) { list[count_better(unsorted, 0, count, mine)] = mine; });
        __syncthreads();
        return;
    }

    const Binning<Key> bin_of(list, count);
    for_each(list, [&](Candidate<Key> mine) { atomicAdd(&histogram[bin_of(mine)], 1); });
    if (place_bins(histogram)) {
        for_each(list, [&](Candidate<Key> mine) {
            spare[atomicAdd(&histogram[bin_of(mine)], 1)] = mine;
        });
        __syncthreads();
        for_each(spare, [&](Candidate<Key> mine) {
            const uint32_t bin = bin_of(mine);
            const uint32_t first = bin == 0 ? 0 : histogram[bin - 1];
            list[first + count_better(spare, first, histogram[bin], mine)] = mine;
        });
        __syncthreads();
    } else {
        bitonic_sort(list, count);
    }
    histogram.own() = {};
}

} // namespace sortbench::topk
