// Digits made from a sample of a row, to cut it into buckets of about equal size in one pass. A
// later key never gets a lower digit, and equal keys get the same one. All blocks that take the
// same sample make the same digits. Keys must be as wide as Rank.
#pragma once

#include "kernels/cuda/sort/look_back.cuh"
#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/tuning.cuh"

#include <cmath>

namespace sortbench::sorting {

// Cuts the range of the sample's finite keys into equal steps, with one more at each end for what
// lies outside. Floats are cut by value, since their bits would crowd into a few exponents.
template <class Rank>
class EvenSteps {
public:
    // Each thread gives one key of the sample. Holds a barrier.
    __device__ EvenSteps(const BareOrder<Rank> &order, Rank sample, BlockExtremes<Rank> &extremes)
        : order_(order)
    {
        Extremes<Rank> range;
        if (!order.is_float() || value_of(sample) - value_of(sample) == 0)
            range.include(order.rank(sample));
        range = extremes.of(range);
        first_ = order.bits(range.smallest);
        scale_ = range.smallest < range.largest
                     ? (kDigits - 2) / distance(order.bits(range.largest))
                     : 0;
    }

    // Not if the range is empty, or too narrow or wide for a float.
    __device__ bool is_usable() const
    {
        return scale_ != 0 && fabsf(scale_) < INFINITY;
    }

    __device__ uint32_t operator()(Rank bits) const
    {
        constexpr float kLast = kDigits - 1;
        const float step = fmaf(distance(bits), scale_, 1);
        if (step != step)
            return scale_ > 0 ? kDigits - 1 : 0; // a NaN is the largest key
        return uint32_t(fminf(fmaxf(step, 0), kLast));
    }

private:
    __device__ static auto value_of(Rank bits)
    {
        if constexpr (sizeof(Rank) == 4)
            return __uint_as_float(bits);
        else
            return __longlong_as_double(bits);
    }

    __device__ float distance(Rank bits) const
    {
        if (order_.is_float())
            return float(value_of(bits) - value_of(first_));
        const Rank rank = bits ^ order_.flip;
        const Rank first = first_ ^ order_.flip;
        return rank < first ? -INFINITY : float(rank - first);
    }

    const BareOrder<Rank> &order_;
    Rank first_;
    float scale_; // negative for floats in descending order
};

enum class Spread {
    kEven,      // the steps serve as digits
    kHeavyKeys, // they do, once the heavy keys have digits of their own
    kCrowded,   // some step holds too many different keys
};

// Looks for keys that are common in the sample. One sampled key of each step is its pivot. A new
// digit starts at every pivot, and another just after a heavy one, whose bucket then needs no sort.
// Lives in shared memory.
template <class Rank>
class Pivots {
public:
    // A barrier must come between this and choose().
    __device__ void clear()
    {
        if (threadIdx.x < kDigits) {
            choosers_[threadIdx.x] = kMostThreads;
            counts_[0][threadIdx.x] = counts_[1][threadIdx.x] = 0;
            is_one_key_[threadIdx.x] = false;
        }
    }

    // Each thread gives one key of the sample. A pivot is heavy if `heavy` of them equal it, and a
    // step is crowded if it has `crowd` others. Ends with a barrier.
    __device__ Spread choose(Rank rank, uint32_t step, uint32_t heavy, uint32_t crowd)
    {
        count_sample(rank, step);
        const int own = threadIdx.x;
        const uint32_t equal = own < kDigits ? counts_[1][own] : 0;
        if (__syncthreads_or(own < kDigits && counts_[0][own] >= crowd))
            return Spread::kCrowded;
        if (!__syncthreads_or(equal >= heavy))
            return Spread::kEven;

        const uint32_t cuts = (equal > 0) + (equal >= heavy);
        const uint32_t first = sum_.before(cuts);
        if (sum_.total() >= kDigits)
            return Spread::kEven;
        if (own < kDigits)
            digits_[own] = {uint8_t(first), uint8_t(cuts)};
        if (equal >= heavy)
            is_one_key_[first + 1] = true;
        __syncthreads();
        return Spread::kHeavyKeys;
    }

    __device__ uint32_t digit(Rank rank, uint32_t step) const
    {
        const StepDigits digits = digits_[step];
        return digits.first + min((rank >= pivots_[step]) + (rank > pivots_[step]), digits.cuts);
    }

    __device__ bool is_one_key(int digit) const
    {
        return is_one_key_[digit];
    }

private:
    struct alignas(2) StepDigits {
        uint8_t first;
        uint8_t cuts;
    };

    // The first thread in a step chooses its pivot. Atomics on one address take turns, so a thread
    // that follows another in the same step does not try.
    __device__ void count_sample(Rank rank, uint32_t step)
    {
        if (__shfl_up_sync(kAllLanes, step, 1) != step || lane_index() == 0)
            atomicMin(&choosers_[step], threadIdx.x);
        __syncthreads();
        if (choosers_[step] == threadIdx.x)
            pivots_[step] = rank;
        __syncthreads();
        atomicAdd(&counts_[rank == pivots_[step]][step], 1);
        __syncthreads();
    }

    Rank pivots_[kDigits];
    uint32_t choosers_[kDigits];
    uint32_t counts_[2][kDigits]; // of other keys, and of the pivot
    StepDigits digits_[kDigits];
    bool is_one_key_[kDigits];
    BlockSum<uint32_t> sum_;
};

} // namespace sortbench::sorting
