// cuda/resident: top-k of floats in one launch and one read of memory. A block, or a cluster of
// them, loads a whole contiguous segment at once, 32 keys a thread at most. Only their bins stay in
// registers, and the keys that matter are read again from the cache.
//
// 1. One histogram, whose bins are the same for any keys, finds the bin that holds the k-th key.
//    Keys in better bins are winners, and those in that bin are undecided.
// 2. While too many are undecided, another histogram spreads just those, by rank and then by index.
// 3. Unsorted winners are written at once. The undecided, and winners that must be sorted, are
//    listed. Each of those finds its place by counting the better ones, and is written if that
//    place is below k. For index order, all winners are marked in a bitmap instead.

#include "kernels/cuda/topk/resident_list.cuh"
#include "kernels/cuda/topk/resident_select.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

template <class Key>
struct ResidentJob {
    ResidentShape shape;
    Segments<Key> segments;
    ResidentConfig config;
};

// The indices of a warp's slots, put side by side so that all its lanes have work.
struct WarpIndices {
    const uint32_t *of_block;
    uint32_t first; // for this lane
    uint32_t end;
};

// `barrier` holds one, and what else is best done then.
template <class Block, class IndexOf, class Barrier>
__device__ WarpIndices gather_indices(const Block &block, uint32_t slots, IndexOf index_of,
                                      Barrier barrier)
{
    uint32_t(&warp_sums)[kMostWarps] = block.shared.warp_sums[1];
    const uint32_t in_warp = sum_up_to_lane(__popc(slots));
    if (block.lane() == kLanes - 1)
        warp_sums[block.warp()] = in_warp;
    barrier();
    const uint32_t first = of_earlier_warps(block, warp_sums);
    const uint32_t end = first + warp_sums[block.warp()];
    uint32_t *const indices = block.template at<uint32_t>(block.config.spare_at);
    // From both ends of the set at once, since each step waits for the one before.
    uint32_t *high = indices + first + in_warp;
#pragma unroll 1
    for (uint32_t *low = high - __popc(slots); slots != 0; low++) {
        const uint32_t lowest = slots & -slots;
        const uint32_t highest = bit_width(slots) - 1;
        *low = index_of(bit_width(lowest) - 1);
        *--high = index_of(highest);
        slots &= ~(lowest | 1u << highest);
    }
    __syncwarp();
    return {indices, first + block.lane(), end};
}

template <class Key>
__device__ void write_unsorted(const Segments<Key> &segments, const Segment &segment,
                               uint32_t earlier, WarpIndices winners)
{
    constexpr uint32_t kInFlight = 4;
    const uint32_t first = winners.first;
    if (!segments.out_keys && !segments.wide_indices) {
        uint32_t *to =
            in_global<uint32_t>(segments.out_indices) + segment.out_start + earlier + first;
        const uint32_t *from = winners.of_block + first;
#pragma unroll 1
        for (int left = int(winners.end - first); left > 0; left -= kInFlight * kLanes) {
            uint32_t indices[kInFlight];
#pragma unroll
            for (int load = 0; load < kInFlight; load++)
                indices[load] = load * kLanes < left ? from[load * kLanes] : 0;
#pragma unroll
            for (int load = 0; load < kInFlight; load++)
                if (load * kLanes < left)
                    to[load * kLanes] = indices[load];
            from += kInFlight * kLanes;
            to += kInFlight * kLanes;
        }
        return;
    }
#pragma unroll 1
    for (uint32_t at = first; at < winners.end; at += kLanes) {
        const uint32_t index = winners.of_block[at];
        segments.write(segment, earlier + at,
                       segments.out_keys ? segments.keys[segment.start + index] : Key(0), index);
    }
}

template <class Key>
__device__ Candidate<Key> candidate_of(const Segments<Key> &segments, Key key, uint32_t index)
{
    return {index, Key(float_ranks(segments.order, key))};
}

// Each thread takes adjacent places, so that the threads' order is the keys'.
template <class Key, class Block>
__device__ void write_marked(const Segments<Key> &segments, const Segment &segment,
                             const Block &block, const uint32_t *marks, uint32_t lead)
{
    const uint32_t places =
        ((lead + uint32_t(segment.length) - 1) >> block.shape.threads_shift) + 1;
    const uint32_t first = block.thread * places;
    __syncthreads();
    const uint32_t slots = __funnelshift_r(marks[first / 32], marks[first / 32 + 1], first) &
                           __funnelshift_lc(~0u, 0, places);
    write_unsorted(segments, segment, 0,
                   gather_indices(
                       block, slots, [&](uint32_t slot) { return first + slot - lead; },
                       [] { __syncthreads(); }));
}

// Step 3, if few are listed.
template <Format kFormat, class Block>
__device__ void write_by_pairs(const Segments<KeyOf<kFormat>> &segments, const Segment &segment,
                               const Block &block, const ResidentKeys<kFormat> &keys,
                               const Selection &selection)
{
    using Key = KeyOf<kFormat>;
    const Cut &cut = selection.cut;
    const auto written = [&](BinSides sides) { return block.shape.is_sorted ? 0 : sides.better; };
    const auto listed = [&](BinSides sides) {
        return sides.better + sides.inside - written(sides);
    };
    const ResidentList<Key, Block> list(block, cut, listed);
#pragma unroll 1
    for (uint32_t slots = listed(selection.slots); slots != 0;) {
        const uint32_t slot = bit_width(slots) - 1;
        slots ^= 1u << slot;
        list.add(candidate_of(segments, keys.keys[keys.index_of(slot)], keys.index_of(slot)));
    }
    list.pad_for_pairs();
    if (!Block::kIsShared && block.shape.is_in_index_order) {
        uint32_t *const marks = block.template at<uint32_t>(block.config.marks_at);
        keys.mark(selection.slots.better, marks);
        __syncthreads();
        list.place_by_pairs([&](Candidate<Key> candidate, uint32_t place) {
            const uint32_t bit = candidate.index + keys.lead();
            if (cut.all.better + place < uint32_t(segments.k))
                atomicOr(marks + bit / 32, 1u << bit % 32);
        });
        return write_marked(segments, segment, block, marks, keys.lead());
    }
    const WarpIndices winners =
        gather_indices(block, written(selection.slots), keys.indices(), [&] {
            __syncthreads();
            if constexpr (Block::kIsShared)
                list.send(list.own);
        });
    write_unsorted(segments, segment, cut.earlier.better, winners);
    list.place_by_pairs([&](Candidate<Key> candidate, uint32_t place) {
        if (written(cut.all) + place < uint32_t(segments.k))
            segments.write_winner(segment, written(cut.all) + place, candidate.rank,
                                  candidate.index);
    });
}

