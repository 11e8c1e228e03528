// cuda/tournament: top-k of short segments, in as few dependent instructions as possible. A
// warp holds a contiguous segment of up to 512 keys, of 2 or 4 bytes, and k is at most 16.
//
// Each lane sorts its own keys. In each of k rounds the lanes' first keys meet in a reduction, and
// the lane that wins moves on to its next. Lane r keeps the winner of round r, and writes it.

#include "kernels/cuda/primitives/network.cuh"
#include "kernels/cuda/topk/packing.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr int kMostLaneKeys = 16;
constexpr int kMostRounds = 16;

template <class Key>
__device__ uint32_t index_of_item(uint32_t item)
{
    constexpr uint32_t kWordKeys = KeyVector<Key>::kKeysPerWord;
    return (item / kWordKeys * kLanes + lane_index()) * kWordKeys + item % kWordKeys;
}

// A word at a time if `are_words_whole`. Items past the end lose to every key.
template <class Key, int kLaneKeys>
__device__ void load_candidates(const Key *keys, uint32_t length, RankOrder<Key> order,
                                bool are_words_whole,
                                typename Packing<Key>::Word (&candidates)[kLaneKeys])
{
    using Vector = KeyVector<Key>;
    constexpr uint32_t kWordKeys = Vector::kKeysPerWord;
    Vector ranks[divide_up<int>(kLaneKeys, Vector::kKeys)];
#pragma unroll
    for (Vector &vector : ranks)
        vector = Vector::filled(last_key(order));
    if (kWordKeys == 1 || are_words_whole) {
        const uint32_t *words = reinterpret_cast<const uint32_t *>(keys) + lane_index();
#pragma unroll
        for (uint32_t word = 0; word < kLaneKeys / kWordKeys; word++)
            if (index_of_item<Key>(word * kWordKeys) < length)
                ranks[word / Vector::kWords].words[word % Vector::kWords] = words[word * kLanes];
    } else {
#pragma unroll
        for (uint32_t first = 0; first < kLaneKeys; first += Vector::kKeys) {
            ranks[first / Vector::kKeys] = Vector::gathered([&](uint32_t slot) {
                const uint32_t index = index_of_item<Key>(first + slot);
                return first + slot < kLaneKeys && index < length ? keys[index] : last_key(order);
            });
        }
    }
    turn_into_ranks(order, ranks);
#pragma unroll
    for (uint32_t item = 0; item < kLaneKeys; item++)
        candidates[item] = Packing<Key>::pack(
            {index_of_item<Key>(item), ranks[item / Vector::kKeys][item % Vector::kKeys]});
}

// With the rounds as a constant, the compiler drops the work on keys that cannot come first in
// time.
template <class Key, int kLaneKeys, int kRounds>
__global__ void __launch_bounds__(kBusyTournamentThreads)
    tournament(const __grid_constant__ Segments<Key> given, bool are_words_whole)
{
    using Word = typename Packing<Key>::Word;
    const Segments<Key> segments = given.contiguous();
    const uint32_t number = blockIdx.x * warp_count() + warp_index();
    if (number >= uint32_t(segments.count))
        return;
    const Segment segment = segments[number];
    const uint32_t length = uint32_t(segment.length);
    const uint32_t lane = lane_index();
    Word words[kLaneKeys];
    load_candidates(in_global<Key>(segments.keys + segment.start), length, segments.order,
                    are_words_whole, words);
    sort_registers(words);

    Word own = 0;
#pragma unroll
    for (uint32_t round = 0; round < kRounds; round++) {
        if (round % 4 == 0 && round > 0 && round >= uint32_t(segments.k))
            break;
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

template <class Key, int kRounds>
auto kernel_for(uint64_t n)
{
    return n <= 2 * kLanes    ? tournament<Key, 2, kRounds>
           : n <= 4 * kLanes  ? tournament<Key, 4, kRounds>
           : n <= 8 * kLanes  ? tournament<Key, 8, kRounds>
           : n <= 12 * kLanes ? tournament<Key, 12, kRounds>
                              : tournament<Key, kMostLaneKeys, kRounds>;
}

void plan_tournament(const Job &job, Plan &plan)
{
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        if constexpr (sizeof(Key) == 2 || sizeof(Key) == 4) {
            const bool are_words_whole =
                segments.are_whole_rows &&
                (uintptr_t(job.keys) | (segments.n | segments.stride) * sizeof(Key)) % 4 == 0;
            const int threads = segments.count >= kFewestBusyTournaments.on(job.device)
                                    ? kBusyTournamentThreads
                                    : kTournamentThreads;
            plan.note_branch(threads);
            plan.launch(segments.k == 1   ? kernel_for<Key, 1>(segments.n)
                        : segments.k == 2 ? kernel_for<Key, 2>(segments.n)
                        : segments.k <= 8 ? kernel_for<Key, 8>(segments.n)
                                          : kernel_for<Key, kMostRounds>(segments.n),
                        {divide_up<uint64_t>(segments.count * kLanes, threads), threads}, segments,
                        are_words_whole);
        }
    });
}

const char *refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.k > kMostRounds || problem.n > kLanes * kMostLaneKeys)
        return "k is above 16, or rows are longer than 512 keys";
    if (problem.inner > 1 || (problem.key_bytes != 2 && problem.key_bytes != 4))
        return "it takes contiguous keys of 2 or 4 bytes";
    return block_per_segment_refusal(job);
}

} // namespace

const Strategy kTournament = {"tournament", "k rounds of a warp's reduction, for short rows",
                              plan_tournament, refusal, kSegmentCapabilities};

} // namespace sortbench::topk
