// Bitonic sort of any length.
//
// Each merge starts by comparing mirrored halves, so every comparator puts the smaller word first.
// Words past the end of a row can then be taken as larger than all others and never stored.
// A thread holds 2^bits words, so one trip to memory does `bits` strides: through shared memory for
// strides within a tile, and through a working array for longer ones. Keys with values are sorted
// with their positions, which makes the sort stable, and gathered at the end.

#include "kernels/cuda/sort/network.cuh"
#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreadBits = 8;
constexpr int kThreads = 1 << kThreadBits;

template <class Order>
struct Bitonic {
    using Word = typename Words<Order>::Word;
    static constexpr int kBits = sizeof(Word) == 4 ? 5 : sizeof(Word) == 8 ? 4 : 3;
    static constexpr int kWords = 1 << kBits;
    static constexpr int kTileBits = kThreadBits + kBits;
    static constexpr int kTileWords = 1 << kTileBits;

    Order order;
    Tiles tiles;
    Arrays input;
    Arrays output;
    int value_bytes;
    Word *work;

    __device__ static Word padding()
    {
        return Words<Order>::join(kAllBits<typename Order::Rank>, UINT32_MAX);
    }
};

// Does the strides 2^top down to 2^(top - steps + 1) on one group of words. The group's places
// differ in the kBits bits that end at `top`, which is at least kBits - 1.
template <class Plan, class Load, class Store>
__device__ void exchange(uint32_t group, int top, int steps, bool starts_merge, Load load,
                         Store store)
{
    constexpr int kWords = Plan::kWords;
    const int low_bits = top + 1 - Plan::kBits;
    const uint32_t low_mask = (1u << low_bits) - 1;
    const uint32_t lower = (group & ~low_mask) << Plan::kBits | (group & low_mask);
    const uint32_t upper = starts_merge ? lower ^ low_mask : lower;
    const auto place = [&](int item) {
        return (item < kWords / 2 ? lower : upper) + (uint32_t(item) << low_bits);
    };

    typename Plan::Word words[kWords];
#pragma unroll
    for (int item = 0; item < kWords; item++)
        words[item] = load(place(item));
    if (starts_merge) {
#pragma unroll
        for (int item = 0; item < kWords / 2; item++)
            order_pair(words[item], words[kWords - 1 - item]);
    } else {
        order_at_stride<kWords / 2>(words);
    }
    order_from_stride<kWords / 4>(words, steps - 1);
#pragma unroll
    for (int item = 0; item < kWords; item++)
        store(place(item), words[item]);
}

template <class Order>
class TileSorter {
public:
    using Plan = Bitonic<Order>;
    using Word = typename Plan::Word;
    static constexpr int kSharedWords = Plan::kTileWords + kThreads;

    __device__ TileSorter(const Plan &plan, const Tile &tile, Word *shared)
        : plan_(plan), row_start_(tile.row_start), begin_(tile.index << Plan::kTileBits),
          length_(int(min(tile.row_length - begin_, uint64_t(Plan::kTileWords)))), shared_(shared)
    {
    }

    __device__ void sort_input()
    {
        const Order &order = plan_.order;
        load([&](int place) {
            const auto bits = order.width.load(plan_.input.keys, row_start_ + begin_ + place);
            return Words<Order>::join(order.rank(bits), begin_ + place);
        });
        Word words[Plan::kWords];
#pragma unroll
        for (int item = 0; item < Plan::kWords; item++)
            words[item] = at(threadIdx.x * Plan::kWords + item);
        sort_registers(words);
#pragma unroll
        for (int item = 0; item < Plan::kWords; item++)
            at(threadIdx.x * Plan::kWords + item) = words[item];
        __syncthreads();
        for (int top = Plan::kBits; 1 << top < length_; top++)
            merge_from(top, true);
    }

    __device__ void finish_merge()
    {
        load([&](int place) { return plan_.work[row_start_ + begin_ + place]; });
        merge_from(Plan::kTileBits - 1, false);
    }

    __device__ void store(bool is_sorted)
    {
#pragma unroll 4
        for (int place = threadIdx.x; place < length_; place += kThreads) {
            if (is_sorted)
                write_output(row_start_ + begin_ + place, at(place));
            else
                plan_.work[row_start_ + begin_ + place] = at(place);
        }
        __syncthreads();
    }

private:
    __device__ Word &at(uint32_t place)
    {
        return shared_[place + (place >> Plan::kBits)];
    }

    template <class Read>
    __device__ void load(Read read)
    {
#pragma unroll 8
        for (int item = 0; item < Plan::kWords; item++) {
            const int place = item * kThreads + threadIdx.x;
            at(place) = place < length_ ? read(place) : Plan::padding();
        }
        __syncthreads();
    }

