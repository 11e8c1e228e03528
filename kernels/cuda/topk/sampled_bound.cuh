// The filter's bound: a rank that a little over k keys are likely to reach, from a sample.
#pragma once

#include "kernels/cuda/topk/shortlist.cuh"

namespace sortbench::topk {

// Better ranks pass, and so does the rank itself up to about `tie_end`.
template <class Key>
struct SampledBound {
    Rank<Key> rank;
    uint32_t tie_end;
};

template <class Key, int kThreads>
class Sample {
public:
    using Vector = KeyVector<Key>;
    static constexpr uint32_t kSize = kThreads * kSampleKeys<Key>;

    // Each thread reads from a stretch of its own, at a hashed place so that no period is favoured.
    __device__ Sample(const Key *keys, uint32_t length, uint32_t thread) : length_(length)
    {
        const uint32_t head = -uint32_t(uintptr_t(keys)) % sizeof(Vector) / sizeof(Key);
        const uint32_t fraction = thread * kStretch + scrambled(thread) / kThreads;
        const uint32_t run = __umulhi(fraction, (length - head) / kSampleKeys<Key>);
#pragma unroll
        for (int vector = 0; vector < kSampleVectors<Key>; vector++)
            vectors_[vector].load(in_global<Vector>(keys + (head + run * kSampleKeys<Key>)) +
                                  vector);
    }

    // A bound that `wanted` of the sample pass, and few more. It uses the sample up.
    __device__ SampledBound<Key> bound(const FilterBlock<Key, kThreads> &block,
                                       RankOrder<Key> order, uint32_t wanted)
    {
        if (wanted >= kSize)
            return {KeyOrder<Key>::kAll, ~0u};
        turn_into_ranks(order, vectors_);
        const auto visit = [&](auto action) {
#pragma unroll
            for (int slot = 0; slot < kSampleKeys<Key>; slot++)
                action(vectors_[slot / Vector::kKeys][slot % Vector::kKeys]);
        };
        Extremes<Rank<Key>> range;
        visit([&](Rank<Key> rank) { range.include(rank); });
        range = block.extremes(range, block.shared->extremes[0]);
        const uint32_t few = wanted / kSampleTolerance + 2;
        const Bracket<Key> bracket = bracket_rank<Key>(block, order, range, wanted, few, visit);
        if (bracket.inside <= wanted - bracket.better + few)
            return {bracket.high, ~0u};

        // Many keys tie with the bound. The threads' stretches are in order, so they show how far
        // the ties that are needed reach.
        uint32_t ties = 0;
        visit([&](Rank<Key> rank) { ties += rank == bracket.high; });
        const uint32_t before =
            bracket.better + block.scan(ties, block.shared->warp_sums[2]).before;
        if (before < wanted && wanted <= before + ties)
            block.shared->tie_thread = block.thread;
        __syncthreads();
        return {bracket.high,
                __umulhi(block.shared->tie_thread * kStretch + (kStretch - 1), length_) + 1};
    }

private:
    static constexpr uint32_t kStretch = UINT32_MAX / kThreads + 1; // as a fraction of 2^32

    Vector vectors_[kSampleVectors<Key>];
    uint32_t length_;
};

} // namespace sortbench::topk
