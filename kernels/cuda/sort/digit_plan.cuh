// Chooses the digits by which digit_sort.cuh orders a block's keys, from one look at them.
#pragma once

#include "kernels/cuda/sort/orders.cuh"

namespace sortbench::sorting {

template <class Key>
__device__ int trailing_zeros(Key bits)
{
    return (sizeof(Key) == 8 ? __ffsll(bits) : __ffs(int(bits))) - 1;
}

// What a look at some ranks found.
template <class Key>
struct Survey {
    Extremes<Key> range;
    Key varying = 0;
    Key closest = kAllBits<Key>; // one less than the least XOR of a pair that differs
    bool falls = false;          // some rank is below an earlier one

    __device__ void include(Key rank, Key earlier)
    {
        range.include(rank);
        varying |= rank ^ earlier;
        closest = min(closest, Key((rank ^ earlier) - 1));
        falls |= rank < earlier;
    }

    __device__ Survey of_warp() const
    {
        const Key smallest = warp_min(range.smallest);
        return {{smallest, warp_max(range.largest)},
                warp_or(Key(varying | (range.smallest ^ smallest))),
                warp_min(closest),
                bool(__any_sync(kAllLanes, falls))};
    }
};

// Each is made only if the one before has failed.
enum class Attempt { kAsTheyCame, kTopBits, kAllBits, kAllBitsByVotes };

// Lives in shared memory.
struct DigitPlan {
    struct alignas(16) Digit {
        uint32_t shift;
        uint32_t offset;
        uint32_t mask;
        uint32_t values;
    };

    Digit digits[64 / kFewestBlockDigitBits + 2]; // from the top
    int count;
    Attempt attempt;
    bool has_lost_item;

    // Only the top digit counts from the smallest key. The others are plain bits, so that they can
    // step over those that are constant.
    template <class Key>
    __device__ void lay_digits(const Survey<Key> &survey, int most_bits)
    {
        const Key varying = survey.varying;
        const int top_bit = bit_width(Key(survey.range.largest - survey.range.smallest));
        const int closest_bit = bit_width(Key(survey.closest + 1)) - 1;
        const int below = bits_below_closest(top_bit - closest_bit);
        const int lowest_bit = attempt == Attempt::kTopBits ? max(0, closest_bit - below) : 0;

        // Narrower digits have fewer counters to sum.
        const auto quotient_up = [](int dividend, int divisor) {
            return int(quick_quotient(dividend - 0.5F, divisor)) + 1;
        };
        const int steps = quotient_up(max(top_bit - lowest_bit, 1), most_bits);
        const int bits =
            min(max(quotient_up(top_bit - trailing_zeros(varying), steps), kFewestBlockDigitBits),
                most_bits);

        const auto start_below = [&](int end_bit) {
            const int shift = max(0, end_bit - bits);
            return uint32_t(shift + trailing_zeros(Key(varying >> shift)));
        };
        const auto span_from = [&](int shift) {
            return uint32_t(survey.range.largest >> shift) -
                   uint32_t(survey.range.smallest >> shift);
        };
        uint32_t shift = start_below(top_bit);
        if (span_from(shift) >> most_bits)
            shift = start_below(shift + 1 + bits);
        digits[0] = {shift, uint32_t(survey.range.smallest >> shift),
                     (1u << bit_width(span_from(shift))) - 1, span_from(shift) + 1};
        int laid = 1;
        for (Key left; (left = varying & ((Key(1) << shift) - 1)) >> lowest_bit;) {
            shift = start_below(bit_width(left));
            const uint32_t mask = uint32_t(left >> shift);
            digits[laid++] = {shift, 0, mask, mask + 1};
        }
        count = laid;
    }
};

} // namespace sortbench::sorting
