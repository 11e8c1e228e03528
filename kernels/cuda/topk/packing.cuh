// A candidate in as few registers as compare correctly. Its index must fit in 16 bits.
#pragma once

#include "kernels/cuda/topk/segments.cuh"

namespace sortbench::topk {

template <class Key>
struct Packing {
    static constexpr int kIndexBits = sizeof(Key) == 4 ? 32 : 16;
    using Word = std::conditional_t<sizeof(Key) == 4, uint64_t, uint32_t>;

    __device__ static Word pack(Candidate<Key> candidate)
    {
        return Word(candidate.rank) << kIndexBits | candidate.index;
    }

    __device__ static Candidate<Key> unpack(Word word)
    {
        return {uint32_t(word & ((Word(1) << kIndexBits) - 1)), uint32_t(word >> kIndexBits)};
    }
};

template <>
struct Packing<uint64_t> {
    using Word = Candidate<uint64_t>;

    __device__ static Word pack(Word candidate)
    {
        return candidate;
    }

    __device__ static Word unpack(Word word)
    {
        return word;
    }
};

} // namespace sortbench::topk
