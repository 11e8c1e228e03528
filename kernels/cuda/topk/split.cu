// cuda/split: top-k of ragged rows that are nearly all tiny, for k up to 32. A warp takes 32 rows.
// Each lane sorts its own row if that is tiny (up to 8 keys), and the whole warp then does each
// short one (up to 1024) in turn. The long ones are listed, and left to the filter.

#include "kernels/cuda/topk/split.cuh"

#include "kernels/cuda/primitives/network.cuh"
#include "kernels/cuda/sort/strategies.cuh"
#include "kernels/cuda/topk/packing.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr int kThreads = 128;
constexpr int kInFlight = 4;
constexpr uint32_t kLongestTiny = 8;
constexpr uint32_t kLongestShort = kLanes * kLanes;

template <class Key>
using Word = typename Packing<Key>::Word;

// Keys `first`, `first + kStep` and so on. Those past the end lose to every real key.
template <uint32_t kStep, class Key, int kCount>
__device__ void load_words(const Key *keys, uint32_t length, RankOrder<Key> order, uint32_t first,
                           Word<Key> (&words)[kCount])
{
    using Vector = KeyVector<Key>;
    Vector ranks[divide_up<int>(kCount, Vector::kKeys)];
    const Key *from = keys + first;
    const int left = int(length - first);
#pragma unroll
    for (int done = 0; done < kCount; done += Vector::kKeys) {
        ranks[done / Vector::kKeys] = Vector::gathered([&](int slot) {
            const int offset = (done + slot) * kStep;
            return done + slot < kCount && offset < left ? from[offset] : last_key(order);
        });
    }
    turn_into_ranks(order, ranks);
#pragma unroll
    for (int item = 0; item < kCount; item++)
        words[item] = Packing<Key>::pack(
            {first + item * kStep, ranks[item / Vector::kKeys][item % Vector::kKeys]});
}

template <class Key>
__device__ void write_place(const Segments<Key> &segments, const Segment &segment, uint32_t place,
                            Word<Key> word)
{
    const Candidate<Key> winner = Packing<Key>::unpack(word);
    const bool has_key = place < uint32_t(segment.length);
    Key key = 0;
    if (segments.out_keys && has_key)
        key = segments.keys[segment.start + winner.index];
    segments.write(segment, place, key,
                   has_key                  ? int32_t(winner.index)
                   : place < segment.unread ? int32_t(place)
                                            : -1);
}

// The lanes trade rows through shared memory, so that neighbours write neighbouring places.
template <class Key>
__device__ void do_tiny(const Segments<Key> &segments, const Segment &own, const Segment *rows,
                        uint32_t tiny_rows)
{
    __shared__ Word<Key> sorted[kThreads][kLongestTiny + 1];
    Word<Key> words[kLongestTiny];
    load_words<1>(segments.keys + own.start, uint32_t(own.length), segments.order, 0, words);
    sort_registers(words);
#pragma unroll
    for (uint32_t place = 0; place < kLongestTiny; place++)
        sorted[threadIdx.x][place] = words[place];
    __syncwarp();

    const uint32_t k = uint32_t(segments.k);
    const uint32_t inverse =
        uint32_t(quick_quotient(1 << 16, float(k))) + 1; // exact for the k x 32 places
#pragma unroll 1
    for (uint32_t at = lane_index(); at < k * kLanes; at += kLanes) {
        const uint32_t row = at * inverse >> 16;
        const uint32_t place = at - row * k;
        if (tiny_rows >> row & 1)
            write_place(segments, rows[row], place,
                        sorted[warp_index() * kLanes + row][min(place, kLongestTiny)]);
    }
}

// Each lane holds the best key of a column. When that wins, the warp finds the column's next.
template <class Key>
__device__ void do_short(const Segments<Key> &segments, const Segment &segment)
{
    const auto better = [](Word<Key> left, Word<Key> right) { return right < left ? right : left; };
    const auto best_of_warp = [&](Word<Key> word) {
        if constexpr (sizeof(Key) == 8)
            return warp_fold(word, better);
        else
            return warp_min(word);
    };
    const Word<Key> none = Packing<Key>::pack(Candidate<Key>::none());
    const Key *keys = segments.keys + segment.start;
    const uint32_t length = warp_uniform(int(segment.length));
    const uint32_t lane = lane_index();
    Word<Key> first[1];
    load_words<kLanes>(keys, length, segments.order, lane, first);
    Word<Key> head = first[0];
#pragma unroll 1
    for (uint32_t done = kLanes; done < length; done += kInFlight * kLanes) {
        Word<Key> words[kInFlight];
        load_words<kLanes>(keys, length, segments.order, done + lane, words);
#pragma unroll
        for (const Word<Key> word : words)
            head = better(head, word);
    }

    Word<Key> own = none;
#pragma unroll 1
    for (uint32_t place = 0; place < min(uint32_t(segments.k), length); place++) {
        const Word<Key> winner = best_of_warp(head);
        const uint32_t column = Packing<Key>::unpack(winner).index % kLanes;
        Word<Key> next = none;
        if (length > kLanes) {
            load_words<1>(keys, length, segments.order, lane * kLanes + column, first);
            next = best_of_warp(winner < first[0] ? first[0] : none);
        }
        own = lane == place ? winner : own;
        head = lane == column ? next : head;
    }
    if (lane < segments.k)
        write_place(segments, segment, lane, own);
}

template <class Key>
__global__ void __launch_bounds__(kThreads)
    do_all_but_long(const __grid_constant__ Segments<Key> given, LongSegments long_ones)
{
    __shared__ Segment rows_of_warps[kThreads / kLanes][kLanes];
    const Segments<Key> segments = given.contiguous();
    const uint32_t number = blockIdx.x * kThreads + threadIdx.x;
    const bool is_row = number < segments.count;
    const Segment own = is_row ? segments[number] : Segment{};
    Segment *rows = rows_of_warps[warp_index()];
    rows[lane_index()] = own;
    if (own.length > kLongestShort)
        long_ones.numbers[atomicAdd(long_ones.count, 1)] = number;
    const uint32_t tiny_rows = __ballot_sync(kAllLanes, is_row && own.length <= kLongestTiny);
    uint32_t short_rows =
        __ballot_sync(kAllLanes, own.length > kLongestTiny && own.length <= kLongestShort);
    do_tiny(segments, own, rows, tiny_rows);
#pragma unroll 1
    for (; short_rows != 0; short_rows &= short_rows - 1)
        do_short(segments, Segment(rows[__ffs(short_rows) - 1]));
}

void plan_split(const Job &job, Plan &plan)
{
    const uint64_t most =
        std::clamp<uint64_t>(job.problem.items / kLongestShort, 1, job.problem.rows);
    const LongSegments long_ones = {plan.take<uint32_t>(1), plan.take<uint32_t>(most)};
    zero_words(plan, long_ones.count, 1);
    with_segments(job, [&](const auto &segments, auto key) {
        plan.launch(do_all_but_long<decltype(key)>,
                    {divide_up<uint64_t>(segments.count, kThreads), kThreads}, segments, long_ones);
    });
    filter_of_long(job, plan, long_ones, most);
}

const char *refusal(const Job &job)
{
    if (!job.problem.ragged || job.problem.k > kLanes)
        return "it takes ragged rows, and k up to 32";
    return kFilter.refuses(job);
}

} // namespace

const Strategy kSplit = {"split", "a lane, a warp or a block for each ragged row, k up to 32",
                         plan_split, refusal, kSegmentCapabilities};

} // namespace sortbench::topk
