// A grid group is the blocks of a cooperative launch that share a row, one tile each. They all run
// at once, so they can wait for each other.
//
// They trade their counts of each digit in words that also hold the number of the round, so a word
// shows by itself that it is ready and needs no fence. Each tile also adds its word to a partial
// sum over 12 tiles, and a block then reads two dozen words a digit, not one for every tile.
#pragma once

#include "kernels/cuda/primitives/atomics.cuh"
#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

// Each tile has one, which starts as zeros.
struct alignas(128) GridGroupSlot {
    uint32_t tile_words[kDigits];
    uint32_t partial_words[kDigits]; // of the partial sum with this tile's number
    uint32_t arrivals;               // of the grid group, in its first slot
};

struct DigitSums {
    uint32_t in_row;
    uint32_t in_earlier_tiles;
    bool is_flagged; // by any tile
};

// Only the first kDigits threads publish and collect, each for its own digit. The grid group must
// sync between one round's collect() and the next one's publish().
class GridGroup {
public:
    __device__ GridGroup(GridGroupSlot *slots, int size, int member)
        : slots_(in_global<GridGroupSlot>(slots)), size_(size), member_(member)
    {
    }

    __device__ int size() const
    {
        return size_;
    }

    __device__ int member() const
    {
        return member_;
    }

    // What the grid group wrote before this can be read after it.
    __device__ void sync()
    {
        sync([] { return true; });
    }

    // In the group's last sync, and no other, a block that will read nothing more need not wait.
    // `waits` sees what the block wrote.
    template <class Waits>
    __device__ void sync(Waits waits)
    {
        syncs_++;
        __syncthreads();
        if (threadIdx.x == 0) {
            const auto arrivals = global_atomic(slots_->arrivals);
            arrivals.fetch_add(1, memory_order_release);
            while (waits() && arrivals.load(memory_order_acquire) < syncs_ * size_) {
            }
        }
        __syncthreads();
    }

    __device__ void publish(uint32_t count, bool flag)
    {
        const uint32_t word = round() << kRoundShift | uint32_t(flag) << kFlagShift | count;
        global_atomic(slots_[member_].tile_words[threadIdx.x]).store(word, memory_order_relaxed);
        atomicAdd(&slots_[member_ / kPartialSumTiles].partial_words[threadIdx.x],
                  word - published_);
        published_ = word;
    }

    __device__ DigitSums collect() const
    {
        DigitSums sums;
        while (!try_to_collect(sums)) {
        }
        return sums;
    }

private:
    // The fields have room for a partial sum: 2^16 items a tile, and twenty rounds.
    static constexpr int kFlagShift = 20;
    static constexpr int kRoundShift = 24;
    static constexpr uint32_t kCountMask = (1 << kFlagShift) - 1;
    static constexpr uint32_t kFlagMask = (1 << kRoundShift) - 1 - kCountMask;

    __device__ uint32_t round() const
    {
        return syncs_ + 1;
    }

    __device__ static uint32_t read(const uint32_t *words)
    {
        return global_atomic(words[threadIdx.x]).load(memory_order_relaxed);
    }

    // No word is ever ahead of this round, so their rounds add up only when all are ready.
    __device__ bool try_to_collect(DigitSums &sums) const
    {
        const int own_partial = member_ / kPartialSumTiles;
        const int earlier_in_partial = member_ % kPartialSumTiles;
        const GridGroupSlot *partial_slots = slots_ + own_partial * kPartialSumTiles;
        uint32_t partials[kPartialSumTiles];
        uint32_t tiles[kPartialSumTiles];
#pragma unroll
        for (int at = 0; at < kPartialSumTiles; at++) {
            partials[at] = at * kPartialSumTiles < size_ ? read(slots_[at].partial_words) : 0;
            tiles[at] = at < earlier_in_partial ? read(partial_slots[at].tile_words) : 0;
        }

        sums = {};
        uint32_t rounds = 0;
        uint32_t flags = 0;
        uint32_t tile_sum = 0;
#pragma unroll
        for (int at = 0; at < kPartialSumTiles; at++) {
            if (at == own_partial)
                sums.in_earlier_tiles = sums.in_row;
            sums.in_row += partials[at] & kCountMask;
            rounds += partials[at] >> kRoundShift;
            flags |= partials[at];
            tile_sum += tiles[at];
        }
        sums.in_earlier_tiles += tile_sum & kCountMask;
        sums.is_flagged = flags & kFlagMask;
        return rounds + (tile_sum >> kRoundShift) == round() * (size_ + earlier_in_partial);
    }

    GridGroupSlot *slots_;
    int size_;
    int member_;
    uint32_t syncs_ = 0;
    uint32_t published_ = 0;
};

} // namespace sortbench::sorting
