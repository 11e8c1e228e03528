// Digits made from a sample of a row, to cut it into buckets of about equal size in one pass. A
// later key never gets a lower digit, and equal keys get the same one. All blocks that take the
// same sample make the same digits. Keys must be as wide as Rank.
#pragma once

#include "kernels/cuda/sort/orders.cuh"

#include <cmath>

namespace sortbench::sorting {

// Fixed-point places in a range, whose top kDigitBits are a step.
constexpr int kPlaceBits = 16;

// Measures keys along the range of the sample's finite keys, with a step more at each end for what
// lies outside. Floats are measured by value, since their bits would crowd into a few exponents.
template <class Rank>
class Ruler {
public:
    // Each thread gives one key of the sample. Holds a barrier.
    __device__ Ruler(const KeysOnlyOrder<Rank> &order, Rank sample, BlockExtremes<Rank> &extremes)
        : order_(order)
    {
        Extremes<Rank> range;
        if (!order.is_float() || value_of(sample) - value_of(sample) == 0)
            range.include(order.rank(sample));
        range = extremes.of(range);
        first_ = order.bits(range.smallest);
        varying_bits_ = bit_width(Rank(range.smallest ^ range.largest));
        scale_ = range.smallest < range.largest
                     ? (kDigits - 2) * kStep / distance(order.bits(range.largest))
                     : 0;
    }

    // Not if the range is empty, or too narrow or wide for a float.
    __device__ bool is_usable() const
    {
        return scale_ != 0 && fabsf(scale_) < INFINITY;
    }

    // The sample's ranks agree above this bit.
    __device__ int varying_bits() const
    {
        return varying_bits_;
    }

    __device__ uint32_t place_of(Rank bits) const
    {
        constexpr uint32_t kLast = (1 << kPlaceBits) - 1;
        const float place = fmaf(distance(bits), scale_, kStep);
        if (place != place)
            return scale_ > 0 ? kLast : 0; // a NaN is the largest key
        return uint32_t(fminf(fmaxf(place, 0), kLast));
    }

private:
    static constexpr int kStep = 1 << (kPlaceBits - kDigitBits);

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

    const KeysOnlyOrder<Rank> &order_;
    Rank first_;
    int varying_bits_;
    float scale_; // negative for floats in descending order
};

// Cuts the ruler into steps that are shorter where the sample is dense. A third of them stay evenly
// spread, for the keys that it missed. Lives in shared memory.
class DenseSteps {
public:
    // A barrier must come between this and fit().
    __device__ void clear()
    {
        if (threadIdx.x < kZones)
            counts_[threadIdx.x] = 0;
    }

    // Each thread gives the place of one key of the sample. Its noise makes the steps uneven, so
    // returns false, and fits nothing, unless equal steps would have about `allowed` keys of it.
    __device__ bool fit(uint32_t place, uint32_t allowed)
    {
        atomicAdd(&counts_[place >> kZoneBits], 1);
        __syncthreads();
        const uint32_t mean = blockDim.x / kZones;
        const uint32_t count = counts_[lane_index()];
        if (warp_max(count) < max(2 * mean, allowed * (kDigits / kZones - 1)))
            return false;
        const uint32_t slope = (2 * count + mean) * ((UINT32_MAX >> kZoneBits) / (3 * blockDim.x));
        const uint32_t start = (warp_inclusive_sum(slope) - slope) << kZoneBits;
        if (threadIdx.x < kZones)
            ramps_[threadIdx.x] = {start, slope};
        __syncthreads();
        return true;
    }

    __device__ uint32_t step_at(uint32_t place) const
    {
        const Ramp ramp = ramps_[place >> kZoneBits];
        return (ramp.start + place % (1 << kZoneBits) * ramp.slope) >> (32 - kDigitBits);
    }

private:
    static constexpr int kZones = kLanes;
    static constexpr int kZoneBits = 11; // of the places in one
    static_assert(kZones << kZoneBits == 1 << kPlaceBits);

    struct alignas(8) Ramp {
        uint32_t start;
        uint32_t slope;
    };

    uint32_t counts_[kZones];
    Ramp ramps_[kZones];
};

enum class Spread {
    kEven,      // the steps serve as digits
    kHeavyKeys, // they do, once the heavy keys have digits of their own
    kCrowded,   // some step holds too many different keys
};

// Looks for keys that are common in the sample, by counting one sampled key of each step, its
// pivot. A heavy pivot gets a digit of its own, whose bucket needs no sort. To make room for those,
// steps that the sample missed share the digit before them. Lives in shared memory.
template <class Rank>
class Pivots {
public:
    // A barrier must come between this and choose().
    __device__ void clear()
    {
        if (threadIdx.x < kDigits) {
            choosers_[threadIdx.x] = kMostThreads;
            counts_[0][threadIdx.x] = counts_[1][threadIdx.x] = 0;
        }
    }

    // Each thread gives one key of the sample. A pivot is heavy if `heavy` of them equal it, and a
    // step is crowded if it has `crowd` others. Marks the heavy keys' digits in `is_one_key`. Ends
    // with a barrier.
    __device__ Spread choose(Rank rank, uint32_t step, uint32_t heavy, uint32_t crowd,
                             bool *is_one_key)
    {
        count_sample(rank, step);
        const int own = threadIdx.x;
        const uint32_t equal = own < kDigits ? counts_[1][own] : 0;
        if (__syncthreads_or(own < kDigits && counts_[0][own] >= crowd))
            return Spread::kCrowded;
        if (!__syncthreads_or(equal >= heavy))
            return Spread::kEven;
        return give_digits(heavy, is_one_key) ? Spread::kHeavyKeys : Spread::kEven;
    }

    // Whether one step holds so many different keys that their buckets would be slow to sort. Holds
    // a barrier.
    __device__ bool saw_clump() const
    {
        return __syncthreads_or(threadIdx.x < kDigits &&
                                counts_[0][threadIdx.x] * kSamplesPerClumped >= blockDim.x);
    }

    __device__ uint32_t digit(Rank rank, uint32_t step) const
    {
        const StepDigits digits = digits_[step];
        return digits.first + min((rank >= pivots_[step]) + (rank > pivots_[step]), digits.cuts);
    }

private:
    struct alignas(2) StepDigits {
        uint8_t first;
        uint8_t cuts;
    };

    // A step starts a digit at its beginning, or two around its pivot if that is heavy. A missed
    // step just after a light one keeps its digit too, if there is room for all such.
    __device__ bool give_digits(uint32_t heavy, bool *is_one_key)
    {
        const auto cuts_in = [&](uint32_t step) -> uint32_t {
            return step < kDigits ? (counts_[1][step] > 0) + (counts_[1][step] >= heavy) : 0;
        };
        const uint32_t own = threadIdx.x;
        const uint32_t needed = cuts_in(own);
        const uint32_t wanted = own < kDigits && cuts_in(own - 1) == 1 ? max(needed, 1) : needed;
        const uint32_t before = sum_.before(wanted << 16 | needed);
        const uint32_t total = sum_.total();
        if (uint16_t(total) >= kDigits)
            return false;

        const bool has_room = total >> 16 < kDigits;
        const uint8_t first = has_room ? before >> 16 : before;
        if (own < kDigits)
            digits_[own] = {first, uint8_t(has_room ? wanted : needed)};
        if (needed == 2)
            is_one_key[first + 1] = true;
        else if (own < kDigits)
            pivots_[own] = 0;
        __syncthreads();
        return true;
    }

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
    BlockSum<uint32_t> sum_;
};

} // namespace sortbench::sorting
