// The hybrid's first steps: a sample sets the root's cells, and one read of the row counts them.

#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/hybrid_state.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kSamples = kSampleThreads * kThreadWords;

// Equal cells divide keys well only if they are spread evenly at a small scale. Each thread has a
// window of the sorted sample, which has nothing to do with a padded row's. It is rough if it holds
// several different keys and yet one gap spans much of it. Ties among such keys count too if asked:
// they crowd the buckets' bins, where positions must break them.
template <class Sorter>
__device__ bool window_is_rough(const Sorter &sorter, int gap_tenths, bool minds_ties)
{
    constexpr int kFewestGaps = 5;
    const int first = threadIdx.x * kThreadWords;
    typename Sorter::Rank widest = 0;
    int gaps = 0;
    for (int place = first + 1; place < first + kThreadWords; place++) {
        const auto gap = sorter.rank_at(place) - sorter.rank_at(place - 1);
        widest = max(widest, gap);
        gaps += gap != 0;
    }
    const auto span = sorter.rank_at(first + kThreadWords - 1) - sorter.rank_at(first);
    const bool has_ties = gaps < kThreadWords - 1;
    const bool has_wide_gap = widest / gap_tenths >= span / 10;
    return gaps >= kFewestGaps && (has_wide_gap || (has_ties && minds_ties));
}

// Such a window is also a bad sign if it lies in a large clump of different keys, which the first
// levels could not part.
template <class Sorter>
__device__ bool window_is_clumped(const Sorter &sorter, int affordable_bits)
{
    using Rank = typename Sorter::Rank;
    constexpr int kFewestInClump = kSamples / 50;
    const Rank smallest = sorter.rank_at(0);
    const int shift = max(0, bit_width(sorter.rank_at(kSamples - 1) - smallest) - affordable_bits);
    const auto cell_at = [&](int place) { return (sorter.rank_at(place) - smallest) >> shift; };
    const Rank cell = cell_at(threadIdx.x * kThreadWords + kThreadWords / 2);
    const int begin = partition_point(kSamples, [&](int place) { return cell_at(place) < cell; });
    const int end = partition_point(kSamples, [&](int place) { return cell_at(place) <= cell; });
    return end - begin >= kFewestInClump && sorter.rank_at(begin) != sorter.rank_at(end - 1);
}

// The passes that a radix sort of the sample would take.
template <class Sorter>
__device__ int varying_bytes(const Sorter &sorter)
{
    typename Sorter::Rank varying = 0;
    for (int item = 0; item < kThreadWords; item++)
        varying |= sorter.rank_at(threadIdx.x * kThreadWords + item) ^ sorter.rank_at(0);
    int bytes = 0;
    for (int byte = 0; byte < int(sizeof varying); byte++)
        bytes += __syncthreads_or(uint8_t(varying >> byte * kDigitBits)) != 0;
    return bytes;
}

// Cells over the sample's range, with what is left over placed to catch the keys that it missed.
template <class Rank>
__device__ Cells<Rank> cells_around(Rank smallest, Rank largest, uint32_t count)
{
    const int bits = max(bit_width(largest - smallest), bit_width(count - 1));
    const Rank reach = kAllBits<Rank> >> (8 * sizeof(Rank) - bits);
    Rank low = smallest & ~reach;
    if (largest - low > reach) {
        const Rank slack = (reach - (largest - smallest)) / 2;
        low = min(Rank(smallest - min(smallest, slack)), Rank(~reach));
    }
    return Cells<Rank>::covering(low, low + reach, count);
}

template <class Order>
__global__ void __launch_bounds__(kSampleThreads) sample_row(Hybrid<Order> hybrid)
{
    await_earlier_kernels();
    const Window window = hybrid.root();
    if (window.length <= hybrid.bucket_items()) { // too short to be a region
        if (threadIdx.x == 0)
            *hybrid.control = {{}, 0, 0, window.length > 0};
        return;
    }
    BlockSorter<Order, false> sorter(hybrid.order, kSamples);
    sorter.sort(SampleSource(hybrid.buffers.input, window.start, window.length, kSamples));
    const Roughness limits =
        roughness_for(bit_width(sorter.rank_at(0) ^ sorter.rank_at(kSamples - 1)));
    const int passes = varying_bytes(sorter);
    const auto are_many = [&](bool holds) {
        return __syncthreads_count(holds) * 100 > kSampleThreads * limits.most_percent;
    };
    const bool is_rough =
        window_is_rough(sorter, limits.gap_tenths, Order::kStable && limits.minds_ties);
    const bool has_gaps = are_many(is_rough);
    const bool wants_radix = are_many((is_rough && passes <= kMostPassesForGaps) ||
                                      window_is_clumped(sorter, limits.affordable_bits)) ||
                             (passes > 0 && passes <= hybrid.most_radix_passes);
    const uint32_t tiles = hybrid.tiles_of(window.length);

    if (threadIdx.x == 0) {
        *hybrid.control = {};
        hybrid.control->wants_radix = wants_radix;
        hybrid.control->has_gaps = has_gaps;
        hybrid.level(0).listed = wants_radix ? 0 : 1ull << 32 | tiles;
        Region<typename Order::Rank> root = {uint32_t(window.start), uint32_t(window.length)};
        root.cells =
            cells_around(sorter.rank_at(0), sorter.rank_at(kSamples - 1), hybrid.root_cells);
        *hybrid.regions(0) = root;
    }
    block_fill(reinterpret_cast<uint4 *>(hybrid.counters), hybrid.root_cells / 4, uint4{});
}

template <class Order>
__global__ void __launch_bounds__(kMostThreads, 1) count_root(Hybrid<Order> hybrid)
{
    await_earlier_kernels();
    if (hybrid.level(0).regions() == 0)
        return;
    const Window window = hybrid.root();
    const BlockShare share(window.length);
    count_cells<kUsualLoads>(hybrid, *hybrid.regions(0), hybrid.buffers.input.keys,
                             window.start + share.begin, window.start + share.end);
}

} // namespace

template <class Order>
void start_hybrid(Plan &plan, const Hybrid<Order> &hybrid)
{
    const size_t sample_bytes = BlockSorter<Order, false>::shared_bytes(kSampleThreads);
    plan.launch(sample_row<Order>, {1, kSampleThreads, sample_bytes, kDependent}, hybrid);
    plan.launch(count_root<Order>,
                {hybrid.tiles_of(hybrid.n), kMostThreads, hybrid.root_cells * sizeof(uint32_t),
                 kDependent | kPersistent},
                hybrid);
}

template void start_hybrid(Plan &, const Hybrid<KeysOnlyOrder<uint32_t>> &);
template void start_hybrid(Plan &, const Hybrid<KeysOnlyOrder<uint64_t>> &);
template void start_hybrid(Plan &, const Hybrid<StableOrder<uint32_t>> &);
template void start_hybrid(Plan &, const Hybrid<StableOrder<uint64_t>> &);

} // namespace sortbench::sorting
