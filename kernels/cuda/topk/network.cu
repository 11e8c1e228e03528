// cuda/network: top-k of many short segments in one read, by sorting networks in registers. k is at
// most 256, and n at most 32768.
//
// A sub-warp of 1 to 32 lanes holds the best keys so far in order, kLaneKeys to a lane. It sorts as
// many new keys, keeps the better of each mirrored pair, and merges. The work for a key grows with
// k, but a segment costs next to nothing more, and no input is slower than another.

#include "kernels/cuda/primitives/network.cuh"
#include "kernels/cuda/topk/packing.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr int kThreads = 128;
constexpr uint64_t kLargestK = 256;
constexpr uint64_t kLongestSegment = 1
                                     << 15; // with its padding, a segment's indices fit in 16 bits

template <class Key>
constexpr int kLaneKeys = sizeof(Key) == 1 ? 16 : 8;

// One lane's share of the words that a sub-warp holds.
template <class Key>
struct Run {
    typename Packing<Key>::Word words[kLaneKeys<Key>];
};

// Slots past the segment's end hold the last key and later indices, so they lose to every real key.
template <class Key>
__device__ Run<Key> load_run(const View<Key> &view, uint32_t first_index, uint32_t lanes)
{
    constexpr int kKeys = KeyVector<Key>::kKeys;
    const uint32_t first_vector = first_index / kKeys + (threadIdx.x & (lanes - 1));
    KeyVector<Key> ranks[kLaneKeys<Key> / kKeys];
    const auto vector_at = [&](int load) { return first_vector + load * lanes; };
    if (view.stride == 1) // so that each key lies at a constant offset
        View<Key>{view.keys, 1, view.count, 0, view.order, view.is_key_by_key}.load_ranks(
            ranks, vector_at);
    else
        View<Key>{view.keys, view.stride, view.count, 0, view.order, true}.load_ranks(ranks,
                                                                                      vector_at);
    Run<Key> run;
#pragma unroll
    for (int item = 0; item < kLaneKeys<Key>; item++) {
        const uint32_t index = (first_vector + item / kKeys * lanes) * kKeys + item % kKeys;
        run.words[item] = Packing<Key>::pack({index, ranks[item / kKeys][item % kKeys]});
    }
    return run;
}

// Through shared memory, so that neighbouring lanes write neighbouring places.
template <class Key>
__device__ void write_run(const Segments<Key> &segments, const Segment &segment,
                          const Run<Key> &run, uint32_t lanes)
{
    constexpr int kCount = kLaneKeys<Key>;
    __shared__ typename Packing<Key>::Word words[kThreads][kCount + 1];
#pragma unroll
    for (int item = 0; item < kCount; item++)
        words[threadIdx.x][item] = run.words[item];
    __syncwarp();
    const uint32_t lane = threadIdx.x & (lanes - 1);
    const uint32_t winners = uint32_t(min(segments.k, segment.length));
#pragma unroll 1
    for (uint32_t place = lane; place < winners; place += lanes) {
        const Candidate<Key> winner =
            Packing<Key>::unpack(words[threadIdx.x - lane + place / kCount][place % kCount]);
        segments.write_winner(segment, place, winner.rank, winner.index);
    }
}

template <class Key>
__global__ void __launch_bounds__(kThreads)
    network_topk(Segments<Key> segments, int lanes_shift, bool are_aligned)
{
    const uint32_t lanes = 1u << lanes_shift;
    const uint64_t segment_number = (uint64_t(blockIdx.x) * kThreads + threadIdx.x) >> lanes_shift;
    const bool has_work = segment_number < segments.count;
    const Segment segment = has_work ? segments[segment_number] : Segment{};
    const uint32_t length = uint32_t(segment.length);
    const View<Key> view = {
        segments.keys + segment.start, segments.inner, length, 0, segments.order, !are_aligned};

    Run<Key> best;
    const uint32_t longest = warp_max(length);
#pragma unroll 1
    for (uint32_t first = 0; first < longest; first += kLaneKeys<Key> * lanes) {
        Run<Key> run = load_run(view, first, lanes);
        sort_sub_warp(run.words, lanes);
        if (first == 0) {
            best = run;
        } else {
            keep_mirrored(best.words, run.words, lanes, false);
            merge_sub_warp(best.words, lanes);
        }
    }
    write_run(segments, segment, best, lanes);
    if (has_work)
        segments.pad(segment, threadIdx.x & (lanes - 1), lanes);
}

// As few lanes as hold k keys do the least work. More keep the device busy when segments are few,
// write whole sectors, and put fewer ragged rows in a warp to wait for its longest.
uint64_t wanted_lanes(const Job &job, uint64_t lane_keys)
{
    const sb_problem &problem = job.problem;
    const uint64_t k = most_winners(problem);
    const uint64_t to_fill = kBusyThreads * job.device.multiprocessors / segment_count(problem);
    const bool wants_four = problem.inner == 1 && (k > 8 || (problem.ragged && problem.n > 16));
    return std::max({divide_up(k, lane_keys), std::min(to_fill, divide_up(problem.n, lane_keys)),
                     uint64_t(wants_four ? 4 : 1)});
}

void plan_network(const Job &job, Plan &plan)
{
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        const int lanes_shift =
            log2_up(std::min<uint64_t>(wanted_lanes(job, kLaneKeys<Key>), kLanes));
        const uint64_t blocks = divide_up<uint64_t>(segments.count << lanes_shift, kThreads);
        plan.launch(network_topk<Key>, {blocks, kThreads}, segments, lanes_shift,
                    segments_are_aligned(job));
    });
}

const char *refusal(const Job &job)
{
    if (most_winners(job.problem) > kLargestK)
        return "k is above 256";
    return job.problem.n > kLongestSegment ? "rows are longer than 32768 keys" : nullptr;
}

} // namespace

const Strategy kNetwork = {"network",
                           "sorting networks in registers for many short rows, k up to 256",
                           plan_network, refusal, kSegmentCapabilities};

} // namespace sortbench::topk
