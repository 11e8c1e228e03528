// Top-k in one read of the keys.
//
// The k best keys lie in the k groups whose best keys are best, and the k-th of those group bests
// bounds them. So one pass builds a pyramid of group bests, and a block then descends it: at each
// level it reads only the groups still listed and lists the entries that pass the bound. For keys
// in random order about k pass. If more pass than the list holds, an exact radix select on that
// level tightens the bound. The last list is sorted in shared memory.
//
// With many lines, each block builds its line's only level in shared memory. With few, the levels
// are built beforehand by the whole device, and several blocks may share a line's descent.

#include "kernels/cuda/topk/sieve.cuh"

#include "kernels/cuda/common/launch.cuh"
#include "kernels/cuda/topk/sieve_bound.cuh"
#include "kernels/cuda/topk/sort_candidates.cuh"

namespace sortbench::topk {
namespace {

constexpr int kStreamingLoads = 8;
constexpr uint32_t kLeastGroupsPerWinner = 3; // with fewer, too many keys pass the bound

enum class Role {
    kAlone, // descends and writes the output
    kShare, // descends from a slice of the top level, and pools its list with the other shares'
    kMerge  // writes the output from the pool, or descends alone if that overflowed
};

template <class Key>
struct SieveJob {
    Lines<Key> lines;
    Pyramid<Key> pyramid;
    SievePlan plan;
    uint32_t winners;
    Candidate<Key> *pools;
    uint32_t *pool_counts;
};

template <class Key>
class Descent {
public:
    Histogram<uint32_t> histogram;
    Candidate<Key> *list;
    Candidate<Key> *spare;

    __device__ Descent(const SieveJob<Key> &job, const Line &line, uint32_t line_number)
        : histogram{&dynamic_shared<ThreadBins<uint32_t>>()},
          list(reinterpret_cast<Candidate<Key> *>(histogram.bins + blockDim.x)),
          spare(list + job.plan.capacity), job_(job), line_(line), line_number_(line_number)
    {
        histogram.own() = {};
    }

    // Leaves in `list` a set of keys that holds every winner below its slice of the top level, and
    // returns their number. One of several shares gives up on overflow, and returns more than fit.
    __device__ uint32_t run(uint32_t share, uint32_t shares)
    {
        Source<Key> source = Source<Key>::whole(top_level());
        Bound<Key> bound = first_bound(source);
        if (shares > 1) {
            const uint32_t slice = divide_up(source.vectors, shares);
            source.first = min(share * slice, source.vectors);
            source.vectors = min(slice, source.vectors - source.first);
        }
        for (;;) {
            const uint32_t count = list_passing(source, bound, list, job_.plan.capacity);
            const bool fits = count <= job_.plan.capacity;
            if (fits ? level_ == 0 : shares > 1)
                return count;
            if (fits)
                step_down(source, bound, count);
            else
                relieve(source, bound);
        }
    }

private:
    __device__ Row<Key> top_level()
    {
        const Pyramid<Key> &pyramid = job_.pyramid;
        level_ = 0;
        while (level_ < pyramid.shape.levels &&
               pyramid.span(line_, line_number_, level_).count > job_.plan.longest_top)
            level_++;
        stored_top_ = level_;
        quota_.least = job_.winners + (level_ > 0 ? kUntrustedGroups : 0);
        quota_.most = quota_.least + quota_.least / 8 + KeyVector<Key>::kKeys;

        const Row<Key> row = pyramid.row(job_.lines, line_, line_number_, level_, false);
        if (job_.plan.shared_groups == 0)
            return row;
        shared_shift_ = log2_up(divide_up(row.vectors(), job_.plan.shared_groups));
        if (shared_shift_ > kWidestGroupShift)
            return row;
        const uint32_t groups = (row.vectors() + (1u << shared_shift_) - 1) >> shared_shift_;
        if (groups < kLeastGroupsPerWinner * quota_.least)
            return row;
        Key *bests = reinterpret_cast<Key *>(spare);
        write_group_bests<kStreamingLoads>(row, shared_shift_, bests);
        __syncthreads();
        level_++;
        return Row<Key>(bests, 1, groups, 0, KeyOrder<Key>{});
    }

    __device__ Bound<Key> first_bound(const Source<Key> &top)
    {
        Bound<Key> bound = {KeyOrder<Key>::kAll, top.vectors - 1};
        best_ = 0;
        if (top.row.count <= quota_.most)
            return bound;
        Range<Rank<Key>> vector_bests = Range<Rank<Key>>::empty();
        top.visit(
            [&](uint32_t, const KeyVector<Key> &ranks) { vector_bests.include(ranks.best()); });
        vector_bests = block_range(vector_bests);
        best_ = vector_bests.low;
        if (top.vectors >= quota_.least)
            bound.rank = vector_bests.high;
        return tighten(top, best_, bound, quota_, histogram);
    }

