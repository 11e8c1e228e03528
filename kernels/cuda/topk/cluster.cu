// cuda/cluster: top-k of a few segments in one read and one launch, by a thread block cluster for
// each. It needs architecture 90, k up to 64, and a segment whose vectors' bests fit in registers.
//
// A segment's cache lines are interleaved among the blocks in a hashed order, so that periodic
// input cannot give one block all the good keys. Each of B blocks finds a bound that k / B of its
// keys reach. At least k keys then reach the worst of those bounds, and few more do. Each block
// lists its own, sends the list to the others, and ranks its keys against all the lists. If a list
// overflows, the k-th key listed is a tighter bound, and the blocks list again.

#include "kernels/cuda/topk/segments.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr uint32_t kUsualBlocks = 8;
constexpr uint32_t kMostBlocks = 16;
constexpr uint32_t kLargestK = 64;

template <class Key>
constexpr int kThreadVectors = kMostInFlight<Key>;

#if __CUDA_ARCH__ >= 900

constexpr uint32_t kTurnVectors = 8;   // a cache line
constexpr uint32_t kSubWarpLanes = 16; // rank one key
constexpr uint32_t kCapacity = 120; // well above k, so that an overflow always tightens the bound

__device__ void sync_cluster()
{
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
}

template <class Key, uint32_t kBlocks>
struct Exchange {
    Candidate<Key> bounds[kBlocks];
    Candidate<Key> tighter_bound;
    uint32_t counts[kBlocks]; // above kCapacity after an overflow
    Candidate<Key> lists[kCapacity][kBlocks];
    Candidate<Key> thread_bests[kMostWarps][kLanes];
};

template <class Key, uint32_t kBlocks>
class ClusterBlock {
public:
    using Vector = KeyVector<Key>;

    __device__ ClusterBlock(const Segments<Key> &segments, Exchange<Key, kBlocks> &exchange)
        : segments_(segments), segment_(segments[blockIdx.x / kBlocks]),
          view_(segments.view(segment_)), winners_(uint32_t(min(segments.k, segment_.length))),
          block_(blockIdx.x % kBlocks), exchange_(exchange)
    {
    }

    __device__ void run()
    {
        __cluster_barrier_arrive_relaxed(); // no block may be written to before it has started
        read_bests();
        __syncthreads();
        __cluster_barrier_wait();
        if (warp_index() == 0)
            send_bound();
        sync_cluster();
        Candidate<Key> bound = exchange_.bounds[lane_index() % kBlocks];
        bound = warp_fold(
            bound, [](auto left, auto right) { return left < right ? right : left; }, kBlocks);
        for (;; bound = exchange_.tighter_bound) {
            list_passing(bound);
            send_list();
            sync_cluster();
            if (place_listed())
                break;
            sync_cluster();
        }
        segments_.pad(segment_, block_ * blockDim.x + threadIdx.x, kBlocks * blockDim.x);
    }

private:
    __device__ Exchange<Key, kBlocks> &exchange_of(uint32_t block) const
    {
        return *static_cast<Exchange<Key, kBlocks> *>(__cluster_map_shared_rank(&exchange_, block));
    }

    // Each turn shuffles its vectors anew. Otherwise keys with a round period would give some
    // blocks and groups no good key, and their bound would let most of the segment pass.
    __device__ uint32_t vector_at(int load) const
    {
        constexpr uint32_t kVectors = kBlocks * kTurnVectors;
        const uint32_t turn = load * (blockDim.x / kTurnVectors) + threadIdx.x / kTurnVectors;
        const uint32_t shuffle = turn * kGoldenRatio / (UINT32_MAX / kVectors + 1);
        return turn * kVectors + ((block_ * kTurnVectors + threadIdx.x % kTurnVectors) ^ shuffle);
    }

