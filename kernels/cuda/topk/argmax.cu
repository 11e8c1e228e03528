// cuda/argmax: k = 1 as a reduction, in one read, for segments of up to 2^31 keys.
//
// A group of threads, which is a sub-warp or a block, takes a segment or a piece of one. Each
// thread keeps its best vector and looks inside it only at the end. A second kernel joins the
// pieces.

#include "kernels/cuda/topk/segments.cuh"
#include "kernels/cuda/topk/strategies.cuh"

#include <cmath>

namespace sortbench::topk {
namespace {

constexpr uint32_t kThreads = 256;

struct ThreadGroups {
    int shift; // a group has 2^shift threads
    uint32_t pieces;

    __device__ uint32_t size() const
    {
        return 1u << shift;
    }

    __device__ uint32_t member() const
    {
        return threadIdx.x & (size() - 1);
    }

    __device__ uint64_t number() const
    {
        return (uint64_t(blockIdx.x) * kThreads + threadIdx.x) >> shift;
    }

    uint64_t blocks(uint64_t groups) const
    {
        return divide_up<uint64_t>(groups << shift, kThreads);
    }

    // A group is a block or at most a warp.
    static int shift_for(uint64_t threads)
    {
        return log2_up(threads > 2 * kLanes ? kThreads : std::min<uint64_t>(threads, kLanes));
    }

