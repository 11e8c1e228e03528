// cuda/filter: top-k in one read and one launch, by a bound from a sample. It assumes contiguous
// segments of up to 2^31 keys, and that a list of somewhat more than k candidates fits in shared
// memory. Its winners come out in index order, and are sorted only if that is asked for.
//
// 1. A block samples the segment, and takes as its bound a rank that a little over k keys are
//    likely to reach.
// 2. It reads its keys and lists those that pass, in index order. If the list fills up, it is cut
//    to its best k, which tightens the bound. If fewer than k pass, the block starts again with a
//    looser one. So no sample can make the answer wrong.
// 3. It selects the best k of the list, exactly, and writes them.
//
// A short segment is listed whole. A long one may be shared by a cluster: every block draws the
// same sample, filters its own share, and sends its list to the first block for step 3.

#include "kernels/cuda/topk/key_stream.cuh"
#include "kernels/cuda/topk/sampled_bound.cuh"
#include "kernels/cuda/topk/sort_candidates.cuh"
#include "kernels/cuda/topk/split.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

template <class Key>
struct FilterJob {
    FilterConfig config;
    bool sorted;
    LongSegments listed;
    Segments<Key> segments;

    __device__ uint32_t k() const
    {
        return uint32_t(segments.k);
    }
};

// A block's part of a segment.
struct Share {
    Segment segment;
    uint32_t number;
    int count_shift;
};

// A list that is ready to choose from.
template <class Key>
struct Listed {
    uint32_t count;
    Extremes<Rank<Key>> range;
};

template <class Key, int kThreads>
__device__ Listed<Key> list_whole(const FilterJob<Key> &job, const Segment &segment)
{
    using Vector = KeyVector<Key>;
    const Shortlist<Key, kThreads> list(job.config);
    const Key *keys = in_global<Key>(job.segments.keys + segment.start);
    const bool is_loose = uintptr_t(keys) % sizeof(Vector) != 0 || job.segments.is_at_edge(segment);
    const View<Key> view = {keys, 1, uint32_t(segment.length), 0, job.segments.order, is_loose};
    Extremes<Rank<Key>> range;
    visit_vectors<kUsualInFlight<Key>>(
        view, threadIdx.x, view.vectors(), kThreads, [](uint32_t vector) { return vector; },
        [&](uint32_t vector, const Vector &ranks) {
            list.set_run(vector * Vector::kKeys, ranks);
#pragma unroll
            for (int slot = 0; slot < Vector::kKeys; slot++)
                range.include(ranks[slot]);
        });
    const uint32_t count = view.vectors() * Vector::kKeys; // the spare slots come last
    list.pad(count);
    return {count, list.block.extremes(range, list.block.shared->extremes[0])};
}

// Keeps the best k of a full list, and returns a rank that they reach.
template <class Key, int kThreads>
__device__ Rank<Key> cut_list(const FilterJob<Key> &job, Extremes<Rank<Key>> range)
{
    const Shortlist<Key, kThreads> list(job.config);
    range = list.block.extremes(range, list.block.shared->extremes[1]);
    const Rank<Key> worst = list.choose(job.config.capacity, job.k(), range, job.segments.order);
    list.move_chosen_to_front(job.k());
    return worst;
}

