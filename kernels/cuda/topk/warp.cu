// cuda/warp: top-k of short segments in one read, by a sub-warp of 4 to 32 lanes that holds the
// segment in registers. k is at most 32, and a lane holds at most 32 keys.
//
// Each lane finds the best of its even keys and of its odd keys. The k-th best of those bounds the
// winners, and usually up to 1.4 k keys pass it. They are listed in shared memory, where each is
// ranked by comparing it with the rest. If more pass than the list holds, bisection on the rank and
// then on the index finds a bound that fits.

#include "kernels/cuda/topk/sort_candidates.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr int kThreads = 128;
constexpr uint32_t kListedPerLane = 3;

// One lane's keys. Its vector v is vector v * lanes + lane of the segment.
template <class Key, int kVectors>
class LaneKeys {
public:
    using Vector = KeyVector<Key>;

    const uint32_t lanes;
    const uint32_t lane;

    __device__ LaneKeys(const View<Key> &view, int lanes_shift)
        : lanes(1u << lanes_shift), lane(threadIdx.x & (lanes - 1)), lanes_shift_(lanes_shift)
    {
        view.load_ranks(ranks_, [&](int vector) { return vector * lanes + lane; });
        inside_ = before(view.lead + view.count) & ~before(view.lead);
    }

    __device__ Vector best_in_each_slot() const
    {
        Vector best = ranks_[0];
#pragma unroll
        for (int vector = 1; vector < kVectors; vector++)
            best.keep_better(ranks_[vector]);
        return best;
    }

    __device__ uint32_t at_most(Rank<Key> limit) const
    {
        uint32_t keys = 0;
#pragma unroll
        for (int key = 0; key < kVectors * Vector::kKeys; key++)
            if (ranks_[key / Vector::kKeys][key % Vector::kKeys] <= limit)
                keys |= 1u << key;
        return keys & inside_;
    }

    // The keys at earlier places, counted from the start of the segment's vector 0.
    __device__ uint32_t before(uint32_t place) const
    {
        const int rounds = place >> (lanes_shift_ + Vector::kKeysShift);
        const int rest = int(place & (lanes * Vector::kKeys - 1)) - int(lane * Vector::kKeys);
        const int keys = rounds * Vector::kKeys + min(max(rest, 0), int(Vector::kKeys));
        return keys >= 32 ? ~0u : (1u << keys) - 1;
    }

    __device__ uint32_t place_of(uint32_t key) const
    {
        return (key / Vector::kKeys * lanes + lane) * Vector::kKeys + key % Vector::kKeys;
    }

private:
    Vector ranks_[kVectors];
    int lanes_shift_;
    uint32_t inside_;
};

// The k-th smallest of the two values that each lane of a sub-warp has. k is at most `lanes`.
template <class T>
__device__ T kth_smallest(T first, T second, uint32_t k, uint32_t lanes)
{
#pragma unroll
    for (uint32_t half = 1; half < kLanes; half *= 2) {
        if (half >= lanes)
            break;
#pragma unroll
        for (uint32_t distance = half; distance > 0; distance /= 2) {
            const uint32_t partner_bits = distance == half ? 2 * half - 1 : distance;
            const T other_first = from_partner(first, partner_bits);
            const T other_second = from_partner(second, partner_bits);
            const bool keeps_larger = threadIdx.x & distance;
            first = keeps_larger ? max(first, other_first) : min(first, other_first);
            second = keeps_larger ? max(second, other_second) : min(second, other_second);
        }
    }
    // Of two sorted runs, the smallest k are the smaller of each pair (i, k - 1 - i).
    const uint32_t lane = threadIdx.x & (lanes - 1);
    const T opposite = __shfl_sync(kAllLanes, second, k - 1 - lane, lanes);
    return warp_max(lane < k ? min(first, opposite) : T(0), lanes);
}

