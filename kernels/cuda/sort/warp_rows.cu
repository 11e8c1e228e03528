// cuda/warp: sorts short rows in registers: one read and one write. A row has up to 256 keys.
//
// A warp has kLongestWarpRow slots, shared out among its rows in powers of two. Each lane sorts its
// own words with a network, and the lanes of a row merge theirs with bitonic shuffles. Shared
// memory only turns coalesced stripes into each lane's stretch and back.
//
// Where a word would be wider than 32 bits, the keys' top bits are tried first.

#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/steps.cuh"
#include "kernels/cuda/sort/words.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kWarps = 4;
constexpr int kSlots = kLongestWarpRow;

struct WarpRows {
    RowList rows;
    Rows all_rows;
    Arrays from;
    Arrays to;
    int value_bytes;
    int row_bits; // a row has 2^row_bits slots
    bool tries_top_bits;

    template <bool IsPadded>
    __device__ Span span_of(uint64_t number) const
    {
        if (IsPadded)
            return all_rows[rows.list ? rows.list[number] : number];
        if (!rows.list)
            return {number * rows.longest, 0, rows.longest};
        const int64_t *bounds = all_rows.offsets + rows.list[number];
        return {uint64_t(bounds[0]), 0, uint64_t(bounds[1] - bounds[0])};
    }

    // The warp asks for the keys of some dense rows.
    __device__ void prefetch(uint64_t first, uint32_t count, uint32_t key_bytes) const
    {
        const uint32_t row_bytes = rows.longest * key_bytes;
        const uint32_t at = lane_index() * kLineBytes;
        if (at < count * row_bytes)
            prefetch_line(static_cast<const char *>(from.keys) + first * row_bytes + at);
    }
};

struct Stretch {
    uint64_t start;
    uint32_t length;
};

// Padded so that neither stripes nor stretches meet bank conflicts.
template <class T>
struct Slots {
    T padded[kSlots + kSlots / kLanes];

    __device__ T &operator[](int slot)
    {
        return padded[slot + slot / kLanes];
    }
};

template <class Rank>
struct alignas(16) WarpMemory {
    Stretch spans[kLanes];
    Slots<Rank> keys;
    uint64_t values[kSlots];
    uint8_t positions[kSlots];
};

template <class Order>
struct LaneWords : Words<Order> {
};

// Where FP64 has a fast pipe of its own, it compares a rank and its slot in one instruction rather
// than two, and leaves the integer pipe to the moves. Small positive doubles order as their bits.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
template <>
struct LaneWords<StableOrder<uint32_t>> {
    using Word = double;

    __device__ static Word join(uint32_t rank, uint32_t slot)
    {
        return __longlong_as_double(int64_t(rank) * kSlots + slot);
    }

    __device__ static uint32_t position(Word word)
    {
        return uint32_t(__double_as_longlong(word)) % kSlots;
    }
};
#endif

template <class Order>
class WarpSorter {
public:
    using Rank = typename Order::Rank;

    __device__ WarpSorter(const WarpRows &rows, const Order &order, WarpMemory<Rank> &memory)
        : rows_(rows), order_(order), memory_(memory), column_mask_((1 << rows.row_bits) - 1)
    {
#pragma unroll
        for (int item = 0; item < kLaneWords; item++) {
            const int slot = item * kLanes + lane_index();
            const Stretch span = memory.spans[slot >> rows.row_bits];
            is_real_[item] = uint32_t(slot & column_mask_) < span.length;
            places_[item] = span.start + (slot & column_mask_);
        }
    }

    __device__ void load()
    {
        Rank bits[kLaneWords] = {};
        order_.width.with_type([&](auto key) {
            const auto *keys = in_global<decltype(key)>(rows_.from.keys);
            each([&](int item, int) { bits[item] = order_.width.widen(keys[places_[item]]); });
        });
        if (Order::kStable && rows_.from.values)
            with_value_width(rows_.value_bytes,
                             [&](auto value) { load_values<decltype(value)>(); });
        each([&](int item, int slot) { memory_.keys[slot] = bits[item]; });
        __syncwarp();
    }

    // Top bits are not tried while they have failed too often of late.
    __device__ void sort(int &doubt)
    {
        const bool tries = kKeepsPositions && rows_.tries_top_bits && doubt < kMostDoubt;
        const bool is_sorted = tries && sort_by_top_bits();
        doubt = tries && !is_sorted ? doubt + kDoubtOfFailure : max(doubt - 1, 0);
        if (!is_sorted)
            sort_by_whole_ranks();
        __syncwarp();
    }

