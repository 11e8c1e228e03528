// Builds a pyramid: one read of the keys, then one of each level, with no branch on the keys.

#include "kernels/cuda/topk/pyramid.cuh"

namespace sortbench::topk {
namespace {

constexpr int kThreads = 256;

template <class Key>
constexpr uint32_t kTileVectors = kThreads *kUsualInFlight<Key>;

struct Counters {
    uint32_t *values;
    uint64_t count;

    __device__ void zero() const
    {
        if (values && blockIdx.x == 0)
#pragma unroll 1
            for (uint64_t counter = threadIdx.x; counter < count; counter += kThreads)
                values[counter] = 0;
    }
};

// Lets the pass over the keys skip a tile that lies outside every window. Its entries then hold
// garbage, which like a neighbour's keys can reach only the two ends of a segment.
struct PaddedRows {
    Windows windows;
    uint64_t stride;
    uint64_t n;
    uint64_t first_key; // of the pass

    __device__ bool needs(uint64_t first, uint32_t length) const
    {
        if (stride < length || length == 0)
            return true;
        const uint64_t row = (first_key + first) / stride;
        const uint64_t begin = first_key + first - row * stride;
        const Window window = windows.of(row, n);
        return begin + length > stride ||
               (begin < window.start + window.length && begin + length > window.start);
    }
};

template <class Key>
__device__ void summarise_tile(const View<Key> &tile, int group_shift, Key *bests)
{
    __shared__ Key warp_bests[kTileVectors<Key> / kLanes];
    const bool is_wide = group_shift >= kWarpGroupShift;
    write_group_bests(tile, min(group_shift, kWarpGroupShift), is_wide ? warp_bests : bests);
    if (!is_wide)
        return;
    __syncthreads();
    if (threadIdx.x >= kLanes)
        return;
    const int join_shift = group_shift - kWarpGroupShift;
    const bool is_written = threadIdx.x * kLanes < tile.vectors();
    const Rank<Key> mine = is_written ? warp_bests[threadIdx.x] : KeyOrder<Key>::kAll;
    const Rank<Key> best = warp_min(mine, 1u << join_shift);
    if (is_written && threadIdx.x >> join_shift << join_shift == threadIdx.x)
        bests[threadIdx.x >> join_shift] = Key(best);
}

template <class Key>
struct Level {
    static constexpr uint64_t kTileKeys = kTileVectors<Key> * KeyVector<Key>::kKeys;

    const Key *entries;
    uint64_t count;
    uint32_t lead; // the place of entry 0 in its group
    RankOrder<Key> order;
    int group_shift;
    Key *bests;

    __host__ __device__ uint64_t tiles() const
    {
        return divide_up(lead + count, kTileKeys);
    }

    __device__ View<Key> tile(uint32_t number) const
    {
        const uint32_t tile_lead = number == 0 ? lead : 0;
        const uint64_t first = number * kTileKeys + tile_lead - lead;
        const uint32_t length = uint32_t(min(count - first, kTileKeys - tile_lead));
        return {entries + first, 1, length, tile_lead, order, false};
    }