// Looks in `range` for a value at which the sub-warp's `keys_up_to` are enough and fit the list,
// and leaves them in `chosen`. Too many are at range.largest. False if the range closes with none
// found; `chosen` then holds the keys below it. A sub-warp that is `done` only keeps the warp
// company.
template <class T, class KeysUpTo>
__device__ bool bisect(Extremes<T> &range, T probe, bool done, uint32_t k, uint32_t lanes,
                       uint32_t &chosen, KeysUpTo keys_up_to)
{
    while (__any_sync(kAllLanes, !done && range.smallest < range.largest)) {
        const uint32_t keys = keys_up_to(probe);
        const uint32_t count = warp_sum(uint32_t(__popc(keys)), lanes);
        if (done || range.smallest >= range.largest)
            continue;
        if (count > kListedPerLane * lanes) {
            range.largest = probe;
        } else {
            chosen = keys;
            range.smallest = probe + 1;
            done = count >= k;
        }
        probe = range.smallest + (range.largest - range.smallest) / 2;
    }
    return done;
}

template <class Key, int kVectors>
__device__ uint32_t choose_fewer(const LaneKeys<Key, kVectors> &keys, uint32_t passing, bool fits,
                                 Rank<Key> bound, uint32_t k, uint32_t places)
{
    uint32_t chosen = fits ? passing : 0;
    Extremes<Rank<Key>> ranks = {warp_min(keys.best_in_each_slot().best(), keys.lanes), bound};
    // Ties with the bound are the usual cause, so the first probe only leaves those out.
    const bool done = bisect(ranks, Rank<Key>(bound - 1), fits, k, keys.lanes, chosen,
                             [&](Rank<Key> rank) { return keys.at_most(rank); });
    const uint32_t better = chosen;
    const uint32_t with_ties = keys.at_most(ranks.largest);
    Extremes<uint32_t> ends = {0, places};
    bisect(ends, min(k, places - 1), done, k, keys.lanes, chosen,
           [&](uint32_t end) { return better | (with_ties & keys.before(end)); });
    return chosen;
}

// The list holds only indices. Registers cannot be indexed at run time, so the keys are read again.
template <class Key>
__device__ void write_best_listed(const Segments<Key> &segments, const Segment &segment,
                                  const View<Key> &view, Candidate<Key> *list, uint32_t count,
                                  uint32_t winners, uint32_t lanes)
{
    const uint32_t lane = threadIdx.x & (lanes - 1);
    Candidate<Key> mine[kListedPerLane];
    Key keys[kListedPerLane];
#pragma unroll
    for (uint32_t round = 0; round < kListedPerLane; round++) {
        const bool is_listed = round * lanes + lane < count;
        mine[round].index = is_listed ? list[round * lanes + lane].index : Candidate<Key>::kNoIndex;
        keys[round] = is_listed ? in_global<Key>(view.keys)[mine[round].index * view.stride]
                                : last_key(view.order);
    }
#pragma unroll
    for (uint32_t round = 0; round < kListedPerLane; round++) {
        mine[round].rank = view.order.rank(keys[round]);
        list[round * lanes + lane] = mine[round];
    }
    __syncwarp();

    // The last round is seldom needed, so the others do not wait for it.
    static_assert(kListedPerLane == 3);
    float better[2] = {}; // the comparisons keep the integer units busy
#pragma unroll 1
    for (const Candidate<Key> *first = list; first < list + count; first += Quad<Key>::kSize) {
        const Quad<Key> others = Quad<Key>::at(first, 0);
#pragma unroll
        for (const Candidate<Key> &other : others.candidates) {
            if (other < mine[0])
                better[0] += 1;
            if (other < mine[1])
                better[1] += 1;
        }
    }
    uint32_t places[kListedPerLane] = {uint32_t(better[0]), uint32_t(better[1])};
    if (2 * lanes + lane < count)
        places[2] = place_of(mine[2], list, 0, count);
#pragma unroll
    for (uint32_t round = 0; round < kListedPerLane; round++)
        if (round * lanes + lane < count && places[round] < winners)
            segments.write(segment, places[round], keys[round], mine[round].index);
}