// Step 3, if many are.
template <Format kFormat, class Block>
__device__ void write_by_sorting(const Segments<KeyOf<kFormat>> &segments, const Segment &segment,
                                 const Block &block, const ResidentKeys<kFormat> &keys,
                                 const Selection &selection)
{
    using Key = KeyOf<kFormat>;
    const Cut &cut = selection.cut;
    const auto listed = [](BinSides sides) { return sides.better + sides.inside; };
    const ResidentList<Key, Block> list(block, cut, listed);
    bool is_binned = selection.is_by_first_bins;
    const WarpIndices indices = gather_indices(block, listed(selection.slots), keys.indices(), [&] {
        is_binned &= !__syncthreads_or(block.thread * kResidentThreadBins <= cut.bin &&
                                       selection.fullest * listed(cut.own) > kMostBinPairs);
    });
    const FloatBins<kFormat> bin_of = float_bins<kFormat>(segments, block);
#pragma unroll 1
    for (uint32_t at = indices.first; at < indices.end; at += kLanes) {
        const Key key = keys.keys[indices.of_block[at]];
        const Candidate<Key> candidate = candidate_of(segments, key, indices.of_block[at]);
        if (is_binned)
            list.add_to_bin(bin_of(key), candidate);
        else
            list.own[at] = candidate;
    }
    list.place_by_sorting(is_binned, cut.bin, [&](Candidate<Key> candidate, uint32_t place) {
        if (place < uint32_t(segments.k))
            segments.write_winner(segment, place, candidate.rank, candidate.index);
    });
}

template <Format kFormat, bool kInCluster, bool kSortsByBins>
__global__ void __launch_bounds__(kMostThreads)
    resident(const __grid_constant__ ResidentJob<KeyOf<kFormat>> job)
{
    const auto segments = job.segments.contiguous();
    const ResidentShare<kInCluster> share = {job.shape};
    Segment segment =
        segments.at(blockIdx.x >> share.shares_shift(), share.share(), share.shares_shift());
    const uint32_t length = segment.length = uint32_t(segment.length);
    if (length <= uint32_t(segments.k)) {
        if (!share.shape.is_sorted || length == 0)
            return segments.write_every_key(segment, share.share(), share.shares_shift());
        if (share.share() == 0)
            segments.pad(segment, threadIdx.x, blockDim.x);
    }
    const ResidentKeys<kFormat> keys(segments, segment, share);
    typename ResidentKeys<kFormat>::Vectors vectors;
    keys.load(vectors);
    const ResidentBlock<kInCluster> block = {share, job.config};
    Selection selection = select<kSortsByBins>(segments, length, block, keys, vectors);
    if (selection.cut.all.inside > job.config.most_undecided)
        narrow(segments, length, block, keys, selection);
    if constexpr (kSortsByBins)
        write_by_sorting(segments, segment, block, keys, selection);
    else
        write_by_pairs(segments, segment, block, keys, selection);
}

template <Format kFormat>
void launch(const Job &job, Plan &plan)
{
    using Key = KeyOf<kFormat>;
    const ResidentConfig config = configure_resident(job);
    const ResidentShape shape = config.shape;
    void (*const kernels[2][2])(ResidentJob<Key>) = {
        {resident<kFormat, false, false>, resident<kFormat, false, true>},
        {resident<kFormat, true, false>, resident<kFormat, true, true>}};
    plan.note_branch(shape.shares_shift);
    plan.note_branch(shape.threads_shift);
    plan.launch(kernels[shape.shares_shift > 0][config.sorts_by_bins],
                {segment_count(job.problem) << shape.shares_shift, 1 << shape.threads_shift,
                 config.shared_bytes, 0, 1 << shape.shares_shift},
                ResidentJob<Key>{shape, Segments<Key>::of(job), config});
}

void plan_resident(const Job &job, Plan &plan)
{
    if (job.problem.dtype == SB_F32)
        launch<Format::kF32>(job, plan);
    else if (job.problem.dtype == SB_F16)
        launch<Format::kF16>(job, plan);
    else
        launch<Format::kBf16>(job, plan);
}

const char *refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.key_kind != SB_KEY_FLOAT || problem.key_bytes > 4 || problem.inner > 1)
        return "it takes contiguous rows of f32, f16 or bf16";
    // A ragged row's k may be far above its length, and the kernel holds it in 32 bits.
    if (problem.k > INT32_MAX || configure_resident(job).shape.threads_shift == 0)
        return "rows are too long for registers, or k too large for shared memory";
    return segment_count(problem) > INT32_MAX / kMostResidentShares ? "there are 2^27 rows or more"
                                                                    : nullptr;
}

} // namespace

const Strategy kResident = {"resident", "one histogram of float keys that stay in registers",
                            plan_resident, refusal, kEveryCapability};

} // namespace sortbench::topk
