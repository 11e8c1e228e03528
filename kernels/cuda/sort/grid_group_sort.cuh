// A grid group of blocks sorts a row that it holds in shared memory. A pass orders each tile by a
// digit, trades the counts, and writes the row.
//
// Where a sample finds the keys spread well enough, one pass cuts the row into buckets, which are
// listed for the block sort. Skewed 64-bit keys with values are cut by splitters. Any other row
// takes a stable pass for each byte in which its keys differ, lowest first, so no input costs much
// more than a radix sort.
#pragma once

#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/grid_group.cuh"
#include "kernels/cuda/sort/sampled_digits.cuh"
#include "kernels/cuda/sort/splitters.cuh"
#include "kernels/cuda/sort/staged_tile.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {

// Narrower keys take few passes by bytes, and keys without values quick ones.
template <class Order>
constexpr bool kHasSplitters = std::is_same_v<Order, StableOrder<uint64_t>>;

template <class Order>
struct GridGroupParams {
    Order order;
    KeysOnlyOrder<typename Order::Rank> keys_only_order;
    Tiles tiles;
    TileLayout layout;
    Buffers buffers;
    Arrays result; // the output, with no keys if only indices are wanted
    Spans buckets;
    GridGroupSlot *slots;
    unsigned long long *tile_counter;
    int32_t *length_left;
    typename Order::Rank bit_range;
    int most_bytewise_bits; // keys that vary in no more are quicker to sort by bytes
    int most_unsplit_bits;  // the same, where the buckets would need splitters
};

// A block's part of its row. The parts are all about as long.
struct Share {
    uint64_t from; // the row's start in the input
    uint64_t to;
    uint32_t row_length;
    int most;
    int begin;
    int length;

    __device__ static Share of(const Tile &tile)
    {
        const int most = divide_up(uint32_t(tile.row.length), tile.row_tiles);
        const int begin = tile.index * most;
        return {tile.row.from, tile.row.to, uint32_t(tile.row.length),
                most,          begin,       min(most, int(tile.row.length) - begin)};
    }
};

struct DigitRange {
    uint8_t first;
    uint8_t last;
};

template <class Rank>
struct GridGroupMemory {
    Share share; // this and the row's first key would spill from registers
    Rank first_key;
    int starts[kDigits + 1]; // of each digit in the row
    int shifts[kDigits];
    DenseSteps dense_steps;
    union {
        Pivots<Rank> pivots;
        Splitters<Rank> splitters;
        DigitRange own_buckets[kDigits]; // listed once the digits are final
    };
    int own_bucket_count;
    bool is_one_key[kDigits]; // such a digit's bucket needs no sort
    BlockSum<uint32_t> tile_sum;
    BlockSum<uint32_t> row_sum;
    BlockExtremes<Rank> extremes;
    uint32_t varied_in_tile; // a bit for each byte of the ranks
    uint32_t varied_in_row;

    __device__ uint32_t length_of(DigitRange digits) const
    {
        return starts[digits.last + 1] - starts[digits.first];
    }
};

// With KeepsBuckets, the block's buckets are listed in its own memory, and are whole when sort()
// returns.
template <class Order, bool KeepsBuckets>
class GridGroupSorter {
public:
    using Rank = typename Order::Rank;

    // Loads the tile, which has this number.
    __device__ GridGroupSorter(const GridGroupParams<Order> &params, uint64_t number,
                               const Tile &tile, GridGroupMemory<Rank> &memory)
        : params_(params), memory_(memory), share_(memory.share),
          group_(params.slots + number - tile.index, tile.row_tiles, tile.index),
          tile_(params.layout, params.order.width, Share::of(tile).begin, Share::of(tile).length)
    {
        const Arrays &input = params.buffers.input;
        tile_.load(input, tile.row.from);
        const auto key_at = [&](int place) {
            return params.order.width.load(input.keys, tile.row.from + place);
        };
        first_key_ = key_at(0);
        if (may_partition())
            sample_ =
                key_at(SampleSource(input, 0, tile.row.length, blockDim.x).place_of(threadIdx.x));
        if (threadIdx.x == 0) {
            memory.share = Share::of(tile);
            memory.varied_in_tile = 0;
            memory.own_bucket_count = 0;
        }
        memory.dense_steps.clear();
        memory.pivots.clear();
        if (threadIdx.x < kDigits)
            memory.is_one_key[threadIdx.x] = false;
    }

    // Needs a barrier after it, unless it has kept buckets.
    __device__ void sort()
    {
        if (threadIdx.x == 0)
            memory_.first_key = first_key_;
        __syncthreads();
        if (!may_partition() || !partition())
            sort_by_bytes();
    }

private:
    __device__ uint64_t out_start() const
    {
        return share_.to;
    }