template <class Key, int kVectors>
__global__ void __launch_bounds__(kThreads, sizeof(Key) * kVectors < 64 ? 8 : 7)
    warp_topk(Segments<Key> segments, int lanes_shift, uint32_t winners)
{
    __shared__ Quad<Key> lists[kThreads * kListedPerLane / Quad<Key>::kSize];
    const uint64_t segment_number = (uint64_t(blockIdx.x) * kThreads + threadIdx.x) >> lanes_shift;
    const Segment segment = segment_number < segments.count ? segments[segment_number] : Segment{};
    View<Key> view = segments.view(segment);
    if (view.vectors() > uint32_t(kVectors) << lanes_shift) {
        view.lead = 0;
        view.is_key_by_key = true;
    }
    const LaneKeys<Key, kVectors> keys(view, lanes_shift);
    const uint32_t lanes = keys.lanes;

    const KeyVector<Key> bests = keys.best_in_each_slot();
    const Rank<Key> bound = kth_smallest(bests.best_of(0), bests.best_of(1), winners, lanes);
    uint32_t chosen = keys.at_most(bound);
    Scanned<uint32_t> listed = warp_scan(uint32_t(__popc(chosen)), lanes);
    const bool fits = listed.total <= kListedPerLane * lanes;
    if (!__all_sync(kAllLanes, fits)) {
        chosen = choose_fewer(keys, chosen, fits, bound, winners, view.lead + view.count);
        listed = warp_scan(uint32_t(__popc(chosen)), lanes);
    }

    auto *list =
        reinterpret_cast<Candidate<Key> *>(lists) + (threadIdx.x - keys.lane) * kListedPerLane;
    for (uint32_t place = listed.before; chosen != 0; chosen &= chosen - 1)
        list[place++].index = keys.place_of(__ffs(chosen) - 1) - view.lead;
    __syncwarp();
    write_best_listed(segments, segment, view, list, listed.total, winners, lanes);
    if ((!segments.are_whole_rows || winners < segments.k) && segment_number < segments.count)
        segments.pad(segment, keys.lane, lanes);
}

// The most vectors that a segment can touch.
uint64_t most_vectors(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t bytes = problem.n * problem.key_bytes;
    const uint64_t lead =
        segments_are_aligned(job) || problem.inner > 1 ? 0 : 16 - problem.key_bytes;
    return divide_up<uint64_t>(lead + bytes, 16);
}

void plan_warp(const Job &job, Plan &plan)
{
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        constexpr int kVectors = kMostInFlight<Key>;
        const uint64_t vectors = most_vectors(job);
        const uint64_t winners = most_winners(job.problem);
        const uint64_t lanes = std::max(winners, divide_up<uint64_t>(vectors, kVectors));
        const int lanes_shift = log2_up(std::clamp<uint64_t>(lanes, Quad<Key>::kSize, kLanes));
        const bool half_suffices = vectors <= uint64_t(kVectors / 2) << lanes_shift;
        const uint64_t blocks = divide_up<uint64_t>(segments.count << lanes_shift, kThreads);
        plan.launch(half_suffices ? warp_topk<Key, kVectors / 2> : warp_topk<Key, kVectors>,
                    {blocks, kThreads}, segments, lanes_shift, uint32_t(winners));
    });
}

const char *refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (most_winners(problem) > kLanes)
        return "k is above 32";
    if (problem.n > kLanes * (problem.key_bytes == 8 ? 16 : 32))
        return "rows are longer than 1024 keys, or 512 of 8 bytes";
    return nullptr;
}

} // namespace

const Strategy kWarp = {"warp", "a warp or less for each short row, k up to 32", plan_warp, refusal,
                        kSegmentCapabilities};

} // namespace sortbench::topk