    template <class Key>
    __device__ Candidate<Key> best(Candidate<Key> candidate) const
    {
        candidate = warp_min(candidate, min(size(), kLanes));
        if (size() > kLanes)
            candidate = warp_min(across_warps(candidate, Candidate<Key>::none()));
        return candidate;
    }
};

template <class Key>
__device__ Candidate<Key> best_seen_by_thread(const View<Key> &view, ThreadGroups groups)
{
    // Slots before the segment tie with the last possible key, so key 0 stands for all such keys.
    const Rank<Key> last_rank = view.last_rank();
    Candidate<Key> best = {0, last_rank};
    KeyVector<Key> best_ranks = KeyVector<Key>::filled(Key(last_rank));
    visit_view(view, groups.member(), groups.size(),
               [&](uint32_t vector, const KeyVector<Key> &ranks) {
                   if (ranks.best() < best.rank) {
                       best = {view.first_index(vector), ranks.best()};
                       best_ranks = ranks;
                   }
               });
    best.index += __ffs(best_ranks.at_most(best.rank)) - 1;
    return view.count == 0 ? Candidate<Key>::none() : best;
}

// A piece at the buffer's edge still has most of its keys read in whole vectors.
template <class Key>
__device__ Candidate<Key> best_seen_by_thread(const Segments<Key> &segments, const Segment &piece,
                                              ThreadGroups groups)
{
    const bool is_trimmed = segments.inner == 1 && segments.is_at_edge(piece);
    const LooseKeys loose =
        is_trimmed ? LooseKeys::of(segments.keys + piece.start, piece.length) : LooseKeys{};
    const View<Key> view = segments.view(piece.without(loose));
    Candidate<Key> best = best_seen_by_thread(view, groups);
    if (view.count > 0)
        best.index += loose.head;
#pragma unroll 1
    for (uint32_t number = groups.member(); number < loose.count(); number += groups.size()) {
        const Candidate<Key> other = segments.loose_key(piece, loose, number);
        best = other < best ? other : best;
    }
    return best;
}

template <class Key>
__device__ void write_best(const Segments<Key> &segments, const Segment &segment,
                           Candidate<Key> best)
{
    if (segment.length > 0)
        segments.write_winner(segment, 0, best.rank, best.index);
    segments.pad(segment, 0, 1);
}

// Neighbouring groups take neighbouring segments if those are columns, and else pieces of one
// segment.
template <class Key>
__global__ void __launch_bounds__(kThreads)
    reduce_pieces(Segments<Key> segments, ThreadGroups groups, Candidate<Key> *piece_bests)
{
    await_earlier_kernels();
    const uint64_t group = groups.number();
    const bool has_work = group < segments.count * groups.pieces;
    uint64_t segment_number = group;
    uint32_t piece_number = 0;
    if (groups.pieces > 1) {
        const uint64_t band = group / segments.inner;
        piece_number = uint32_t(band % groups.pieces);
        segment_number = band / groups.pieces * segments.inner + group % segments.inner;
    }
    const Piece piece = segments.piece(has_work ? segments[segment_number] : Segment{},
                                       piece_number, groups.pieces);
    // Only these outlive the read, which needs all the registers.
    const uint32_t first = piece.keys.length > 0 ? uint32_t(piece.first) : 0;
    const uint64_t place = has_work ? segment_number * groups.pieces + piece_number : UINT64_MAX;
    Candidate<Key> best = groups.best(best_seen_by_thread(segments, piece.keys, groups));
    if (place == UINT64_MAX || groups.member() != 0)
        return;
    if (groups.pieces == 1)
        return write_best(segments, segments[place], best);
    best.index += first;
    piece_bests[place] = best;
}

template <class Key>
__global__ void __launch_bounds__(kThreads)
    join_pieces(Segments<Key> segments, ThreadGroups groups, const Candidate<Key> *piece_bests)
{
    await_earlier_kernels();
    const uint64_t segment_number = groups.number();
    const uint32_t pieces = segment_number < segments.count ? groups.pieces : 0;
    Candidate<Key> best = Candidate<Key>::none();
#pragma unroll 4
    for (uint32_t piece = groups.member(); piece < pieces; piece += groups.size()) {
        const Candidate<Key> other = piece_bests[segment_number * pieces + piece];
        best = other < best ? other : best;
    }
    best = groups.best(best);
    if (pieces > 0 && groups.member() == 0)
        write_best(segments, segments[segment_number], best);
}

ThreadGroups thread_groups_for(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t segments = segment_count(problem);
    const auto rounds_of = [&](uint64_t length) {
        return divide_up<uint64_t>(length * problem.key_bytes, 16 * kUsualInFlight<uint32_t>);
    };
    const uint64_t wanted_threads =
        uint64_t(job.device.multiprocessors) * job.device.threads_per_multiprocessor;
    const bool by_column = problem.inner >= kFewestArgmaxColumns;
    // Ragged rows get groups that suit a length between the typical and the longest.
    const uint64_t length =
        uint64_t(std::sqrt(double(typical_length(problem)) * double(problem.n)));
    const int shift = by_column ? 0 : ThreadGroups::shift_for(rounds_of(length) / 2);
    const uint64_t rounds = rounds_of(problem.n) >> shift;
    if (rounds <= (by_column ? 1 : kMostUnsplitRounds))
        return {shift, 1};
    return {shift, uint32_t(std::clamp<uint64_t>(wanted_threads / (segments << shift), 1, rounds))};
}

void plan_argmax(const Job &job, Plan &plan)
{
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        const ThreadGroups groups = thread_groups_for(job);
        auto *piece_bests =
            plan.take<Candidate<Key>>(groups.pieces > 1 ? segments.count * groups.pieces : 0);
        plan.launch(reduce_pieces<Key>, {groups.blocks(segments.count * groups.pieces), kThreads},
                    segments, groups, piece_bests);
        if (groups.pieces == 1)
            return;
        const ThreadGroups joiners = {ThreadGroups::shift_for(groups.pieces), groups.pieces};
        plan.launch(join_pieces<Key>, {joiners.blocks(segments.count), kThreads, 0, kDependent},
                    segments, joiners, piece_bests);
    });
}

const char *refusal(const Job &job)
{
    return job.problem.k > 1 ? "k is above 1" : length_refusal(job);
}

} // namespace

const Strategy kArgmax = {"argmax", "k = 1 as a reduction", plan_argmax, refusal,
                          kSegmentCapabilities};

} // namespace sortbench::topk