    // Moves the places from the input to the output.
    __device__ void aim_at(uint64_t out_start_of_lane)
    {
#pragma unroll
        for (int item = 0; item < kLaneWords; item++) {
            const int slot = item * kLanes + lane_index();
            places_[item] = __shfl_sync(kAllLanes, out_start_of_lane, slot >> rows_.row_bits) +
                            (slot & column_mask_);
        }
    }

    __device__ void store(bool writes_keys)
    {
        int origins[kLaneWords] = {};
        each([&](int item, int slot) {
            origins[item] = kKeepsPositions ? memory_.positions[slot] : slot;
        });
        order_.width.with_type([&](auto key) {
            using Key = decltype(key);
            if (!writes_keys)
                return;
            each([&](int item, int) {
                in_global<Key>(rows_.to.keys)[places_[item]] =
                    order_.width.template narrow<Key>(memory_.keys[origins[item]]);
            });
        });
        if (Order::kStable)
            with_value_width(rows_.value_bytes,
                             [&](auto value) { store_values<decltype(value)>(origins); });
        __syncwarp();
    }

private:
    static constexpr bool kKeepsPositions = Order::kStable || sizeof(Rank) == 8;

    __device__ int stretch() const
    {
        return lane_index() * kLaneWords;
    }

    // How many of the slots from this lane's stretch on hold keys of its row.
    __device__ int real_slots() const
    {
        return int(memory_.spans[stretch() >> rows_.row_bits].length) - (stretch() & column_mask_);
    }

    // Slots without a key get the last rank.
    template <class SlotOf>
    __device__ void read_ranks(Rank (&ranks)[kLaneWords], SlotOf slot_of) const
    {
        const int real = real_slots();
        order_.with_ranks([&](auto rank_of) {
#pragma unroll
            for (int item = 0; item < kLaneWords; item++)
                ranks[item] = rank_of(memory_.keys[slot_of(item)]);
        });
#pragma unroll
        for (int item = 0; item < kLaneWords; item++)
            ranks[item] = item < real ? ranks[item] : kAllBits<Rank>;
    }

    template <class Word>
    __device__ void sort_words(Word (&words)[kLaneWords]) const
    {
        sort_sub_warp(words, (column_mask_ + 1) / kLaneWords);
    }

    // Sorts 32-bit words, half the work of wider ones: a key's column under as many of its top bits
    // as fit. Returns whether those were enough.
    __device__ bool sort_by_top_bits()
    {
        const int real = real_slots();
        Rank ranks[kLaneWords];
        read_ranks(ranks, [&](int item) { return stretch() + item; });
        Extremes<Rank> range;
#pragma unroll
        for (int item = 0; item < kLaneWords; item++) {
            if (item < real)
                range.include(ranks[item]);
        }
        const Rank smallest = warp_min(range.smallest);
        const int dropped =
            max(0, bit_width(Rank(warp_max(range.largest) - smallest)) + rows_.row_bits - 32);

        uint32_t words[kLaneWords];
#pragma unroll
        for (int item = 0; item < kLaneWords; item++) {
            const uint32_t top = item < real ? (ranks[item] - smallest) >> dropped : UINT32_MAX;
            words[item] = (top << rows_.row_bits) + (stretch() & column_mask_) + item;
        }
        sort_words(words);

        const auto origin = [&](int item) {
            return (stretch() & ~column_mask_) | (words[item] & column_mask_);
        };
#pragma unroll
        for (int item = 0; item < kLaneWords; item++)
            memory_.positions[stretch() + item] = origin(item);
        if (dropped == 0)
            return true;
        read_ranks(ranks, origin);
        return is_in_order(ranks);
    }

    __device__ bool is_in_order(const Rank (&ranks)[kLaneWords]) const
    {
        const Rank before = __shfl_up_sync(kAllLanes, ranks[kLaneWords - 1], 1);
        bool in_order = (stretch() & column_mask_) == 0 || before <= ranks[0];
#pragma unroll
        for (int item = 1; item < kLaneWords; item++)
            in_order &= ranks[item - 1] <= ranks[item];
        return __all_sync(kAllLanes, in_order);
    }

