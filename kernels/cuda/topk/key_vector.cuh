// Sixteen bytes of keys, the unit that top-k kernels load, and their ranks.
#pragma once

#include "kernels/cuda/common/key_order.cuh"
#include "kernels/cuda/common/plan.cuh"
#include "kernels/cuda/primitives/block.cuh"
#include "kernels/cuda/tuning.cuh"

#include <cstring>
#include <type_traits>

namespace sortbench::topk {

// A rank as registers hold it. The smallest rank is the best.
template <class Key>
using Rank = std::conditional_t<sizeof(Key) == 8, uint64_t, uint32_t>;

// The key order with a bit range. The bits outside it are set in every rank.
template <class Key>
struct RankOrder : KeyOrder<Key> {
    Key ignored;

    static RankOrder of(const sb_problem &problem)
    {
        const uint64_t width_bits = ~uint64_t(0) >> (64 - (problem.end_bit - problem.begin_bit));
        return {KeyOrder<Key>::of(problem), Key(~(width_bits << problem.begin_bit))};
    }

    __device__ Key rank(Key bits) const
    {
        return KeyOrder<Key>::rank(bits) | ignored;
    }

    __device__ bool recover(Key rank, Key &bits) const
    {
        return KeyOrder<Key>::recover(rank, bits) && ignored == 0;
    }
};

template <class Key>
struct alignas(16) KeyVector {
    using Word = Rank<Key>;
    static constexpr int kKeys = 16 / sizeof(Key);
    static constexpr int kKeysShift = sizeof(Key) == 8 ? 1 : 4 - sizeof(Key) / 2;
    static constexpr int kWords = 16 / sizeof(Word);
    static constexpr int kKeysPerWord = kKeys / kWords;
    static constexpr Word kOnes = Word(~Word(0)) / KeyOrder<Key>::kAll; // 1 in each key of a word

    Word words[kWords];

    __device__ static KeyVector filled(Key key)
    {
        KeyVector vector;
#pragma unroll
        for (Word &word : vector.words)
            word = key * kOnes;
        return vector;
    }

    __device__ void load(const KeyVector *address)
    {
        const uint4 loaded = *reinterpret_cast<const uint4 *>(address);
        memcpy(words, &loaded, sizeof words);
    }

    // Calls `key_at(slot)` for each slot.
    template <class KeyAt>
    __device__ static KeyVector gathered(KeyAt key_at)
    {
        KeyVector vector = {};
#pragma unroll
        for (int slot = 0; slot < kKeys; slot++)
            vector.words[slot / kKeysPerWord] |= Word(key_at(slot)) << bit_of(slot);
        return vector;
    }

    __device__ Rank<Key> operator[](int slot) const
    {
        return Key(words[slot / kKeysPerWord] >> bit_of(slot));
    }

    // Slot by slot.
    __device__ void keep_better(const KeyVector &other)
    {
#pragma unroll
        for (int word = 0; word < kWords; word++)
            words[word] = better(words[word], other.words[word]);
    }

    // The best rank in the even slots (parity 0) or the odd ones (parity 1).
    __device__ Rank<Key> best_of(int parity) const
    {
        if constexpr (sizeof(Key) == 2)
            return Key(better(better(words[0], words[1]), better(words[2], words[3])) >>
                       bit_of(parity));
        Rank<Key> best = (*this)[parity];
#pragma unroll
        for (int slot = parity + 2; slot < kKeys; slot += 2)
            best = min(best, (*this)[slot]);
        return best;
    }

    __device__ Rank<Key> best() const
    {
        return min(best_of(0), best_of(1));
    }

    // One bit a slot.
    __device__ uint32_t at_most(Rank<Key> limit) const
    {
        uint32_t slots = 0;
#pragma unroll
        for (int slot = 0; slot < kKeys; slot++)
            if ((*this)[slot] <= limit)
                slots |= 1u << slot;
        return slots;
    }

    __device__ uint32_t below(Rank<Key> limit) const
    {
        return limit == 0 ? 0 : at_most(limit - 1);
    }

private:
    __device__ static constexpr int bit_of(int slot)
    {
        return slot % kKeysPerWord * 8 * sizeof(Key);
    }

    __device__ static Word better(Word left, Word right)
    {
        if constexpr (sizeof(Key) == 1)
            return __vminu4(left, right);
        else if constexpr (sizeof(Key) == 2)
            return __vminu2(left, right);
        else
            return min(left, right);
    }
};

// KeyOrder::rank for every float in a word, in as few instructions as each width allows.
template <class Key>
__device__ Rank<Key> float_ranks(KeyOrder<Key> order, Rank<Key> word)
{
    constexpr Rank<Key> kOnes = KeyVector<Key>::kOnes;
    constexpr Rank<Key> kSigns = KeyOrder<Key>::kSign * kOnes;
    if constexpr (sizeof(Key) == 4) {
        // Adding zero turns -0 into +0 and every NaN into 0x7fffffff.
        const uint32_t plain = __float_as_uint(__fadd_rn(__uint_as_float(word), 0.0f));
        return uint32_t(abs(int32_t(plain))) ^ (~plain & kSigns) ^ order.flip;
    } else if constexpr (sizeof(Key) == 2) {
        const uint32_t magnitudes = word & ~kSigns;
        const uint32_t numbers = (word | kSigns) - 2 * (magnitudes & spread_signs(word));
        const uint32_t nans = spread_signs(magnitudes + (~kSigns - order.infinity * kOnes));
        return (numbers | nans) ^ (order.flip * kOnes);
    } else {
        return order.rank(Key(word));
    }
}

template <class Key, int kCount>
__device__ void turn_into_ranks(RankOrder<Key> order, KeyVector<Key> (&vectors)[kCount])
{
    const auto for_each_word = [&](auto rank_of) {
#pragma unroll
        for (KeyVector<Key> &vector : vectors)
#pragma unroll
            for (Rank<Key> &word : vector.words)
                word = rank_of(word);
    };
    const auto as_floats = [&](KeyOrder<Key> known) {
        for_each_word([&](Rank<Key> word) { return float_ranks(known, word); });
    };
    if (sizeof(Key) == 1 || order.infinity == 0) {
        constexpr Rank<Key> kOnes = KeyVector<Key>::kOnes;
        if ((order.flip | order.ignored) != 0)
            for_each_word([&](Rank<Key> word) {
                return (word ^ order.flip * kOnes) | order.ignored * kOnes;
            });
    } else if (sizeof(Key) != 4) {
        as_floats(order);
    } else if (order.flip == 0) { // a constant direction saves an instruction in four
        as_floats({0, order.infinity});
    } else {
        as_floats({order.kAll, order.infinity});
    }
}

// A key that none comes after.
template <class Key>
__host__ __device__ Key last_key(RankOrder<Key> order)
{
    if (order.infinity != 0 && order.flip != 0)
        return Key(KeyOrder<Key>::kSign | order.infinity);
    return Key(~order.flip);
}

} // namespace sortbench::topk