    // The listed entries become the groups to read on the level below.
    __device__ void step_down(Source<Key> &source, Bound<Key> &bound, uint32_t count)
    {
        const uint32_t groups_with_ties =
            min(source.row.first_index(bound.last_vector + 1), source.row.count);
        level_--;
        const bool from_shared = level_ == stored_top_;
        const int shift = from_shared ? shared_shift_ : job_.pyramid.shape.group_shifts[level_];
        Candidate<Key> *const groups = list;
        list = spare;
        spare = groups;
        source = {job_.pyramid.row(job_.lines, line_, line_number_, level_, !from_shared), groups,
                  shift, 0, count << shift};
        bound.last_vector = (groups_with_ties << shift) - 1;
    }

    // Too many entries pass when the good ones lie together, as in sorted or much repeated keys.
    // Then the best few groups settle the bound, and the others need not be read at all.
    __device__ void relieve(Source<Key> &source, Bound<Key> &bound)
    {
        const int shift = source.group_shift;
        const uint32_t groups = source.vectors >> shift;
        uint32_t tried = max(2 * quota_.least / KeyVector<Key>::kKeys, 4 * blockDim.x) >> shift;
        if (tried < groups) {
            sort_candidates(spare, list, groups, histogram);
            source.groups = spare;
            __syncthreads();
        }
        for (;; tried *= 4) {
            source.vectors = min(tried, groups) << shift;
            bound = tighten(source, best_, bound, quota_, histogram);
            if (tried >= groups || !bound.admits(spare[tried].rank, spare[tried].index << shift))
                return;
        }
    }

    const SieveJob<Key> &job_;
    const Line line_;
    const uint32_t line_number_;
    Quota quota_;
    Rank<Key> best_;
    int level_;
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

template <class Key>
__global__ void __launch_bounds__(1024) sieve(const __grid_constant__ SieveJob<Key> job, Role role)
{
    const uint32_t shares = role == Role::kShare ? job.plan.shares : 1;
    const uint32_t line_number = role == Role::kShare ? blockIdx.x / shares : blockIdx.x;
    const uint32_t capacity = job.plan.capacity;
    const Line line = job.lines[line_number];
    Descent<Key> descent(job, line, line_number);
    await_earlier_kernels();

    uint32_t count = role == Role::kMerge ? job.pool_counts[line_number] : capacity + 1;
    if (count <= capacity) {
        copy_list(descent.list, job.pools + line_number * capacity, count);
        __syncthreads();
    } else {
        count = descent.run(blockIdx.x - line_number * shares, shares);
    }
    if (role == Role::kShare) {
        add_to_pool(job.pools + line_number * capacity, job.pool_counts[line_number], capacity,
                    descent.list, count);
        return;
    }
    sort_candidates(descent.list, descent.spare, count, descent.histogram);
    job.lines.write_sorted(line, descent.list);
}

template <class Key>
cudaError_t run(const Job &job, Scratch &scratch, const SievePlan &plan)
{
    SieveJob<Key> work = {Lines<Key>::of(job), {}, plan, uint32_t(most_winners(job.problem))};
    const uint64_t lines = work.lines.count;
    if (plan.shares > 1) {
        work.pools = scratch.take<Candidate<Key>>(lines * plan.capacity);
        work.pool_counts = scratch.take<uint32_t>(lines);
    }
    SB_CUDA_TRY(build_pyramid(job, scratch, plan.pyramid, work.pool_counts, work.pyramid));
    if (scratch.sizing())
        return cudaSuccess;

    const auto start = [&](uint64_t blocks, Role role) {
        const LaunchShape shape = {blocks, plan.threads, plan.shared_bytes(sizeof(Key)), 1,
                                   plan.pyramid.levels > 0};
        return launch(job, sieve<Key>, shape, work, role);
    };
    if (plan.shares == 1)
        return start(lines, Role::kAlone);
    SB_CUDA_TRY(start(lines * plan.shares, Role::kShare));
    return start(lines, Role::kMerge);
}

} // namespace

cudaError_t run_sieve_plan(const Job &job, Scratch &scratch, const SievePlan &plan)
{
    return with_key_type(job, [&](auto key) { return run<decltype(key)>(job, scratch, plan); });
}

} // namespace sortbench::topk