// Steps 1 and 2. The list is not padded.
template <class Key, int kThreads>
__device__ Listed<Key> list_passing(const FilterJob<Key> &job, const Shortlist<Key, kThreads> &list,
                                    const Share &share, uint32_t round)
{
    const FilterBlock<Key, kThreads> &block = list.block;
    const RankOrder<Key> order = job.segments.order;
    const uint32_t capacity = job.config.capacity;
    const uint32_t length = uint32_t(share.segment.length);
    Sample<Key, kThreads> sample(job.segments.keys + share.segment.start, length, block.thread);
    KeyStream<Key, kThreads> stream(job.segments, share.segment, share.number, share.count_shift,
                                    block.thread,
                                    block.template shared_at<KeyVector<Key>>(job.config.stages_at),
                                    AsyncCopier(job.config.outgrows_l2));
    const uint32_t wanted =
        ((sample_winners(sample.kSize, job.k(), length) + kRetrySpares) << round) - kRetrySpares;
    SampledBound<Key> bound = sample.bound(block, order, wanted);
    KeyTest<Key> test(order, bound.rank);
    Rank<Key> best = kAllBits<Rank<Key>>;
    uint32_t count = 0;
    uint32_t turn = 0; // scans that take turns with their memory need no barrier between them
#pragma unroll 1
    for (; stream.has_tile(); stream.next_tile()) {
        stream.await_tile();
#pragma unroll 1
        for (uint32_t waiting = ~0u;;) {
            if (stream.first_place() >= bound.tie_end) {
                test.tighten();
                bound.tie_end = ~0u;
            }
            waiting &= stream.passing(test);
            const Scanned<uint32_t> passing =
                block.scan(__popc(waiting), block.shared->warp_sums[turn ^= 1]);
#pragma unroll 1
            for (uint32_t place = count + passing.before; waiting != 0 && place < capacity;
                 place++) {
                const uint32_t slot = __ffs(waiting) - 1;
                const Rank<Key> rank = order.rank(stream[slot]);
                list.set(place, {stream.first_index() + slot, rank});
                best = min(best, rank);
                waiting &= waiting - 1;
            }
            count += passing.total;
            if (count <= capacity)
                break;
            // Keys still to come lose every tie with those that are kept.
            bound = {cut_list<Key, kThreads>(job, {best, bound.rank}), 0};
            test = {order, bound.rank};
            count = job.k();
        }
    }
    return {count, {best, bound.rank}};
}

// Sends a share's count and best rank to every block, and gives those of the whole segment. If the
// lists are enough and fit in one, they are sent to the first block.
template <class Key, int kThreads>
__device__ Listed<Key> join_lists(const FilterJob<Key> &job, const Shortlist<Key, kThreads> &list,
                                  const Share &share, Listed<Key> own, uint32_t round)
{
    constexpr uint32_t kPairBytes = sizeof(Rank<Key>) + sizeof(uint32_t);
    const FilterBlock<Key, kThreads> &block = list.block;
    FilterShared<Key, kThreads> &shared = *block.shared;
    const uint32_t shares = 1 << share.count_shift;
    Mailbox::await_all_open();
    if (block.thread < shares) {
        shared.summaries.send(block.thread, &shared.share_counts[share.number], own.count);
        shared.summaries.send(block.thread, &shared.share_bests[share.number], own.range.smallest);
    }
    shared.summaries.receive(block.thread, shares * kPairBytes, round);
    const uint32_t count = block.lane() < shares ? shared.share_counts[block.lane()] : 0;
    const Listed<Key> joined = {
        warp_sum(count),
        {warp_min(shared.share_bests[block.lane() & (shares - 1)]), own.range.largest}};
    if (joined.count < job.k() || joined.count > job.config.capacity)
        return joined;

    if (share.number == 0) {
        shared.lists.receive(block.thread, (joined.count - own.count) * kPairBytes, 0);
        return joined;
    }
    const uint32_t first = warp_sum(block.lane() < share.number ? count : 0);
#pragma unroll 1
    for (uint32_t place = block.thread; place < own.count; place += kThreads) {
        const Candidate<Key> entry = list[place];
        shared.lists.send(0, &list.ranks[first + place], entry.rank);
        shared.lists.send(0, &list.indices[first + place], entry.index);
    }
    return joined;
}

// Only the first block's list is of use. It goes on alone if the shares' lists do not fit in one.
template <class Key, int kThreads>
__device__ Listed<Key> list_enough(const FilterJob<Key> &job, Share share)
{
    if (share.count_shift > 0) {
        auto &shared = dynamic_shared<FilterShared<Key, kThreads>>();
        if (threadIdx.x < 2)
            (threadIdx.x == 0 ? shared.summaries : shared.lists).open();
        __syncwarp();
    }
#pragma unroll 1
    for (uint32_t round = 0;; __syncthreads()) {
        if (share.count_shift > 0)
            Mailbox::announce_open();
        const Shortlist<Key, kThreads> list(job.config);
        Listed<Key> listed = list_passing(job, list, share, round);
        if (share.count_shift == 0)
            list.pad(listed.count);
        listed.range = list.block.extremes(listed.range, list.block.shared->extremes[1]);
        if (share.count_shift > 0) {
            listed = join_lists(job, list, share, listed, round);
            if (listed.count >= job.k() && share.number > 0)
                return {};
            if (listed.count > job.config.capacity) {
                share.count_shift = 0;
                continue;
            }
            if (listed.count >= job.k()) {
                list.pad(listed.count);
                __syncthreads();
            }
        }
        if (listed.count >= job.k())
            return listed;
        round++;
    }
}

