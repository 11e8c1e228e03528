// cuda/tournament: top-k of a few short segments, in as few dependent instructions as possible. A
// warp holds a contiguous segment of up to 512 keys, of at most 4 bytes, and k is at most 32.
//
// Each lane sorts its own keys. In each of k rounds the lanes' first keys meet in a reduction, and
// the lane that wins moves on to its next. Lane r keeps the winner of round r, and writes it.

#include "kernels/cuda/primitives/network.cuh"
#include "kernels/cuda/topk/packing.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr int kThreads = 128;
constexpr int kMostLaneKeys = 16;

template <class Key, int kLaneKeys>
__global__ void __launch_bounds__(kThreads) tournament(const __grid_constant__ Segments<Key> given)
{
    using Word = typename Packing<Key>::Word;
    using Vector = KeyVector<Key>;
    const Segments<Key> segments = given.contiguous();
    const uint32_t number = blockIdx.x * (kThreads / kLanes) + warp_index();
    if (number >= uint32_t(segments.count))
        return;
    const Segment segment = segments[number];
    const uint32_t length = uint32_t(segment.length);
    const uint32_t lane = lane_index();
    const Key *keys = in_global<Key>(segments.keys + segment.start);

    Vector ranks[divide_up<int>(kLaneKeys, Vector::kKeys)];
#pragma unroll
    for (uint32_t first = 0; first < kLaneKeys; first += Vector::kKeys) {
        ranks[first / Vector::kKeys] = Vector::gathered([&](uint32_t slot) {
            const uint32_t index = (first + slot) * kLanes + lane;
            return first + slot < kLaneKeys && index < length ? keys[index]
                                                              : last_key(segments.order);
        });
    }
    turn_into_ranks(segments.order, ranks);
    Word words[kLaneKeys];
#pragma unroll
    for (uint32_t item = 0; item < kLaneKeys; item++)
        words[item] = Packing<Key>::pack(
            {item * kLanes + lane, ranks[item / Vector::kKeys][item % Vector::kKeys]});
    sort_registers(words);

    Word own = 0;
#pragma unroll 1
    for (uint32_t round = 0; round < uint32_t(segments.k); round++) {
        const Word best = warp_min(words[0]);
        own = lane == round ? best : own;
        const bool has_won = uint32_t(words[0]) == uint32_t(best); // by index, which is unique
#pragma unroll
        for (int item = 0; item < kLaneKeys; item++)
            words[item] = !has_won               ? words[item]
                          : item + 1 < kLaneKeys ? words[item + 1]
                                                 : kAllBits<Word>;
    }
    const Candidate<Key> winner = Packing<Key>::unpack(own);
    if (lane < min(uint32_t(segments.k), length))
        segments.write_winner(segment, lane, winner.rank, winner.index);
    else if (lane < segments.k)
        segments.write_without_key(segment, lane);
}

void plan_tournament(const Job &job, Plan &plan)
{
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        if constexpr (sizeof(Key) <= 4) {
            const uint64_t lane_keys = divide_up<uint64_t>(segments.n, kLanes);
            plan.launch(lane_keys <= 2   ? tournament<Key, 2>
                        : lane_keys <= 4 ? tournament<Key, 4>
                        : lane_keys <= 8 ? tournament<Key, 8>
                                         : tournament<Key, kMostLaneKeys>,
                        {divide_up<uint64_t>(segments.count * kLanes, kThreads), kThreads},
                        segments);
        }
    });
}

const char *refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.k > kLanes || problem.n > kLanes * kMostLaneKeys)
        return "k is above 32, or rows are longer than 512 keys";
    if (problem.inner > 1 || problem.key_bytes > 4)
        return "it takes contiguous keys of up to 4 bytes";
    return block_per_segment_refusal(job);
}

} // namespace

const Strategy kTournament = {"tournament", "k rounds of a warp's reduction, for a few short rows",
                              plan_tournament, refusal, kSegmentCapabilities};

} // namespace sortbench::topk
