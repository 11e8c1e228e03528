// cuda/sieve: top-k by group maxima, which Gaihre et al. call delegates (Dr. Top-k, SC 2021). It
// reads the keys once and about k groups again. It assumes that two lists of 1.5 k candidates fit
// in shared memory, and that a segment has at most 2^31 keys.
//
// Cut a segment into groups and take each one's best key. At least k keys reach the k-th best of
// those, so it is a bound, and only groups whose best passes it can hold a winner.
//
// 1. Build a pyramid: the group bests, the bests of groups of those, and so on (pyramid.cuh). With
//    many or short segments, each block builds its segment's only level in shared memory. With a
//    few long ones, the whole device builds the levels first, in a launch for each.
// 2. A block finds the bound on the top level, and descends. On each level it reads only the groups
//    still listed, and lists the entries that pass. For keys in random order about k do. If more
//    pass than the list holds, a radix select on that level tightens the bound.
// 3. It sorts the last list in shared memory and writes the first k.
//
// Several blocks may share step 2, and a further launch then sorts their pooled lists. Only a
// segment's whole aligned vectors are sieved; the few loose keys at its ends join the last list.

#include "kernels/cuda/topk/sieve.cuh"

#include "kernels/cuda/topk/sieve_bound.cuh"
#include "kernels/cuda/topk/sort_candidates.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

enum class Role {
    kAlone, // descends and writes the output
    kShare, // descends from a slice of the top level, and pools its list with the other shares'
    kMerge  // writes the output from the pool, or descends alone if that overflowed
};

// Leaving out the strided loads keeps a kernel within its registers. After a pyramid a few blocks
// run alone on cold code, and each jump over what they do not need is a trip to memory.
enum class Variant {
    kContiguous,
    kStrided,
    kAfterPyramid // a block for each whole row, with no level in shared memory
};

template <class Key>
struct SieveJob {
    Segments<Key> segments;
    Pyramid<Key> pyramid;
    SieveConfig config;
    uint32_t winners;
    Candidate<Key> *pools;
    uint32_t *pool_counts;
};

template <class Key>
__device__ Workspace<Key> lay_out(const SieveConfig &config)
{
    const Histogram<uint32_t> histogram = {&dynamic_shared<ThreadBins<uint32_t>>()};
    histogram.own() = {};
    auto *splitters = reinterpret_cast<Candidate<Key> *>(histogram.bins + blockDim.x);
    Candidate<Key> *list = splitters + splitter_count(blockDim.x);
    return {histogram, splitters, list, list + config.list_room(sizeof(Key))};
}

template <class Key>
struct Listed {
    uint32_t count;
    Rank<Key> bound; // no winner is worse
};

// Lists those that reach `bound`, and returns their number.
template <class Key>
__device__ uint32_t list_loose_keys(const Segments<Key> &segments, const Segment &segment,
                                    LooseKeys loose, Rank<Key> bound, Candidate<Key> *list)
{
    const uint32_t lane = lane_index();
    const bool is_loose = lane < loose.count();
    const Candidate<Key> mine =
        is_loose ? segments.loose_key(segment, loose, lane) : Candidate<Key>::none();
    const uint32_t passing = __ballot_sync(kAllLanes, is_loose && mine.rank <= bound);
    if (threadIdx.x < kLanes && (passing >> lane & 1))
        list[__popc(passing >> lane) - 1] = mine;
    __syncthreads();
    return __popc(passing);
}

template <class Key, Variant kVariant>
class Descent {
public:
    // Reads no entries, so that it can overlap with the kernel ahead.
    __device__ Descent(const SieveJob<Key> &job, Workspace<Key> &space, const Segment &segment,
                       LooseKeys loose, uint32_t segment_number)
        : job_(job), space_(space), segment_(segment.without(loose)), first_index_(loose.head),
          segment_number_(segment_number)
    {
        while (level_ < job.pyramid.shape.levels && entries_on(level_) > job.config.longest_top &&
               (kVariant == Variant::kAfterPyramid ||
                entries_on(level_ + 1) >= job.config.fewest_groups))
            level_++;
        stored_top_ = level_;
        quota_.least = job.winners + (level_ > 0 ? kUntrustedGroups : 0);
        quota_.most = quota_.least + quota_.least / 8 + KeyVector<Key>::kKeys;
        top_ = stored_view(false);
    }