    __device__ Key *bests_of(uint32_t tile) const
    {
        return bests + uint64_t(tile) * (kTileVectors<Key> >> group_shift);
    }
};

// Nothing needless comes before the first load, since each jump or line of parameters there is a
// trip to memory.
template <class Key>
__global__ void __launch_bounds__(kThreads) summarise_level(Level<Key> level, Counters counters)
{
    const View<Key> tile = level.tile(blockIdx.x);
    await_earlier_kernels();
    summarise_tile(tile, level.group_shift, level.bests_of(blockIdx.x));
    counters.zero();
}

// A block has up to a tile for each lane, so that it waits for their windows only once. The tiles
// are dealt in a hashed order, or the same few blocks would get the start of every row.
template <class Key>
__global__ void __launch_bounds__(kThreads)
    summarise_windows(Level<Key> level, PaddedRows rows, Counters counters)
{
    await_earlier_kernels();
    const uint32_t turned = blockIdx.x + __umulhi(scrambled(lane_index()), gridDim.x);
    const uint32_t own = lane_index() * gridDim.x + min(turned, turned - gridDim.x);
    const View<Key> tile = level.tile(own);
    const bool is_needed = own < level.tiles() && rows.needs(tile.keys - level.entries, tile.count);
#pragma unroll 1
    for (uint32_t lanes = __ballot_sync(kAllLanes, is_needed); lanes != 0; lanes &= lanes - 1) {
        const uint32_t number = __shfl_sync(kAllLanes, own, __ffs(lanes) - 1);
        summarise_tile(level.tile(number), level.group_shift, level.bests_of(number));
        if (level.group_shift >= kWarpGroupShift)
            __syncthreads();
    }
    counters.zero();
}

// Neighbouring threads read neighbouring columns. Each writes one vector of its segment's groups.
template <class Key>
__global__ void __launch_bounds__(kThreads)
    summarise_columns(Segments<Key> segments, uint32_t vectors_per_segment, uint32_t group_keys,
                      KeyVector<Key> *bests, Counters counters)
{
    using Vector = KeyVector<Key>;
    await_earlier_kernels();
    counters.zero();
    const uint64_t thread = uint64_t(blockIdx.x) * kThreads + threadIdx.x;
    if (thread >= segments.count * vectors_per_segment)
        return;
    const uint64_t band = thread / segments.inner;
    const uint64_t column = thread - band * segments.inner;
    const uint64_t outer = band / vectors_per_segment;
    const uint32_t vector = uint32_t(band - outer * vectors_per_segment);
    const Key *keys = segments.keys + outer * segments.stride + column;
    const uint32_t last_index = uint32_t(segments.n - 1);

    constexpr int kInFlight = sizeof(Key) == 8 ? 2 : sizeof(Key); // divides every group's size
    Vector best = Vector::filled(KeyOrder<Key>::kAll);
#pragma unroll 1
    for (uint32_t member = 0; member < group_keys; member += kInFlight) {
        Vector members[kInFlight];
#pragma unroll
        for (int load = 0; load < kInFlight; load++)
            members[load] = Vector::gathered([&](int group) {
                const uint32_t index =
                    (vector * Vector::kKeys + group) * group_keys + member + load;
                return keys[min(index, last_index) * segments.inner];
            });
        turn_into_ranks(segments.order, members);
#pragma unroll
        for (const Vector &ranks : members)
            best.keep_better(ranks);
    }
    bests[(outer * segments.inner + column) * vectors_per_segment + vector] = best;
}

template <class Key>
uint64_t vectors_per_column(const Segments<Key> &segments, int group_shift)
{
    return divide_up<uint64_t>(segments.n,
                               KeyVector<Key>::kKeys * KeyVector<Key>::kKeys << group_shift);
}

template <class Key>
void take_levels(const Job &job, Plan &plan, Pyramid<Key> &pyramid)
{
    using Vector = KeyVector<Key>;
    const Segments<Key> segments = Segments<Key>::of(job);
    uint64_t count = job.problem.items;
    for (int level = 0; level < pyramid.shape.levels; level++) {
        const int group_shift = pyramid.shape.group_shifts[level];
        const int key_shift = Vector::kKeysShift + group_shift;
        if (level == 0 && segments.inner > 1) {
            const uint64_t groups = vectors_per_column(segments, group_shift) * Vector::kKeys;
            pyramid.column_pitch = groups << key_shift;
            count = segments.count * groups;
        } else {
            count = (count >> key_shift) + 2; // a part of a group at each end
        }
        pyramid.entries[level + 1] = plan.take<Key>(count);
        pyramid.key_shifts[level + 1] = pyramid.key_shifts[level] + key_shift;
    }
    if (segments.inner == 1)
        pyramid.lead = uintptr_t(segments.keys) / sizeof(Key) % (1u << pyramid.key_shifts[1]);
}

// `count` comes in as the length of `level`, and goes out as that of the next.
template <class Key>
void summarise(const Job &job, Plan &plan, const Pyramid<Key> &pyramid, int level, uint64_t &count,
               Counters counters)
{
    using Vector = KeyVector<Key>;
    const Segments<Key> segments = Segments<Key>::of(job);
    const int group_shift = pyramid.shape.group_shifts[level];
    const uint32_t group_keys = Vector::kKeys << group_shift;
    Key *bests = pyramid.entries[level + 1];
    if (level == 0 && segments.inner > 1) {
        const uint64_t vectors = vectors_per_column(segments, group_shift);
        count = segments.count * vectors * Vector::kKeys;
        const uint64_t blocks = divide_up<uint64_t>(segments.count * vectors, kThreads);
        plan.launch(summarise_columns<Key>, {blocks, kThreads}, segments, uint32_t(vectors),
                    group_keys, reinterpret_cast<Vector *>(bests), counters);
        return;
    }
    // No segment's whole vectors reach into the buffer's loose ends, so those are left out.
    const bool from_keys = level == 0;
    const Key *entries = from_keys ? segments.keys + segments.whole_begin : pyramid.entries[level];
    const uint64_t length = from_keys ? segments.whole_end - segments.whole_begin : count;
    const uint32_t lead = from_keys ? uint32_t(pyramid.lead + segments.whole_begin) : 0;
    count = divide_up<uint64_t>(lead + length, group_keys);
    const Level<Key> read = {
        entries, length, lead, from_keys ? segments.order : RankOrder<Key>{}, group_shift, bests};
    const uint64_t tiles = std::max<uint64_t>(read.tiles(), 1);
    if (!from_keys || !has_windows(job.problem))
        return plan.launch(summarise_level<Key>, {tiles, kThreads, 0, from_keys ? 0u : kDependent},
                           read, counters);
    const uint64_t block_tiles =
        std::min<uint64_t>(divide_up(tiles, kWindowBlocks.on(job.device)), kLanes);
    plan.note_branch(block_tiles > 1);
    plan.launch(summarise_windows<Key>, {divide_up(tiles, block_tiles), kThreads}, read,
                PaddedRows{segments.windows, segments.stride, segments.n, segments.whole_begin},
                counters);
}

} // namespace

template <class Key>
void build_pyramid(const Job &job, Plan &plan, const PyramidShape &shape, uint32_t *counters,
                   Pyramid<Key> &pyramid)
{
    pyramid = {shape};
    take_levels(job, plan, pyramid);
    uint64_t count = job.problem.items;
    for (int level = 0; level < shape.levels; level++)
        summarise(job, plan, pyramid, level, count,
                  {level == 0 ? counters : nullptr, segment_count(job.problem)});
}

template void build_pyramid(const Job &, Plan &, const PyramidShape &, uint32_t *,
                            Pyramid<uint8_t> &);
template void build_pyramid(const Job &, Plan &, const PyramidShape &, uint32_t *,
                            Pyramid<uint16_t> &);
template void build_pyramid(const Job &, Plan &, const PyramidShape &, uint32_t *,
                            Pyramid<uint32_t> &);
template void build_pyramid(const Job &, Plan &, const PyramidShape &, uint32_t *,
                            Pyramid<uint64_t> &);

} // namespace sortbench::topk