    // The first trip takes the odd strides, so that the last ends at stride 1.
    __device__ void merge_from(int top, bool starts_merge)
    {
#pragma unroll 1
        for (int steps = top % Plan::kBits + 1; top >= 0; top -= steps, steps = Plan::kBits) {
            exchange<Plan>(
                threadIdx.x, top, steps, starts_merge, [&](uint32_t place) { return at(place); },
                [&](uint32_t place, Word word) { at(place) = word; });
            starts_merge = false;
            __syncthreads();
        }
    }

    __device__ void write_output(uint64_t to, Word word) const
    {
        const auto &width = plan_.order.width;
        if constexpr (Order::kStable) {
            const uint32_t position = Words<Order>::position(word);
            width.store(plan_.output.keys, to, width.load(plan_.input.keys, row_start_ + position));
            move_value(plan_.value_bytes, plan_.input, row_start_, position, plan_.output, to);
        } else {
            width.store(plan_.output.keys, to, plan_.order.bits(word));
        }
    }

    const Plan &plan_;
    uint64_t row_start_;
    uint32_t begin_;
    int length_;
    Word *shared_;
};

// Leaves runs of 2^run_bits words sorted: whole tiles, or runs whose long strides are done.
template <class Order>
__global__ void __launch_bounds__(kThreads, 3) short_strides(Bitonic<Order> plan, int run_bits)
{
    __shared__ typename Bitonic<Order>::Word shared[TileSorter<Order>::kSharedWords];
    await_earlier_kernels();
    const uint64_t count = plan.tiles.count();
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const Tile tile = plan.tiles[number];
        TileSorter<Order> sorter(plan, tile, shared);
        if (run_bits == plan.kTileBits)
            sorter.sort_input();
        else if (tile.row_length > uint64_t(1) << (run_bits - 1))
            sorter.finish_merge();
        else
            continue;
        sorter.store(tile.row_length <= uint64_t(1) << run_bits);
    }
}

template <class Order>
__global__ void __launch_bounds__(kThreads, 3)
    long_strides(Bitonic<Order> plan, int run_bits, int top, int steps)
{
    using Plan = Bitonic<Order>;
    await_earlier_kernels();
    const uint64_t count = plan.tiles.count();
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const Tile tile = plan.tiles[number];
        if (tile.row_length <= uint64_t(1) << (run_bits - 1))
            continue;
        auto *row = plan.work + tile.row_start;
        const uint32_t last = uint32_t(tile.row_length - 1);
        // The groups span the next power of two, which is up to twice the row's tiles.
        const uint32_t spanned_tiles = 1u << (bit_width(last) - Plan::kTileBits);
#pragma unroll 1
        for (uint32_t index = tile.index; index < spanned_tiles; index += tile.row_tiles)
            exchange<Plan>(
                index * kThreads + threadIdx.x, top, steps, top == run_bits - 1,
                [&](uint32_t place) { return place <= last ? row[place] : Plan::padding(); },
                [&](uint32_t place, typename Plan::Word word) {
                    if (place <= last)
                        row[place] = word;
                });
    }
}

template <class Order>
cudaError_t run_network(const Job &job, Scratch &scratch, const Order &order)
{
    using Plan = Bitonic<Order>;
    const int row_bits = bit_width(job.problem.n - 1);
    Plan plan = {order, take_tiles(job, scratch, Plan::kTileWords), input_of(job), output_of(job),
                 value_bytes_of(job)};
    const bool works_in_output = job.problem.key_bytes == sizeof *plan.work && !Order::kStable;
    if (works_in_output)
        plan.work = static_cast<typename Plan::Word *>(job.out_keys);
    else if (row_bits > Plan::kTileBits)
        plan.work = scratch.take<typename Plan::Word>(job.problem.items);
    if (scratch.sizing())
        return cudaSuccess;

    const LaunchShape shape = early_start(plan.tiles.most, kThreads);
    SB_CUDA_TRY(list_tiles(job, plan.tiles));
    SB_CUDA_TRY(launch_resident(job, short_strides<Order>, shape, plan, int(Plan::kTileBits)));
    for (int run_bits = Plan::kTileBits + 1; run_bits <= row_bits; run_bits++) {
        for (int top = run_bits - 1; top >= Plan::kTileBits; top -= Plan::kBits) {
            const int steps = std::min(top + 1 - Plan::kTileBits, int(Plan::kBits));
            SB_CUDA_TRY(
                launch_resident(job, long_strides<Order>, shape, plan, run_bits, top, steps));
        }
        SB_CUDA_TRY(launch_resident(job, short_strides<Order>, shape, plan, run_bits));
    }
    return cudaSuccess;
}

cudaError_t bitonic_rows(const Job &job, Scratch &scratch)
{
    return with_order(job, [&](auto order) { return run_network(job, scratch, order); });
}

} // namespace
} // namespace sortbench::sorting

cudaError_t sortbench::bitonic_sort(const Job &job, Scratch &scratch)
{
    return sorting::sort_along_rows(job, scratch, sorting::bitonic_rows);
}