    // Lists a set of keys that holds every winner below this share's slice of the top level.
    // One of several shares gives up on overflow, and counts more than fit.
    __device__ Listed<Key> run(uint32_t share, uint32_t shares)
    {
        if (kVariant != Variant::kAfterPyramid && job_.config.shared_entries > 0 &&
            (job_.config.fewest_groups == 0 || top_.count > job_.config.longest_top))
            move_top_into_shared_memory();
        Source<Key> source = Source<Key>::whole(top_);
        Bound<Key> bound = first_bound(source);
        if (shares > 1) {
            const uint32_t slice = divide_up(source.vectors, shares);
            source.first = min(share * slice, source.vectors);
            source.vectors = min(slice, source.vectors - source.first);
        }
        for (;;) {
            const uint32_t count = list_passing(source, bound, level_ == 0 ? first_index_ : 0,
                                                space_.list, job_.config.capacity);
            const bool fits = count <= job_.config.capacity;
            if (fits ? level_ == 0 : shares > 1)
                return {count, bound.rank};
            if (fits)
                step_down(source, bound, count);
            else
                relieve(source, bound);
        }
    }

private:
    __device__ uint64_t entries_on(int level) const
    {
        return job_.pyramid.span(segment_, segment_number_, level).count;
    }

    __device__ View<Key> stored_view(bool in_groups) const
    {
        View<Key> view =
            job_.pyramid.view(job_.segments, segment_, segment_number_, level_, in_groups);
        view.is_key_by_key = kVariant == Variant::kStrided && level_ == 0;
        return view;
    }

    // As one more level if there are enough groups; else as a copy if that saves strided reads.
    __device__ void move_top_into_shared_memory()
    {
        const uint32_t room = job_.config.shared_entries;
        const uint32_t vectors = top_.vectors();
        shared_shift_ = max(bit_width(vectors) - bit_width(room), 0);
        if (vectors > room << shared_shift_)
            shared_shift_++;
        uint32_t entries = (vectors + (1u << shared_shift_) - 1) >> shared_shift_;
        Key *shared = reinterpret_cast<Key *>(space_.spare);
        if (shared_shift_ <= kWarpGroupShift && entries >= kLeastGroupsPerWinner * quota_.least) {
            write_group_bests(top_, shared_shift_, shared);
            level_++;
        } else if (top_.is_key_by_key && top_.count <= room) {
            copy_ranks(top_, reinterpret_cast<KeyVector<Key> *>(shared));
            entries = top_.count;
        } else {
            return;
        }
        top_ = {shared, 1, entries, 0, {}, false};
        __syncthreads();
    }

    // The worst of any `least` or more disjoint bests is a bound, so the search starts from that.
    __device__ Bound<Key> first_bound(const Source<Key> &top)
    {
        const uint32_t last_vector = top.vectors - 1;
        best_ = 0;
        if (top.view.count <= quota_.most)
            return {KeyOrder<Key>::kAll, last_vector};
        Extremes<Rank<Key>> mine;
        top.visit([&](uint32_t, const KeyVector<Key> &ranks) { mine.include(ranks.best()); });
        const bool by_thread = min(top.vectors, blockDim.x) >= kThreadsPerWinner * quota_.least;
        const Extremes<Rank<Key>> bests = block_extremes(Extremes<Rank<Key>>{
            mine.smallest, by_thread ? min(mine.smallest, mine.largest) : mine.largest});
        best_ = bests.smallest;
        if (by_thread)
            return {bound_of_threads(mine.smallest, bests, quota_, space_.histogram), last_vector};
        const Rank<Key> loosest = top.vectors >= quota_.least ? bests.largest : KeyOrder<Key>::kAll;
        return tighten(top, best_, {loosest, last_vector}, quota_, space_.histogram);
    }

    // The listed entries become the groups to read on the level below.
    __device__ void step_down(Source<Key> &source, Bound<Key> &bound, uint32_t count)
    {
        const uint32_t groups_with_ties =
            min(source.view.first_index(bound.last_vector + 1), source.view.count);
        level_--;
        const bool from_shared = kVariant != Variant::kAfterPyramid && level_ == stored_top_;
        const int shift = from_shared ? shared_shift_ : job_.pyramid.shape.group_shifts[level_];
        source = {stored_view(!from_shared), space_.list, shift, 0, count << shift};
        space_.swap_lists();
        bound.last_vector = (groups_with_ties << shift) - 1;
    }

    // Too many entries pass when the good ones lie together, as in sorted or much repeated keys.
    // Then the best few groups settle the bound, and the others need not be read at all.
    __device__ void relieve(Source<Key> &source, Bound<Key> &bound)
    {
        const int shift = source.group_shift;
        const uint32_t groups = source.vectors >> shift;
        uint32_t tried = max(2 * quota_.least / KeyVector<Key>::kKeys, 4 * blockDim.x) >> shift;
        tried = source.groups ? max(tried, 1u) : groups;
        if (tried < groups) {
            space_.swap_lists();
            space_.sort_list(groups);
            source.groups = space_.list;
            space_.swap_lists();
            __syncthreads();
        }
        for (;; tried *= 4) {
            source.vectors = min(tried, groups) << shift;
            bound = tighten(source, best_, bound, quota_, space_.histogram);
            if (tried >= groups ||
                !bound.admits(source.groups[tried].rank, source.groups[tried].index << shift))
                return;
        }
    }

    const SieveJob<Key> &job_;
    Workspace<Key> &space_;
    const Segment segment_;
    const uint32_t first_index_;
    const uint32_t segment_number_;
    View<Key> top_;
    Quota quota_;
    Rank<Key> best_;
    int level_ = 0;
    int stored_top_; // the highest level in use that is not in shared memory
    int shared_shift_;
};

