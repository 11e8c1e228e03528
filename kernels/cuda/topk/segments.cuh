// A job as top-k kernels see it. A segment is the keys that one top-k is taken of: a row, a row's
// window, or with `inner` above 1, one strided column of a row. Each has k places to write.
#pragma once

#include "kernels/cuda/topk/view.cuh"

#include <algorithm>

namespace sortbench::topk {

// A key's rank and index. No two of a segment are equal, and the output is the smallest k, in
// order.
template <class Key>
struct alignas(2 * sizeof(Rank<Key>)) Candidate {
    static constexpr uint32_t kNoIndex = ~0u;

    uint32_t index;
    Rank<Key> rank;

    // Comes after every real one.
    __device__ static Candidate none()
    {
        return {kNoIndex, Rank<Key>(~Rank<Key>(0))};
    }

    __device__ Candidate of_partner(uint32_t lane_bits) const
    {
        return {from_partner(index, lane_bits), from_partner(rank, lane_bits)};
    }

    __device__ bool operator<(const Candidate &other) const
    {
        if constexpr (sizeof(Key) == 8)
            return (rank < other.rank) | ((rank == other.rank) & (index < other.index));
        else
            return (uint64_t(rank) << 32 | index) < (uint64_t(other.rank) << 32 | other.index);
    }
};

constexpr uint32_t kGoldenRatio = 0x9e3779b9; // its fractional part, of 2^32

// A fraction of 2^32 that follows no period in `number`.
__device__ inline uint32_t scrambled(uint32_t number)
{
    return (number + 1) * (number + 1) * kGoldenRatio;
}

struct Segment {
    uint64_t start; // in the keys
    uint64_t length;
    uint64_t out_start;
    uint32_t unread; // the length of a segment that needs no reading, whose `length` is then 0

    __device__ Segment without(LooseKeys loose) const
    {
        return {start + loose.head, length - loose.count(), out_start};
    }
};

// A part of a segment that is no longer than kLongestView.
struct Piece {
    uint64_t first; // the index in the segment of its key 0
    Segment keys;
};

inline uint64_t segment_count(const sb_problem &problem)
{
    return problem.rows * problem.inner;
}

inline uint64_t typical_length(const sb_problem &problem)
{
    return std::min(problem.n, key_count(problem) / std::max<uint64_t>(segment_count(problem), 1));
}

// The most winners that a segment can have, but at least 1. Only ragged rows make it differ from k.
inline uint64_t most_winners(const sb_problem &problem)
{
    return std::max<uint64_t>(std::min(problem.k, problem.n), 1);
}

// Whether every segment starts on a vector, in a row of whole vectors.
inline bool segments_are_aligned(const Job &job)
{
    const sb_problem &problem = job.problem;
    return !problem.ragged && problem.inner == 1 && !problem.has_starts &&
           (uintptr_t(job.keys) | (problem.n | problem.stride) * problem.key_bytes) % 16 == 0;
}

// What a strategy gets from Segments alone.
constexpr uint64_t kSegmentCapabilities = kEveryCapability & ~SB_TAKES_INDEX_ORDER;

inline const char *length_refusal(const Job &job)
{
    return job.problem.n > kLongestView ? "rows are longer than 2^31" : nullptr;
}

inline const char *block_per_segment_refusal(const Job &job)
{
    return segment_count(job.problem) > INT32_MAX ? "there are 2^31 rows or more"
                                                  : length_refusal(job);
}

template <class Key>
struct Segments {
    // What comes before a kernel's first load is in one cache line of its parameters.
    const Key *keys;
    uint64_t stride;
    uint64_t n;
    uint64_t k;
    bool are_whole_rows; // the usual case, which then takes few instructions
    bool skips_short;    // a segment no longer than k has its answer in its length
    bool wide_indices;
    uint32_t prefetched_bytes; // of a row, while its window is being read
    uint32_t prefetch_mask;    // so that the threads of any sub-warp cover their own short row
    uint64_t count;
    RankOrder<Key> order;
    Key padding;
    Windows windows;
    const int64_t *offsets;
    Key *out_keys; // null if only indices are wanted
    void *out_indices;
    uint64_t out_stride;
    uint64_t inner;
    uint64_t whole_begin; // the keys from here to whole_end fill whole aligned vectors
    uint64_t whole_end;

    static Segments of(const Job &job)
    {
        const sb_problem &problem = job.problem;
        const auto *keys = static_cast<const Key *>(job.keys);
        const LooseKeys loose = LooseKeys::of(keys, problem.items);
        const bool skips_short = problem.indices_only && !problem.sorted && problem.k <= UINT32_MAX;
        const bool prefetches =
            has_windows(problem) && key_count(problem) * sizeof(Key) <= kMostPrefetchedBytes;
        return {keys,
                problem.stride,
                problem.n,
                problem.k,
                !problem.ragged && problem.inner == 1 && !has_windows(problem) &&
                    !(skips_short && problem.n <= problem.k),
                skips_short,
                problem.index_bytes == 8,
                prefetches ? uint32_t(problem.n * sizeof(Key)) : 0,
                prefetches ? (1u << log2_up(problem.n * sizeof(Key))) - 1 : 0,
                segment_count(problem),
                RankOrder<Key>::of(problem),
                Key(0),
                job.windows,
                job.offsets,
                static_cast<Key *>(job.out_keys),
                job.out_values,
                problem.out_stride,
                problem.inner,
                loose.head,
                problem.items - loose.tail};
    }

