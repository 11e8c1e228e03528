// Counters for each warp and digit, which give the items of a tile their places in a stable order
// by digit. They lie at the start of dynamic shared memory. A row of them serves two warps: one
// from the tile's first half counts in the low halves, and one from its second in the high.
//
// One atomic addition tells an item how many earlier ones of its warp have its digit. That is right
// only if lanes that meet at one counter are served in lane order. An H100 does so, but CUDA
// does not promise it, so callers check the order.
#pragma once

#include "kernels/cuda/sort/tile_share.cuh"

namespace sortbench::sorting {

enum class Ranking { kQuickest, kByVotes };

class WarpCounters {
public:
    __host__ __device__ static int bytes(int threads, uint32_t digits)
    {
        return divide_up(threads, 2 * kLanes) * divide_up(digits, 4u) * sizeof(uint4);
    }

    __device__ static void clear(uint32_t digits)
    {
#pragma unroll 1
        for (int at = threadIdx.x; at < bytes(blockDim.x, digits) / sizeof(uint4); at += blockDim.x)
            all()[at] = {};
    }

    // The counters must be clear.
    __device__ explicit WarpCounters(uint32_t digits)
        : vectors_(divide_up(digits, 4u)), rows_(divide_up<uint32_t>(blockDim.x, 2 * kLanes)),
          is_second_(warp_index() >= rows_),
          row_(warp_uniform((warp_index() - is_second_ * rows_) * vectors_ * sizeof(uint4)))
    {
    }

    // Turns each item's digit into an entry: the offset of its counter, over the number of the
    // warp's earlier items with that digit.
    template <int Items>
    __device__ void count(const TileShare<Items> &share, uint32_t (&entries)[Items],
                          Ranking ranking) const
    {
        const uint32_t one = is_second_ ? 1 << 16 : 1;
        const auto count_by = [&](auto count_at) {
            share.each_group([&](int group) {
                uint32_t *four = entries + group * kGroupItems;
                uint32_t counts[kGroupItems];
#pragma unroll
                for (int turn = 0; turn < kGroupItems; turn++) {
                    four[turn] *= sizeof(uint32_t);
                    counts[turn] = count_at(four[turn]);
                    __syncwarp();
                }
#pragma unroll
                for (int turn = 0; turn < kGroupItems; turn++)
                    four[turn] =
                        __byte_perm(counts[turn], four[turn], is_second_ ? 0x5432 : 0x5410);
            });
        };
        if (ranking == Ranking::kByVotes)
            return count_by([&](uint32_t offset) {
                const unsigned peers = __match_any_sync(kAllLanes, offset);
                const uint32_t earlier = __popc(peers & lower_lanes());
                const uint32_t first = add(offset, earlier ? 0 : __popc(peers) * one);
                return __shfl_sync(kAllLanes, first, __ffs(peers) - 1) + earlier * one;
            });
        const uint32_t common = common_offset(entries[0] * sizeof(uint32_t));
        if (common == kNoOffset)
            return count_by([&](uint32_t offset) { return add(offset, one); });

        // Pooled lanes add nothing to a counter of their own, which is quicker than a branch.
        const uint32_t idle = min(lane_index(), 4 * vectors_ - 1) * sizeof(uint32_t);
        uint32_t pooled = 0;
        count_by([&](uint32_t offset) {
            const bool is_common = offset == common;
            const unsigned pool = __ballot_sync(kAllLanes, is_common);
            const uint32_t counted = add(is_common ? idle : offset, is_common ? 0 : one);
            const uint32_t in_pool = (pooled + __popc(pool & lower_lanes())) * one;
            pooled += __popc(pool);
            return is_common ? in_pool : counted;
        });
        if (lane_index() == 0)
            add(common, pooled * one);
    }

    // `report(digit, starts, end)` is told where each four digits lie. Begins and ends with a
    // barrier.
    template <class Report>
    __device__ void turn_into_starts(Report report) const
    {
        __shared__ BlockSum<uint32_t> sum;
        const auto both_halves = [](uint32_t counter) { return counter * 0x10001 >> 16; };
        uint32_t earlier = 0;
        __syncthreads();
#pragma unroll 1
        for (int first = 0;; first += blockDim.x) {
            const int at = first + threadIdx.x;
            uint4 totals = {};
            each_row(at, [&](uint4 &, const uint4 &four) { add_to(totals, four); });
            const uint32_t total = both_halves(totals.x + totals.y + totals.z + totals.w);
            uint4 starts = {earlier + sum.before(total)};
            starts.y = starts.x + both_halves(totals.x);
            starts.z = starts.y + both_halves(totals.y);
            starts.w = starts.z + both_halves(totals.z);
            if (at < vectors_)
                report(4 * at, starts, starts.x + total);
            uint4 next = {totals.x << 16, totals.y << 16, totals.z << 16, totals.w << 16};
            add_to(next, {starts.x * 0x10001, starts.y * 0x10001, starts.z * 0x10001,
                          starts.w * 0x10001});
            each_row(at, [&](uint4 &stored, const uint4 &four) {
                stored = next;
                add_to(next, four);
            });
            if (first + blockDim.x >= vectors_)
                return __syncthreads();
            earlier += sum.total();
            __syncthreads();
        }
    }

    // The low half of the result is the place of the entry's item.
    __device__ uint32_t place_of(uint32_t entry) const
    {
        return entry + *reinterpret_cast<uint16_t *>(&dynamic_shared<char>() +
                                                     ((row_ | 2 * is_second_) + (entry >> 16)));
    }

private:
    static constexpr uint32_t kNoOffset = 0xffff;

    __device__ static uint4 *all()
    {
        return &dynamic_shared<uint4>();
    }

    __device__ static void add_to(uint4 &sums, const uint4 &four)
    {
        sums = {sums.x + four.x, sums.y + four.y, sums.z + four.z, sums.w + four.w};
    }

    __device__ uint32_t add(uint32_t offset, uint32_t count) const
    {
        return atomicAdd(reinterpret_cast<uint32_t *>(&dynamic_shared<char>() + (row_ + offset)),
                         count);
    }

    // The commonest of a few lanes' offsets, unless that is too rare to be worth pooling.
    __device__ static uint32_t common_offset(uint32_t offset)
    {
        uint32_t best = (kCommonDigitLanes - 1) << 16 | kNoOffset;
#pragma unroll
        for (int lane = 0; lane < kLanes; lane += kLanes / 3 + 1) {
            const uint32_t tried = __shfl_sync(kAllLanes, offset, lane);
            best = max(best, __popc(__ballot_sync(kAllLanes, offset == tried)) << 16 | tried);
        }
        return uint16_t(best);
    }

    // Calls `action(stored, four)` with each row's vector. Two rows are read before either is used.
    template <class Action>
    __device__ void each_row(int at, Action action) const
    {
        if (at >= vectors_)
            return;
        uint4 *stored = all() + at;
#pragma unroll 1
        for (int pairs = rows_ / 2; pairs > 0; pairs--, stored += 2 * vectors_) {
            const uint4 first = stored[0];
            const uint4 second = stored[vectors_];
            action(stored[0], first);
            action(stored[vectors_], second);
        }
        if (rows_ % 2)
            action(*stored, uint4(*stored));
    }

    int vectors_;
    int rows_;
    bool is_second_;
    uint32_t row_; // in bytes
};

} // namespace sortbench::sorting