    __device__ uint32_t row_length() const
    {
        return share_.row_length;
    }

    __device__ bool may_partition() const
    {
        return params_.buckets.most > 0;
    }

    __device__ Rank input_key(int place) const
    {
        return params_.order.width.load(params_.buffers.input.keys, share_.from + place);
    }

    // Orders the tile by the digits found, and works out where each digit's run goes. Returns the
    // sums for this thread's digit. Needs a barrier before and after.
    __device__ DigitSums order_tile(bool stably, bool flag)
    {
        const int digit = threadIdx.x;
        const uint32_t count = tile_.count();
        if (digit < kDigits)
            group_.publish(count, flag);
        const uint32_t start_in_tile = memory_.tile_sum.before(count);
        tile_.order(start_in_tile, stably);

        const DigitSums sums = digit < kDigits ? group_.collect() : DigitSums{};
        const uint32_t start = memory_.row_sum.before(sums.in_row);
        if (digit < kDigits) {
            memory_.shifts[digit] = start + sums.in_earlier_tiles - start_in_tile;
            memory_.starts[digit + 1] = start + sums.in_row;
        }
        if (digit == 0)
            memory_.starts[0] = 0;
        return sums;
    }

    // ---- One pass into buckets

    __device__ Rank in_range(Rank bits) const
    {
        return Order::kStable ? bits & params_.bit_range : bits;
    }

    __device__ bool find_sampled_digits(const Ruler<Rank> &ruler)
    {
        if (!ruler.is_usable())
            return false;
        const uint32_t allowed =
            params_.buckets.longest * blockDim.x / row_length(); // of the sample
        const bool is_dense = memory_.dense_steps.fit(ruler.place_of(in_range(sample_)), allowed);
        const auto step_of = [&](Rank bits) {
            const uint32_t place = ruler.place_of(in_range(bits));
            return is_dense ? memory_.dense_steps.step_at(place)
                            : place >> (kPlaceBits - kDigitBits);
        };
        const Spread spread = memory_.pivots.choose(
            params_.order.rank(sample_), step_of(sample_), max(allowed / kHeavyKeysInBucket, 2u),
            allowed + allowed / 2 + kSampleSlack, memory_.is_one_key);
        if (spread == Spread::kEven)
            tile_.find_digits(step_of);
        if (spread == Spread::kHeavyKeys)
            tile_.find_digits([&](Rank bits) {
                return memory_.pivots.digit(params_.order.rank(bits), step_of(bits));
            });
        return spread != Spread::kCrowded;
    }

    __device__ bool find_split_digits()
    {
        if (row_length() < kDigits || memory_.pivots.saw_clump())
            return false;
        const int each =
            min(divide_up<uint32_t>(kLongestBucketSamples * share_.most, params_.buckets.longest),
                kLanes);
        const SampleSource source(params_.buffers.input, 0, row_length(), each * group_.size());
        __syncthreads();
        memory_.splitters.choose(
            group_, each,
            [&](int number) { return params_.order.rank(input_key(source.place_of(number))); },
            in_global<Rank>(params_.buffers.spare.keys) + out_start(), memory_.is_one_key);
        params_.order.with_ranks([&](auto rank_of) {
            tile_.find_digits([&](Rank bits) { return memory_.splitters.digit(rank_of(bits)); });
        });
        return true;
    }

    // Samples only say whether digits are worth trying. The counts decide.
    __device__ bool partition()
    {
        const Ruler<Rank> ruler(params_.keys_only_order, in_range(sample_), memory_.extremes);
#pragma unroll 1
        for (int splits = 0; splits <= kHasSplitters<Order>; splits++) {
            if (ruler.varying_bits() <=
                (splits ? params_.most_unsplit_bits : params_.most_bytewise_bits))
                break;
            if ((splits ? find_split_digits() : find_sampled_digits(ruler)) && move_to_buckets())
                return true;
        }
        return false;
    }

    __device__ bool move_to_buckets()
    {
        __syncthreads();
        const uint32_t bucket = order_tile(Order::kStable, false).in_row;
        if (__syncthreads_or(bucket > params_.buckets.longest &&
                             !memory_.is_one_key[threadIdx.x])) {
            group_.sync();
            return false;
        }
        tile_.store(params_.buffers.output, out_start(), memory_.shifts);
        if (warp_index() == warp_count() - 1)
            list_buckets();
        if constexpr (KeepsBuckets)
            group_.sync([&] { return memory_.own_bucket_count > 0; });
        return true;
    }

