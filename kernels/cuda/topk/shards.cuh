// What `heap` and `bitonic` share. A block picks the best k of its shard of a line. If a line has
// several shards, one more block picks from their picks.
//
// A Picker has shared_bytes(k, threads), threads(k), and pick(count, k, candidate_at), which
// returns the smallest k of `count` candidates in shared memory, sorted and padded with none().
#pragma once

#include "kernels/cuda/common/launch.cuh"
#include "kernels/cuda/topk/collectives.cuh"

namespace sortbench::topk {

template <class Picker, class Key>
__global__ void pick_from_keys(Lines<Key> lines, uint32_t winners, uint32_t shards,
                               Candidate<Key> *picks)
{
    const Line line = lines[blockIdx.x / shards];
    const Piece shard = lines.piece(line, blockIdx.x % shards, shards);
    const Row<Key> row = lines.row(shard.keys);
    const Candidate<Key> *best = Picker::pick(row.count, winners, [&](uint32_t index) {
        return Candidate<Key>{uint32_t(shard.first) + index, row.rank_at(index)};
    });
    if (shards == 1)
        return lines.write_sorted(line, best);
    for (uint32_t place = threadIdx.x; place < winners; place += blockDim.x)
        picks[uint64_t(blockIdx.x) * winners + place] = best[place];
}

template <class Picker, class Key>
__global__ void pick_from_picks(Lines<Key> lines, uint32_t winners, uint32_t shards,
                                const Candidate<Key> *picks)
{
    const uint32_t count = shards * winners;
    const Candidate<Key> *best = Picker::pick(count, winners, [&](uint32_t place) {
        return picks[uint64_t(blockIdx.x) * count + place];
    });
    lines.write_sorted(lines[blockIdx.x], best);
}

// Enough to fill the device, while the picks stay fewer than the keys of one shard.
inline uint32_t shards_per_line(const Job &job)
{
    constexpr uint64_t kBlocksPerMultiprocessor = 4;
    constexpr uint64_t kShortestShard = 4096;
    const sb_problem &problem = job.problem;
    const uint64_t most =
        std::min(job.device.multiprocessors * kBlocksPerMultiprocessor / line_count(problem),
                 problem.n / kShortestShard);
    uint64_t shards = 1;
    while (shards < most && (shards + 1) * (shards + 1) * most_winners(problem) <= problem.n)
        shards++;
    return uint32_t(shards);
}

inline const char *shards_refusal(const Job &job)
{
    return line_count(job.problem) > INT32_MAX ? "there are 2^31 rows or more"
                                               : row_length_refusal(job);
}

template <template <class> class PickerOf>
cudaError_t run_in_shards(const Job &job, Scratch &scratch)
{
    return with_key_type(job, [&](auto key) {
        using Key = decltype(key);
        using Picker = PickerOf<Key>;
        const Lines<Key> lines = Lines<Key>::of(job);
        const uint32_t winners = uint32_t(most_winners(job.problem));
        const uint32_t shards = shards_per_line(job);
        auto *picks = scratch.take<Candidate<Key>>(shards > 1 ? lines.count * shards * winners : 0);
        if (scratch.sizing())
            return cudaSuccess;
        const int threads = Picker::threads(winners);
        const size_t bytes = Picker::shared_bytes(winners, threads);
        SB_CUDA_TRY(launch(job, pick_from_keys<Picker, Key>, {lines.count * shards, threads, bytes},
                           lines, winners, shards, picks));
        if (shards == 1)
            return cudaSuccess;
        return launch(job, pick_from_picks<Picker, Key>, {lines.count, threads, bytes}, lines,
                      winners, shards, picks);
    });
}

// Every thread of the block calls `offer` equally often, with none() once the candidates run out.
// After each kInFlight calls it calls `after_round`.
template <int kInFlight, class CandidateAt, class Offer, class AfterRound>
__device__ void offer_all(uint32_t count, CandidateAt candidate_at, Offer offer,
                          AfterRound after_round)
{
    using Offered = decltype(candidate_at(0));
    for (uint32_t first = 0; first < count; first += kInFlight * blockDim.x) {
        Offered loaded[kInFlight];
#pragma unroll
        for (int load = 0; load < kInFlight; load++) {
            const uint32_t place = first + load * blockDim.x + threadIdx.x;
            loaded[load] = place < count ? candidate_at(place) : Offered::none();
        }
#pragma unroll
        for (const Offered &candidate : loaded)
            offer(candidate);
        after_round();
    }
}

} // namespace sortbench::topk
