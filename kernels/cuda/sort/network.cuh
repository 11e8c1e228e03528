// Comparator networks over a thread's registers. They are laid out at compile time, because an
// array indexed at run time would move to local memory.
#pragma once

#include "kernels/cuda/sort/collectives.cuh"

#include <utility>

namespace sortbench::sorting {

// A 64-bit rank with the position that breaks its ties.
struct alignas(16) WideWord {
    uint64_t rank;
    uint32_t position;

    __device__ bool operator<(const WideWord &other) const
    {
        // Without short cuts, which would compile to branches that part the warp.
        return (rank < other.rank) | ((rank == other.rank) & (position < other.position));
    }
};

// What sorts a key of this order: its rank, followed by its position if it must be stable.
template <class Order>
struct Words {
    using Rank = typename Order::Rank;
    static constexpr bool kIsWide = Order::kStable && sizeof(Rank) == 8;
    using Word =
        std::conditional_t<kIsWide, WideWord, std::conditional_t<Order::kStable, uint64_t, Rank>>;

    __device__ static Word join(Rank rank, uint32_t position)
    {
        if constexpr (kIsWide)
            return {rank, position};
        else if constexpr (Order::kStable)
            return uint64_t(rank) << 32 | position;
        else
            return rank;
    }

    __device__ static uint32_t position(const Word &word)
    {
        if constexpr (kIsWide)
            return word.position;
        else
            return uint32_t(word);
    }
};

template <class Word>
__device__ void order_pair(Word &low, Word &high)
{
    if constexpr (sizeof(Word) == 4) {
        const Word smaller = min(low, high);
        high = max(low, high);
        low = smaller;
    } else if constexpr (std::is_same_v<Word, uint64_t>) {
        // In PTX and by halves, or the compiler makes this a min and a max, and compares twice.
        asm("{ .reg .b32 low0, low1, high0, high1, half0, half1; .reg .pred swap;"
            "setp.lt.u64 swap, %1, %0;"
            "mov.b64 {low0, low1}, %0;"
            "mov.b64 {high0, high1}, %1;"
            "selp.b32 half0, high0, low0, swap;"
            "selp.b32 half1, high1, low1, swap;"
            "mov.b64 %0, {half0, half1};"
            "selp.b32 half0, low0, high0, swap;"
            "selp.b32 half1, low1, high1, swap;"
            "mov.b64 %1, {half0, half1}; }"
            : "+l"(low), "+l"(high));
    } else {
        const bool swap = high < low;
        const Word smaller = swap ? high : low;
        high = swap ? low : high;
        low = smaller;
    }
}

struct Network {
    static constexpr int kMostComparators = 192;
    int size = 0;
    int low[kMostComparators] = {};
    int high[kMostComparators] = {};

    constexpr void add(int first, int second)
    {
        low[size] = first;
        high[size++] = second;
    }
};

// Batcher's merge exchange, which sorts any number of words.
constexpr Network sorting_network(int count)
{
    Network network;
    int top = 1;
    while (2 * top < count)
        top *= 2;
    for (int bit = top; bit > 0; bit /= 2) {
        for (int first = 0; first + bit < count; first++) {
            if (!(first & bit))
                network.add(first, first + bit);
        }
        for (int reach = top; reach > bit; reach /= 2) {
            for (int first = 0; first + reach - bit < count; first++) {
                if (first & bit)
                    network.add(first, first + reach - bit);
            }
        }
    }
    return network;
}

// Batcher's odd-even merge of the words before `split` with the rest. It is the network for two
// runs of 16, less the comparators that touch the missing words at either end.
constexpr Network merging_network(int split, int count)
{
    constexpr int kRun = 16;
    Network network;
    for (int stride = kRun; stride > 0; stride /= 2) {
        for (int wire = 0; wire + stride < 2 * kRun; wire++) {
            const int first = wire - (kRun - split);
            const bool compares = stride == kRun || (wire & stride);
            if (compares && first >= 0 && first + stride < count)
                network.add(first, first + stride);
        }
    }
    return network;
}

// Sorts all words if Split is 0; else merges the sorted words before Split with the sorted rest.
template <int Split, int Count>
struct NetworkFor {
    static constexpr Network kNetwork =
        Split ? merging_network(Split, Count) : sorting_network(Count);

    template <int Step>
    static constexpr int kLow = kNetwork.low[Step];
    template <int Step>
    static constexpr int kHigh = kNetwork.high[Step];
    using AllSteps = std::make_integer_sequence<int, kNetwork.size>;

    template <class Word, int... Steps>
    __device__ static void apply(Word (&words)[Count], std::integer_sequence<int, Steps...>)
    {
        (order_pair(words[kLow<Steps>], words[kHigh<Steps>]), ...);
    }
};

template <int Split, class Word, int Count>
__device__ void merge_registers(Word (&words)[Count])
{
    NetworkFor<Split, Count>::apply(words, typename NetworkFor<Split, Count>::AllSteps{});
}

template <class Word, int Count>
__device__ void sort_registers(Word (&words)[Count])
{
    merge_registers<0>(words);
}

// One step of a bitonic merge: orders each word with the one Stride after it.
template <int Stride, class Word, int Count>
__device__ void order_at_stride(Word (&words)[Count])
{
#pragma unroll
    for (int low = 0; low < Count; low++) {
        if (!(low & Stride))
            order_pair(words[low], words[low | Stride]);
    }
}

// The steps of a bitonic merge from Stride down, at most `steps` of them.
template <int Stride, class Word, int Count>
__device__ void order_from_stride(Word (&words)[Count], int steps = Count)
{
    if constexpr (Stride > 0) {
        if (steps <= 0)
            return;
        order_at_stride<Stride>(words);
        order_from_stride<Stride / 2>(words, steps - 1);
    }
}

} // namespace sortbench::sorting