// The stream's memory takes the winners, and the list's is the sort's spare.
template <class Key, int kThreads>
__device__ const Candidate<Key> *sort_chosen(const FilterJob<Key> &job,
                                             const Shortlist<Key, kThreads> &list, uint32_t winners)
{
    auto *splitters = list.block.template shared_at<Candidate<Key>>(job.config.stages_at);
    Workspace<Key> space = {{list.block.shared->bins},
                            splitters,
                            splitters + splitter_count(kThreads),
                            reinterpret_cast<Candidate<Key> *>(list.ranks)};
#pragma unroll 1
    for (uint32_t place = threadIdx.x; place < winners; place += kThreads)
        space.list[place] = list[list.chosen[place]];
    __syncthreads();
    space.sort_list(winners);
    return space.list;
}

template <class Key, int kThreads>
__device__ void write_best(const FilterJob<Key> &job, const Segment &segment, Listed<Key> listed)
{
    const Segments<Key> segments = job.segments.contiguous();
    const Shortlist<Key, kThreads> list(job.config);
    const uint32_t winners = min(job.k(), uint32_t(segment.length));
    list.choose(listed.count, winners, listed.range, segments.order);
    if (job.sorted)
        return segments.write_sorted(segment, sort_chosen(job, list, winners));
    constexpr uint32_t kInFlight = 4;
#pragma unroll 1
    for (uint32_t first = list.block.thread; first < winners; first += kInFlight * kThreads) {
        Candidate<Key> chosen[kInFlight];
#pragma unroll
        for (uint32_t load = 0; load < kInFlight; load++)
            chosen[load] = list[list.chosen[min(first + load * kThreads, winners - 1)]];
#pragma unroll
        for (uint32_t load = 0; load < kInFlight && first + load * kThreads < winners; load++)
            segments.write_winner(segment, first + load * kThreads, chosen[load].rank,
                                  chosen[load].index);
    }
}

template <class Key, int kThreads>
__global__ void __launch_bounds__(kThreads, kResidentThreads / kThreads)
    filter(const __grid_constant__ FilterJob<Key> job)
{
    const FilterConfig &config = job.config;
    Share share = {{}, blockIdx.x & ((1 << config.shares_shift) - 1), config.shares_shift};
    uint32_t number = blockIdx.x >> config.shares_shift;
    if (job.listed.count) {
        if (number >= *job.listed.count)
            return;
        number = job.listed.numbers[number];
    }
    share.segment = job.segments.contiguous().at(number, share.number, share.count_shift);
    const uint32_t length = share.segment.length = uint32_t(share.segment.length);
    if (length <= (job.sorted ? 0 : job.k()))
        return job.segments.contiguous().write_every_key(share.segment, share.number,
                                                         share.count_shift);
    if (length <= config.longest_unshared) {
        if (share.number > 0)
            return;
        share.count_shift = 0;
    }

    dynamic_shared<FilterShared<Key, kThreads>>().bins[threadIdx.x] = {};
    const Listed<Key> listed = length <= config.capacity
                                   ? list_whole<Key, kThreads>(job, share.segment)
                                   : list_enough<Key, kThreads>(job, share);
    if (share.number == 0)
        write_best<Key, kThreads>(job, share.segment, listed);
}

void plan_filter(const Job &job, Plan &plan)
{
    filter_of_long(job, plan, {}, segment_count(job.problem));
}

const char *refusal(const Job &job)
{
    if (job.problem.inner > 1)
        return "it takes contiguous rows, with inner 1";
    if (const char *refusal = block_per_segment_refusal(job))
        return refusal;
    return configure_filter(job).threads > 0 ? nullptr : "k is too large for shared memory";
}

} // namespace

void filter_of_long(const Job &job, Plan &plan, LongSegments long_ones, uint64_t most)
{
    const FilterConfig config = configure_filter(job);
    plan.note_branch(config.shares_shift);
    plan.note_branch(job.problem.n <= config.capacity);
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        with_filter_threads<Key>(config.threads, [&](auto threads) {
            plan.launch(filter<Key, threads()>,
                        {most << config.shares_shift, threads(), config.shared_bytes, 0,
                         1 << config.shares_shift},
                        FilterJob<Key>{config, job.problem.sorted != 0, long_ones, segments});
        });
    });
}

const Strategy kFilter = {"filter", "one read against a bound from a sample, in one launch",
                          plan_filter, refusal, kEveryCapability};

} // namespace sortbench::topk
