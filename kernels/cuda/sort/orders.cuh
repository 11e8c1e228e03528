// The key order in the two forms that the sorts use. Both hold a key narrower than Rank in the top
// bits, so that 8-, 16- and 32-bit keys can share a kernel.
#pragma once

#include "kernels/cuda/common/key_order.cuh"
#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

template <class Rank>
struct KeyWidth {
    int bytes;

    __host__ __device__ int spare_bits() const
    {
        return sizeof(Rank) == 4 ? 8 * (4 - bytes) : 0;
    }

    // Calls `action(Key{})` with the type of the keys in memory.
    template <class Action>
    __device__ void with_type(Action action) const
    {
        if constexpr (sizeof(Rank) != 4)
            action(Rank{});
        else if (bytes == 4)
            action(uint32_t{});
        else if (bytes == 2)
            action(uint16_t{});
        else
            action(uint8_t{});
    }

    template <class Key>
    __device__ static Rank widen(Key key)
    {
        return Rank(Rank(key) << 8 * (sizeof(Rank) - sizeof(Key)));
    }

    template <class Key>
    __device__ static Key narrow(Rank bits)
    {
        return Key(bits >> 8 * (sizeof(Rank) - sizeof(Key)));
    }

    __device__ Rank load(const void *keys, uint64_t at) const
    {
        Rank bits;
        with_type([&](auto key) { bits = in_global<decltype(key)>(keys)[at]; });
        return bits << spare_bits();
    }

    __device__ void store(void *keys, uint64_t at, Rank bits) const
    {
        with_type(
            [&](auto key) { in_global<decltype(key)>(keys)[at] = narrow<decltype(key)>(bits); });
    }
};

// The bits that order the keys, where those lie in the top of a Rank.
template <class Rank>
Rank bit_range_of(const sb_problem &problem)
{
    const Rank ones = kAllBits<Rank> >> (8 * sizeof(Rank) - (problem.end_bit - problem.begin_bit));
    return Rank(ones << (problem.begin_bit + 8 * (sizeof(Rank) - problem.key_bytes)));
}

// For keys with values or a bit range: equal keys share a rank, so that their positions break the
// tie.
template <class RankType>
struct StableOrder {
    using Rank = RankType;
    static constexpr bool kStable = true;

    KeyOrder<Rank> order;
    Rank bit_range;
    KeyWidth<Rank> width;
    int low_bits; // below the range

    explicit StableOrder(const sb_problem &problem)
        : order(KeyOrder<Rank>::of(problem)),
          bit_range(bit_range_of<Rank>(problem)), width{int(problem.key_bytes)},
          low_bits(width.spare_bits() + problem.begin_bit)
    {
        order.infinity <<= width.spare_bits();
    }

    __device__ Rank rank(Rank bits) const
    {
        return in_range(order.rank(bits));
    }

    // Calls `action(rank_of)`, choosing between floats and integers once for a whole loop.
    template <class Action>
    __device__ void with_ranks(Action action) const
    {
        if (order.infinity == 0)
            action([&](Rank bits) { return in_range(bits ^ order.flip); });
        else
            action([&](Rank bits) { return rank(bits); });
    }

private:
    // A shift of 64 bits would cost more than the zeros that it drops.
    __device__ Rank in_range(Rank rank) const
    {
        return (rank & bit_range) >> (sizeof(Rank) == 4 ? low_bits : 0);
    }
};

// For keys without values, where equal keys may come in any order: every bit pattern has a rank of
// its own, so only ranks need sorting. -0 comes just below +0, and negative NaNs wrap round to the
// top.
template <class RankType>
struct KeysOnlyOrder {
    using Rank = RankType;
    static constexpr bool kStable = false;

    KeyWidth<Rank> width;
    Rank negative_flip = 0;
    Rank flip;
    Rank wrap = 0;

    explicit KeysOnlyOrder(const sb_problem &problem)
        : width{int(problem.key_bytes)}, flip(KeyOrder<Rank>::of(problem).flip)
    {
        constexpr Rank kSign = KeyOrder<Rank>::kSign;
        if (problem.key_kind != SB_KEY_FLOAT)
            return;
        const int spare = width.spare_bits();
        const Rank nans = Rank(Rank(((kSign - 1) >> spare) - problem.key_infinity) << spare);
        negative_flip = kSign - 1;
        flip ^= kSign;
        wrap = problem.descending ? nans : Rank(0 - nans);
    }

    __device__ bool is_float() const
    {
        return negative_flip != 0;
    }

    __device__ Rank rank(Rank bits) const
    {
        return Rank((fold(bits) ^ flip) + wrap);
    }

    __device__ Rank bits(Rank rank) const
    {
        return fold(Rank(Rank(rank - wrap) ^ flip));
    }

    template <class Action>
    __device__ void with_ranks(Action action) const
    {
        if (!is_float())
            action([&](Rank key) { return Rank(key ^ flip); });
        else
            action([&](Rank key) { return rank(key); });
    }

private:
    __device__ Rank fold(Rank key) const
    {
        const Rank sign = Rank(std::make_signed_t<Rank>(key) >> (8 * sizeof(Rank) - 1));
        return Rank(key ^ (sign & negative_flip));
    }
};

// Calls `action(order)` with one of the four orders that on-chip sorts are built for.
template <class Action>
void with_order(const Job &job, Action action)
{
    const sb_problem &problem = job.problem;
    if (!needs_stability(job))
        return problem.key_bytes == 8 ? action(KeysOnlyOrder<uint64_t>(problem))
                                      : action(KeysOnlyOrder<uint32_t>(problem));
    return problem.key_bytes == 8 ? action(StableOrder<uint64_t>(problem))
                                  : action(StableOrder<uint32_t>(problem));
}

// Calls `action(Value{})` on the device, for values of 4 or 8 bytes, and not for none.
template <class Action>
__device__ void with_value_width(int bytes, Action action)
{
    if (bytes == 4)
        action(uint32_t{});
    else if (bytes == 8)
        action(uint64_t{});
}

// The value at `index` in the row that begins at `row_start`.
__device__ inline uint64_t load_value(int bytes, const Arrays &from, uint64_t row_start,
                                      uint32_t index)
{
    if (!from.values)
        return index;
    return bytes == 4 ? in_global<uint32_t>(from.values)[row_start + index]
                      : in_global<uint64_t>(from.values)[row_start + index];
}

__device__ inline void store_value(int bytes, const Arrays &to, uint64_t place, uint64_t value)
{
    if (bytes == 4)
        in_global<uint32_t>(to.values)[place] = uint32_t(value);
    else if (bytes == 8)
        in_global<uint64_t>(to.values)[place] = value;
}

__device__ inline void move_value(int bytes, const Arrays &from, uint64_t row_start, uint32_t index,
                                  const Arrays &to, uint64_t place)
{
    store_value(bytes, to, place, load_value(bytes, from, row_start, index));
}

} // namespace sortbench::sorting