    // A vector's best key is no worse than its best rank with its last index.
    __device__ void read_bests()
    {
        Vector ranks[kThreadVectors<Key>];
        view_.load_ranks(ranks, [&](int load) { return vector_at(load); });
        Candidate<Key> best = {vector_at(0), ranks[0].best()};
#pragma unroll
        for (int load = 0; load < kThreadVectors<Key>; load++) {
            bests_[load] = ranks[load].best();
            if (bests_[load] < best.rank)
                best = {vector_at(load), bests_[load]};
        }
        exchange_.thread_bests[warp_index()][lane_index()] =
            best.index < view_.vectors()
                ? Candidate<Key>{view_.first_index(best.index + 1) - 1, best.rank}
                : Candidate<Key>::none();
    }

    // A group is one lane of every warp, so that neighbouring vectors lie in different groups.
    __device__ void send_bound() const
    {
        Candidate<Key> best = Candidate<Key>::none();
#pragma unroll 4
        for (int warp = 0; warp < warp_count(); warp++) {
            const Candidate<Key> other = exchange_.thread_bests[warp][lane_index()];
            best = other < best ? other : best;
        }
        uint32_t place = 0;
#pragma unroll 8
        for (int distance = 0; distance < kLanes; distance++)
            place += from_partner(best, distance) < best;
        const bool is_reached = place + 1 >= divide_up(winners_, kBlocks);
        const Candidate<Key> bound = warp_min(is_reached ? best : Candidate<Key>::none());
        if (lane_index() < kBlocks)
            exchange_of(lane_index()).bounds[block_] = bound;
    }

    // Registers cannot be indexed at run time, so the few vectors that may pass are read again.
    __device__ void list_passing(Candidate<Key> bound) const
    {
        if (threadIdx.x == 0)
            exchange_.counts[block_] = 0;
        __syncthreads();
        const uint32_t last_tie = min(bound.index, view_.count) + view_.lead;
        uint32_t loads = 0;
#pragma unroll
        for (int load = 0; load < kThreadVectors<Key>; load++)
            if (bests_[load] < bound.rank ||
                (bests_[load] == bound.rank && vector_at(load) * Vector::kKeys <= last_tie))
                loads |= 1u << load;
        for (; loads != 0; loads &= loads - 1) {
            const uint32_t vector = vector_at(__ffs(loads) - 1);
            Vector ranks[1];
            view_.load_ranks(ranks, [&](int) { return vector; });
            const int ties = int(last_tie + 1 - vector * Vector::kKeys);
            const uint32_t tie_slots = (1u << min(max(ties, 0), int(Vector::kKeys))) - 1;
            const uint32_t slots = view_.inside(
                vector, ranks[0].below(bound.rank) | (ranks[0].at_most(bound.rank) & tie_slots));
            if (slots != 0)
                add_to_list(vector, ranks[0], slots);
        }
        __syncthreads();
    }

    __device__ void add_to_list(uint32_t vector, const Vector &ranks, uint32_t slots) const
    {
        uint32_t place = add_seldom(exchange_.counts[block_], __popc(slots));
#pragma unroll
        for (int slot = 0; slot < Vector::kKeys; slot++)
            if ((slots >> slot & 1) && place < kCapacity)
                exchange_.lists[place++][block_] = {view_.first_index(vector) + slot, ranks[slot]};
    }

    __device__ void send_list() const
    {
        const uint32_t other = threadIdx.x % kBlocks;
        if (other == block_)
            return;
        const uint32_t count = exchange_.counts[block_];
        if (threadIdx.x < kBlocks)
            exchange_of(other).counts[block_] = count;
#pragma unroll 1
        for (uint32_t place = threadIdx.x / kBlocks; place < min(count, kCapacity);
             place += blockDim.x / kBlocks)
            exchange_of(other).lists[place][block_] = exchange_.lists[place][block_];
    }