    // The warp finds the first digit from `first` on for which `stops` holds, or kDigits.
    template <class Predicate>
    __device__ static int find_digit(int first, Predicate stops)
    {
        for (;; first += kLanes) {
            const int digit = first + lane_index();
            if (const unsigned lanes = __ballot_sync(kAllLanes, digit >= kDigits || stops(digit)))
                return first + __ffs(lanes) - 1;
        }
    }

    __device__ void list_bucket(DigitRange digits) const
    {
        if constexpr (KeepsBuckets) {
            memory_.own_buckets[memory_.own_bucket_count++] = digits;
        } else {
            const uint64_t start = out_start() + memory_.starts[digits.first];
            const Spans &buckets = params_.buckets;
            buckets.list[atomicAdd(buckets.listed, 1)] = {start, start, memory_.length_of(digits)};
        }
    }

    // Lists the buckets whose middles lie in this block's share, joining as many as fit a block.
    __device__ void list_buckets() const
    {
        const Spans &buckets = params_.buckets;
        const int *starts = memory_.starts;
        const auto middle = [&](int digit) { return (starts[digit] + starts[digit + 1]) / 2; };
        int first = find_digit(0, [&](int digit) { return middle(digit) >= share_.begin; });
        const int end = find_digit(
            first, [&](int digit) { return middle(digit) >= share_.begin + share_.length; });
        while (first < end) {
            const int next = find_digit(first, [&](int digit) {
                return digit == end || memory_.is_one_key[digit] ||
                       starts[digit + 1] - starts[first] > buckets.longest;
            });
            if (starts[next] > starts[first] && lane_index() == 0)
                list_bucket({uint8_t(first), uint8_t(next - 1)});
            first = max(next, first + 1);
        }
    }

    // ---- A pass for each byte

    // Returns the bits in which this thread's ranks differ from the row's first.
    __device__ Rank find_byte_digits(int byte)
    {
        const Rank first = params_.order.rank(memory_.first_key);
        Rank varied = 0;
        params_.order.with_ranks([&](auto rank_of) {
            tile_.find_digits([&](Rank bits) {
                const Rank rank = rank_of(bits);
                varied |= rank ^ first;
                return uint32_t(rank >> byte * kDigitBits) % kDigits;
            });
        });
        return varied;
    }

    __device__ void note_varied_bytes(Rank varied)
    {
        uint32_t bytes = 0;
#pragma unroll
        for (int byte = 0; byte < int(sizeof(Rank)); byte++)
            bytes |= __any_sync(kAllLanes, uint8_t(varied >> byte * kDigitBits)) ? 1 << byte : 0;
        if (lane_index() == 0)
            atomicOr(&memory_.varied_in_tile, bytes);
    }

    // Orders the tile by one byte. If `learns`, the grid group also finds the bytes that vary in
    // the row: digit b's flag stands for byte b. Ends with a barrier.
    __device__ void order_by_byte(int byte, bool stably, bool learns)
    {
        const Rank varied = find_byte_digits(byte);
        if (learns)
            note_varied_bytes(varied);
        __syncthreads();
        const bool varies = warp_index() == 0 && memory_.varied_in_tile >> lane_index() & 1;
        const uint32_t flags = __ballot_sync(kAllLanes, order_tile(stably, varies).is_flagged);
        if (threadIdx.x == 0)
            memory_.varied_in_row = flags;
        __syncthreads();
    }

    // Equal keys take one pass, as a copy.
    __device__ void sort_by_bytes()
    {
        const int lowest = Order::kStable ? 0 : params_.order.width.spare_bits() / kDigitBits;
        uint32_t bytes_left = 0;
        bool has_moved = false;
#pragma unroll 1
        for (int byte = lowest;; byte = __ffs(bytes_left) - 1) {
            order_by_byte(byte, Order::kStable || has_moved, byte == lowest);
            if (byte == lowest)
                bytes_left = max(memory_.varied_in_row >> lowest, 1u) << lowest;
            if (!(bytes_left >> byte & 1)) {
                group_.sync();
                continue;
            }
            const Arrays &to =
                __popc(bytes_left) % 2 ? params_.buffers.output : params_.buffers.spare;
            tile_.store(to, out_start(), memory_.shifts);
            bytes_left &= bytes_left - 1;
            if (!bytes_left)
                return;
            group_.sync();
            tile_.load(to, out_start());
            has_moved = true;
        }
    }

    const GridGroupParams<Order> &params_;
    GridGroupMemory<Rank> &memory_;
    const Share &share_;
    GridGroup group_;
    StagedTile<Rank, Order::kStable> tile_;
    Rank first_key_;
    Rank sample_ = 0;
};

} // namespace sortbench::sorting