    __device__ void sort_by_whole_ranks()
    {
        Rank ranks[kLaneWords];
        __syncwarp();
        read_ranks(ranks, [&](int item) { return stretch() + item; });
        typename LaneWords<Order>::Word words[kLaneWords];
#pragma unroll
        for (int item = 0; item < kLaneWords; item++)
            words[item] = LaneWords<Order>::join(ranks[item], stretch() + item);
        sort_words(words);
#pragma unroll
        for (int item = 0; item < kLaneWords; item++) {
            const int slot = stretch() + item;
            if constexpr (Order::kStable) {
                memory_.positions[slot] = LaneWords<Order>::position(words[item]);
            } else {
                memory_.keys[slot] = order_.bits(words[item]);
                if (kKeepsPositions)
                    memory_.positions[slot] = slot;
            }
        }
    }

    template <class Action>
    __device__ void each(Action action) const
    {
#pragma unroll
        for (int item = 0; item < kLaneWords; item++) {
            if (is_real_[item])
                action(item, item * kLanes + lane_index());
        }
    }

    template <class Value>
    __device__ void load_values()
    {
        const auto *from = in_global<Value>(rows_.from.values);
        Value values[kLaneWords] = {};
        each([&](int item, int) { values[item] = from[places_[item]]; });
        each([&](int item, int slot) {
            reinterpret_cast<Value *>(memory_.values)[slot] = values[item];
        });
    }

    template <class Value>
    __device__ void store_values(const int (&origins)[kLaneWords])
    {
        const auto *staged = reinterpret_cast<const Value *>(memory_.values);
        each([&](int item, int) {
            in_global<Value>(rows_.to.values)[places_[item]] =
                rows_.from.values ? staged[origins[item]] : Value(origins[item] & column_mask_);
        });
    }

    const WarpRows &rows_;
    const Order &order_;
    WarpMemory<Rank> &memory_;
    int column_mask_;
    bool is_real_[kLaneWords];
    uint64_t places_[kLaneWords];
};

// Wider items keep memory busy by themselves, and are slowed by it.
template <class Order>
constexpr bool kPrefetches = std::is_same_v<Order, KeysOnlyOrder<uint32_t>>;

// Padded calls have a kernel of their own, since even a few more instructions slow this one.
template <class Order, bool IsPadded>
__global__ void __launch_bounds__(kWarps *kLanes, 7) sort_warp_rows(WarpRows rows, Order order)
{
    __shared__ WarpMemory<typename Order::Rank> memories[kWarps];
    auto &memory = memories[warp_index()];
    await_earlier_kernels();

    const uint64_t count = rows.rows.list ? *rows.rows.listed : rows.rows.most;
    const int warp_rows = kSlots >> rows.row_bits;
    const uint64_t step = uint64_t(gridDim.x) * kWarps * warp_rows;
    int doubt = 0;
    for (uint64_t first = uint64_t(blockIdx.x * kWarps + warp_index()) * warp_rows;
         __any_sync(kAllLanes, first < count); first += step) {
        const uint64_t number = first + lane_index();
        Span span = {};
        if (lane_index() < warp_rows) {
            span = number < count ? rows.span_of<IsPadded>(number) : Span{};
            memory.spans[lane_index()] = {span.from, uint32_t(span.length)};
        }
        __syncwarp();
        if (kPrefetches<Order> && !IsPadded && !rows.rows.list && first + step + warp_rows <= count)
            rows.prefetch(first + step, warp_rows, order.width.bytes);
        WarpSorter<Order> sorter(rows, order, memory);
        sorter.load();
        sorter.sort(doubt);
        if constexpr (IsPadded)
            sorter.aim_at(span.to);
        sorter.store(!IsPadded || rows.to.keys);
    }
}

} // namespace

void sort_in_warps(const Job &job, Plan &plan, const RowList &list)
{
    const int row_bits = bit_width(std::max<uint32_t>(list.longest, kLaneWords) - 1);
    const WarpRows rows = {list,
                           rows_of(job),
                           input_of(job),
                           output_of(job),
                           value_bytes_of(job),
                           row_bits,
                           job.problem.key_bytes != 4 || list.longest > kLongestPlainWarpRow};
    plan.note_branch(row_bits);
    const uint64_t blocks = divide_up<uint64_t>(list.most, kWarps * kSlots >> row_bits);
    const bool is_padded = needed_capabilities(job.problem) & ~SB_TAKES_BIT_RANGE;
    with_order(job, [&](auto order) {
        using Order = decltype(order);
        plan.launch(is_padded ? sort_warp_rows<Order, true> : sort_warp_rows<Order, false>,
                    {blocks, kWarps * kLanes, 0, kDependent | kPersistent}, rows, order);
    });
}

void warp_rows(const Job &job, Plan &plan)
{
    sort_in_warps(job, plan, {nullptr, nullptr, job.problem.rows, uint32_t(job.problem.n)});
}

} // namespace sortbench::sorting