    // Ranks the block's keys. Writes the winners, or after an overflow a new bound.
    __device__ bool place_listed() const
    {
        const uint32_t member = threadIdx.x % kSubWarpLanes;
        const uint32_t other = member % kBlocks;
        const bool all_fit = __all_sync(kAllLanes, exchange_.counts[other] <= kCapacity);
        const uint32_t own_count = min(exchange_.counts[block_], kCapacity);
        const uint32_t other_count = min(exchange_.counts[other], kCapacity);
#pragma unroll 1
        for (uint32_t own = threadIdx.x / kSubWarpLanes;
             own - lane_index() / kSubWarpLanes < own_count; own += blockDim.x / kSubWarpLanes) {
            const Candidate<Key> mine = exchange_.lists[min(own, own_count - 1)][block_];
            uint32_t better = 0;
#pragma unroll 4
            for (uint32_t at = member / kBlocks; at < other_count; at += kSubWarpLanes / kBlocks)
                better += exchange_.lists[at][other] < mine;
            const uint32_t place = warp_sum(better, kSubWarpLanes);
            if (own >= own_count)
                break;
            if (all_fit && place < winners_ && member == 0)
                segments_.write_winner(segment_, place, mine.rank, mine.index);
            if (!all_fit && place + 1 == winners_ && member < kBlocks)
                exchange_of(other).tighter_bound = mine;
        }
        return all_fit;
    }

    const Segments<Key> &segments_;
    const Segment segment_;
    const View<Key> view_;
    const uint32_t winners_;
    const uint32_t block_;
    Exchange<Key, kBlocks> &exchange_;
    Rank<Key> bests_[kThreadVectors<Key>];
};

#endif

template <class Key, uint32_t kBlocks>
__global__ void __launch_bounds__(kMostThreads)
    cluster_topk(const __grid_constant__ Segments<Key> segments)
{
#if __CUDA_ARCH__ >= 900
    __shared__ Exchange<Key, kBlocks> exchange;
    ClusterBlock<Key, kBlocks>(segments, exchange).run();
#endif
}

template <class Key, uint32_t kBlocks>
void plan_clusters(const Job &job, Plan &plan)
{
    const Segments<Key> segments = Segments<Key>::of(job);
    // A segment that starts off the vectors' grid touches one more.
    const uint64_t vectors =
        divide_up<uint64_t>(segments.n, KeyVector<Key>::kKeys) + !segments_are_aligned(job);
    const uint64_t warps = divide_up<uint64_t>(vectors, kBlocks * kThreadVectors<Key> * kLanes);
    const int threads = std::max(int(warps) * kLanes, kFewestClusterThreads);
    plan.launch(cluster_topk<Key, kBlocks>, {segments.count * kBlocks, threads, 0, 0, kBlocks},
                segments);
}

// While each still has a multiprocessor to itself, though some are lost to whole clusters.
bool wants_most_blocks(const Job &job)
{
    const sb_problem &problem = job.problem;
    return job.device.cluster_blocks >= int(kMostBlocks) &&
           problem.n * problem.key_bytes > kLongestUsualClusterBytes &&
           (segment_count(problem) + 1) * kMostBlocks <= uint64_t(job.device.multiprocessors);
}

void plan_cluster(const Job &job, Plan &plan)
{
    with_width(job.problem.key_bytes, [&](auto key) {
        if (wants_most_blocks(job))
            plan_clusters<decltype(key), kMostBlocks>(job, plan);
        else
            plan_clusters<decltype(key), kUsualBlocks>(job, plan);
    });
}

const char *refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (job.device.cluster_blocks < int(kUsualBlocks))
        return "it needs clusters of 8 blocks, from compute capability 9.0";
    if (most_winners(problem) > kLargestK)
        return "k is above 64";
    if (problem.n > (problem.key_bytes == 8 ? 125'000 : 250'000))
        return "rows are longer than 250000 keys, or 125000 of 8 bytes";
    return segment_count(problem) > INT32_MAX / kUsualBlocks ? "there are 2^28 rows or more"
                                                             : nullptr;
}

} // namespace

const Strategy kCluster = {"cluster", "a cluster of blocks for each of a few rows, k up to 64",
                           plan_cluster, refusal, kSegmentCapabilities};

} // namespace sortbench::topk