    // The same, for kernels that take only contiguous segments, with n and k below 2^31. The
    // compiler then drops what the others need.
    __device__ Segments contiguous() const
    {
        Segments known = *this;
        known.inner = 1;
        known.n = uint32_t(n);
        known.k = uint32_t(k);
        return known;
    }

    __device__ Segment whole_row(uint64_t number) const
    {
        return {number * stride, n, number * out_stride};
    }

    __device__ Segment operator[](uint64_t number) const
    {
        return at(number, 0, 0);
    }

    // For a block that will read one of 2^shares_shift even shares of the segment.
    __device__ Segment at(uint64_t number, uint32_t share, int shares_shift) const
    {
        Segment segment = whole_row(number);
        if (are_whole_rows)
            return segment;
        if (offsets) {
            segment.start = offsets[number];
            segment.length = offsets[number + 1] - segment.start;
        } else if (inner == 1) {
            prefetch(segment.start, share, shares_shift);
            const Window window = windows.of(number, n);
            segment.start += window.start;
            segment.length = window.length;
        } else {
            const uint64_t outer = number / inner;
            const uint64_t column = number - outer * inner;
            segment.start = outer * stride + column;
            segment.out_start = outer * out_stride + column;
        }
        if (skips_short && segment.length <= k)
            return {segment.start, 0, segment.out_start, uint32_t(segment.length)};
        return segment;
    }

    // The threads ask for the first lines of the row's share.
    __device__ void prefetch(uint64_t row_start, uint32_t share, int shares_shift) const
    {
        const uint32_t bytes = prefetched_bytes >> shares_shift;
        const uint32_t line = threadIdx.x * kLineBytes & (prefetch_mask >> shares_shift);
        if (line < bytes)
            prefetch_line(reinterpret_cast<const char *>(keys + row_start) + share * bytes + line);
    }

    // Whether the aligned vectors that cover a contiguous segment reach outside the caller's
    // buffer.
    __device__ bool is_at_edge(const Segment &segment) const
    {
        return segment.start < whole_begin || segment.start + segment.length > whole_end;
    }

    __device__ View<Key> view(const Segment &segment) const
    {
        __builtin_assume(__isGlobal(keys));
        if (inner > 1 || is_at_edge(segment))
            return {keys + segment.start, inner, uint32_t(segment.length), 0, order, true};
        return View<Key>::at(keys + segment.start, uint32_t(segment.length), order);
    }

    // `number` is below loose.count().
    __device__ Candidate<Key> loose_key(const Segment &segment, LooseKeys loose,
                                        uint32_t number) const
    {
        const uint32_t index =
            number < loose.head ? number : number + uint32_t(segment.length) - loose.count();
        return {index, order.rank(keys[segment.start + index])};
    }

    __device__ Piece piece(const Segment &segment, uint32_t number, uint32_t pieces) const
    {
        if (pieces == 1)
            return {0, segment};
        constexpr uint64_t kGrain = 128 / sizeof(Key); // pieces share no cache line
        const uint64_t length = divide_up(segment.length, pieces * kGrain) * kGrain;
        const uint64_t first = min(number * length, segment.length);
        return {first, {segment.start + first * inner, min(length, segment.length - first), 0}};
    }

    __device__ void write(const Segment &segment, uint64_t place, Key key, int64_t index) const
    {
        const uint64_t target = segment.out_start + place * inner;
        if (out_keys)
            out_keys[target] = key;
        if (wide_indices)
            static_cast<int64_t *>(out_indices)[target] = index;
        else
            static_cast<int32_t *>(out_indices)[target] = int32_t(index);
    }

    __device__ void write_winner(const Segment &segment, uint64_t place, Rank<Key> rank,
                                 uint64_t index) const
    {
        Key key = 0;
        if (out_keys && !order.recover(Key(rank), key))
            key = keys[segment.start + index * inner];
        write(segment, place, key, int64_t(index));
    }

    __device__ void write_without_key(const Segment &segment, uint64_t place) const
    {
        write(segment, place, padding, place < segment.unread ? int64_t(place) : -1);
    }

    // Fills the places that a segment shorter than k has no key for.
    __device__ void pad(const Segment &segment, uint64_t thread, uint64_t threads) const
    {
#pragma unroll 1
        for (uint64_t place = segment.length + thread; place < k; place += threads)
            write_without_key(segment, place);
    }

    // 2^shares_shift blocks write a contiguous segment of at most k keys, as it is.
    __device__ void write_every_key(const Segment &segment, uint32_t share, int shares_shift) const
    {
        const uint32_t thread = share * blockDim.x + threadIdx.x;
        const uint32_t threads = blockDim.x << shares_shift;
#pragma unroll 2
        for (uint32_t index = thread; index < uint32_t(segment.length); index += threads)
            write(segment, index, keys[segment.start + index], index);
        pad(segment, thread, threads);
    }

    // A block writes a segment's whole output from a sorted list that starts with its winners.
    __device__ void write_sorted(const Segment &segment, const Candidate<Key> *sorted) const
    {
        const uint32_t winners = uint32_t(min(k, segment.length));
#pragma unroll 1
        for (uint32_t place = threadIdx.x; place < winners; place += blockDim.x)
            write_winner(segment, place, sorted[place].rank, sorted[place].index);
        pad(segment, threadIdx.x, blockDim.x);
    }
};

// Calls `action(segments, Key{})`, where Key is the unsigned type as wide as the job's keys.
template <class Action>
void with_segments(const Job &job, Action action)
{
    with_width(job.problem.key_bytes,
               [&](auto key) { action(Segments<decltype(key)>::of(job), key); });
}

} // namespace sortbench::topk