template <class Key>
__device__ void copy_list(Candidate<Key> *to, const Candidate<Key> *from, uint32_t count)
{
    for (uint32_t place = threadIdx.x; place < count; place += blockDim.x)
        to[place] = from[place];
}

// An overflow, here or earlier, leaves the pool's count above its capacity.
template <class Key>
__device__ void add_to_pool(Candidate<Key> *pool, uint32_t &pool_count, uint32_t capacity,
                            const Candidate<Key> *list, uint32_t count)
{
    __shared__ uint32_t first;
    if (threadIdx.x == 0)
        first = atomicAdd(&pool_count, count);
    __syncthreads();
    if (first + count <= capacity)
        copy_list(pool + first, list, count);
}

template <class Key, Variant kVariant>
__global__ void __launch_bounds__(kMostThreads)
    sieve(const __grid_constant__ SieveJob<Key> job, Role given)
{
    const Role role = kVariant == Variant::kAfterPyramid ? Role::kAlone : given;
    const uint32_t shares = role == Role::kShare ? job.config.shares : 1;
    const uint32_t segment_number = shares == 1 ? blockIdx.x : blockIdx.x / shares;
    const uint32_t capacity = job.config.capacity;
    const Segment segment = kVariant == Variant::kAfterPyramid
                                ? job.segments.whole_row(segment_number)
                                : job.segments[segment_number];
    const LooseKeys loose = kVariant == Variant::kStrided
                                ? LooseKeys{}
                                : LooseKeys::of(job.segments.keys + segment.start, segment.length);
    Workspace<Key> space = lay_out<Key>(job.config);
    Descent<Key, kVariant> descent(job, space, segment, loose, segment_number);
    // The offsets and windows were safe to read: the pyramid's first launch is not a dependent one.
    await_earlier_kernels();

    uint32_t count = role == Role::kMerge ? job.pool_counts[segment_number] : capacity + 1;
    if (count <= capacity) {
        copy_list(space.list, job.pools + segment_number * capacity, count);
        __syncthreads();
    } else {
        const uint32_t share = blockIdx.x - segment_number * shares;
        const Listed<Key> listed = descent.run(share, shares);
        count = listed.count;
        if (share == 0 && count <= capacity && loose.count() > 0)
            count +=
                list_loose_keys(job.segments, segment, loose, listed.bound, space.list + count);
    }
    if (role == Role::kShare) {
        add_to_pool(job.pools + segment_number * capacity, job.pool_counts[segment_number],
                    capacity, space.list, count);
        return;
    }
    space.sort_list(count);
    job.segments.write_sorted(segment, space.list);
}

void plan_sieve(const Job &job, Plan &plan)
{
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        const SieveConfig config = configure_sieve(job);
        SieveJob<Key> work = {segments, {}, config, uint32_t(most_winners(job.problem))};
        if (config.shares > 1) {
            work.pools = plan.take<Candidate<Key>>(segments.count * config.capacity);
            work.pool_counts = plan.take<uint32_t>(segments.count);
        }
        build_pyramid(job, plan, config.pyramid, work.pool_counts, work.pyramid);

        const bool is_after_pyramid =
            segments.are_whole_rows && config.pyramid.levels > 0 && config.shares == 1;
        const auto descend = [&](uint64_t blocks, Role role) {
            plan.launch(is_after_pyramid     ? sieve<Key, Variant::kAfterPyramid>
                        : segments.inner > 1 ? sieve<Key, Variant::kStrided>
                                             : sieve<Key, Variant::kContiguous>,
                        {blocks, config.threads, config.shared_bytes(sizeof(Key)),
                         config.pyramid.levels > 0 ? kDependent : 0u},
                        work, role);
        };
        plan.note_branch(config.shared_entries > 0);
        if (config.shares > 1)
            descend(segments.count * config.shares, Role::kShare);
        descend(segments.count, config.shares > 1 ? Role::kMerge : Role::kAlone);
    });
}

const char *refusal(const Job &job)
{
    if (most_winners(job.problem) > kLargestSieveK)
        return "k is above 8192";
    if (const char *refusal = block_per_segment_refusal(job))
        return refusal;
    const SieveConfig config = configure_sieve(job);
    if (config.pyramid.levels > 0 && job.problem.items > 2 * key_count(job.problem))
        return "its pyramid would cover more gaps than rows";
    const size_t bytes = config.shared_bytes(job.problem.key_bytes);
    const bool fits = bytes + kStaticSharedBytes <= size_t(job.device.shared_bytes_per_block);
    return fits ? nullptr : "k is too large for shared memory";
}

} // namespace

const Strategy kSieve = {"sieve",
                         "one read, then only the groups whose best keys are best, k up to 8192",
                         plan_sieve, refusal, kSegmentCapabilities};

} // namespace sortbench::topk
