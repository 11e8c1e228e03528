// Digits from a sorted sample, for rows that interpolation cannot cut evenly. They cost a search
// for each key, but give buckets of about equal size whatever the keys. A grid group makes them
// together.
#pragma once

#include "kernels/cuda/sort/grid_group.cuh"

namespace sortbench::sorting {

// Lives in shared memory. Node i has the children 2i and 2i + 1, and a key goes right if it is
// above the node.
template <class Rank>
class Splitters {
public:
    // Each of the group's blocks finds where `each` keys of the sample stand in it, by comparing
    // them with all. Those at even steps are traded through `traded`, which has room for kDigits.
    // Needs a barrier before, and ends with one.
    template <class RankOf>
    __device__ void choose(GridGroup &group, int each, RankOf rank_of_sample, Rank *traded,
                           bool *is_one_key)
    {
        const int count = each * group.size();
        const int first = each * group.member();
        const int step = max(divide_up(count, kDigits), kFewestDigitSamples);
        if (threadIdx.x < each) {
            own_[threadIdx.x] = rank_of_sample(first + threadIdx.x);
            places_[threadIdx.x] = 0;
        }
        for (int begin = 0; begin < count; begin += kAtOnce * blockDim.x)
            count_earlier(rank_of_sample, begin, count, first, each);
        __syncthreads();
        if (threadIdx.x < each && places_[threadIdx.x] % step == 0)
            traded[places_[threadIdx.x] / step] = own_[threadIdx.x];
        group.sync();
        if (threadIdx.x < kDigits)
            set_node(traded, divide_up(count, step), is_one_key);
        __syncthreads();
    }

    __device__ uint32_t digit(Rank rank) const
    {
        uint32_t node = 1;
#pragma unroll
        for (int level = 0; level < kDigitBits; level++)
            node = 2 * node + (nodes_[node] < rank);
        return max(node - kDigits, first_digit_);
    }

private:
    static constexpr int kAtOnce = 4;

    // Holds a barrier. Ties go by number, so that every place is taken once.
    template <class RankOf>
    __device__ void count_earlier(RankOf rank_of_sample, int begin, int count, int first, int each)
    {
        const int number = begin + threadIdx.x * kAtOnce;
        Rank ranks[kAtOnce];
#pragma unroll
        for (int turn = 0; turn < kAtOnce; turn++)
            ranks[turn] = rank_of_sample(min(number + turn, count - 1));
#pragma unroll
        for (int turn = 0; turn < kAtOnce; turn++)
            ranks[turn] = number + turn < count ? ranks[turn] : kAllBits<Rank>;
        __syncthreads();
        if (!__any_sync(kAllLanes, number < count))
            return;
        uint32_t mine = 0;
#pragma unroll 4
        for (int own = 0; own < each; own++) {
            const Rank rank = own_[own];
            uint32_t earlier = 0;
#pragma unroll
            for (int turn = 0; turn < kAtOnce; turn++)
                earlier +=
                    (ranks[turn] < rank) | ((ranks[turn] == rank) & (number + turn < first + own));
            earlier = warp_sum(earlier);
            mine = lane_index() == own ? earlier : mine;
        }
        if (lane_index() < each)
            atomicAdd(&places_[lane_index()], mine);
    }

    // Splitter d ends digit d - 1. One that the next repeats is lowered, so that their key has
    // digit d to itself and needs no sort. A rank of 0 cannot be, and then digit 0 is left out.
    __device__ void set_node(const Rank *traded, int digits, bool *is_one_key)
    {
        const int own = threadIdx.x;
        const auto splitter = [&](int digit) { return traded[max(min(digit, digits - 1), 0)]; };
        const Rank rank = splitter(own);
        const bool is_lowered = own > 0 && own + 1 < digits && splitter(own + 1) == rank &&
                                (own == 1 || splitter(own - 1) != rank);
        is_one_key[own] = is_lowered;
        if (own == 1)
            first_digit_ = is_lowered && rank == 0;
        if (own > 0)
            nodes_[(kDigits + own) >> __ffs(own)] =
                own < digits ? rank - (is_lowered && rank != 0) : kAllBits<Rank>;
    }

    Rank nodes_[kDigits];
    Rank own_[kLanes];
    uint32_t places_[kLanes];
    uint32_t first_digit_;
};

} // namespace sortbench::sorting
