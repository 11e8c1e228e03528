// A job as top-k kernels see it: rows x inner lines, each with keys to read and k places to write.
#pragma once

#include "kernels/cuda/topk/row.cuh"

#include <algorithm>

namespace sortbench::topk {

// A key's rank and index. No two of a line are equal, and the output is the smallest k, in order.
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

    __device__ bool operator<(const Candidate &other) const
    {
        if constexpr (sizeof(Key) == 8)
            return rank < other.rank || (rank == other.rank && index < other.index);
        else
            return (uint64_t(rank) << 32 | index) < (uint64_t(other.rank) << 32 | other.index);
    }
};

struct Line {
    uint64_t start; // in the keys
    uint64_t length;
    uint64_t out_start;
};

// A part of a line that is no longer than kLongestRow.
template <class Key>
struct Piece {
    uint64_t first; // the index in the line of the row's key 0
    Row<Key> row;
};

inline uint64_t line_count(const sb_problem &problem)
{
    return problem.rows * problem.inner;
}

inline uint64_t typical_length(const sb_problem &problem)
{
    return std::min(problem.n, problem.items / std::max<uint64_t>(line_count(problem), 1));
}

// The most winners that a line can have, but at least 1. Only ragged rows make it differ from k.
inline uint64_t most_winners(const sb_problem &problem)
{
    return std::max<uint64_t>(std::min(problem.k, problem.n), 1);
}

inline const char *row_length_refusal(const Job &job)
{
    return job.problem.n > kLongestRow ? "rows are longer than 2^31" : nullptr;
}

template <class Key>
struct Lines {
    const Key *keys;
    const int64_t *offsets;
    Key *out_keys;
    void *out_indices;
    uint64_t count;
    uint64_t n;
    uint64_t inner;
    uint64_t k;
    KeyOrder<Key> order;
    Key padding;
    bool wide_indices;

    static Lines of(const Job &job)
    {
        const sb_problem &problem = job.problem;
        return {static_cast<const Key *>(job.keys),
                job.offsets,
                static_cast<Key *>(job.out_keys),
                job.out_values,
                line_count(problem),
                problem.n,
                problem.inner,
                problem.k,
                KeyOrder<Key>::of(problem),
                Key(0),
                problem.index_bytes == 8};
    }

    __device__ Line operator[](uint64_t line) const
    {
        if (offsets)
            return {uint64_t(offsets[line]), uint64_t(offsets[line + 1] - offsets[line]), line * k};
        if (inner == 1)
            return {line * n, n, line * k};
        const uint64_t outer = line / inner;
        const uint64_t column = line - outer * inner;
        return {outer * n * inner + column, n, outer * k * inner + column};
    }

    __device__ Row<Key> row(const Line &line) const
    {
        return Row<Key>::at(keys + line.start, inner, uint32_t(line.length), order);
    }

    __device__ Piece<Key> piece(const Line &line, uint32_t number, uint32_t pieces) const
    {
        if (pieces == 1)
            return {0, row(line)};
        constexpr uint64_t kGrain = 128 / sizeof(Key); // pieces share no cache line
        const uint64_t length = divide_up(line.length, pieces * kGrain) * kGrain;
        const uint64_t first = min(number * length, line.length);
        return {first, row({line.start + first * inner, min(length, line.length - first), 0})};
    }

    __device__ void write(const Line &line, uint64_t place, Key key, int64_t index) const
    {
        const uint64_t target = line.out_start + place * inner;
        out_keys[target] = key;
        if (wide_indices)
            static_cast<int64_t *>(out_indices)[target] = index;
        else
            static_cast<int32_t *>(out_indices)[target] = int32_t(index);
    }

    __device__ void write_winner(const Line &line, uint64_t place, Rank<Key> rank,
                                 uint64_t index) const
    {
        Key key;
        if (!recover_key(order, rank, key))
            key = keys[line.start + index * inner];
        write(line, place, key, int64_t(index));
    }

    // Fills the places that a line shorter than k has no key for.
    __device__ void pad(const Line &line, uint64_t thread, uint64_t threads) const
    {
#pragma unroll 1
        for (uint64_t place = line.length + thread; place < k; place += threads)
            write(line, place, padding, -1);
    }

    // A block writes a line's whole output from a sorted list that starts with its winners.
    __device__ void write_sorted(const Line &line, const Candidate<Key> *sorted) const
    {
        const uint32_t winners = uint32_t(min(k, line.length));
#pragma unroll 1
        for (uint32_t place = threadIdx.x; place < winners; place += blockDim.x)
            write_winner(line, place, sorted[place].rank, sorted[place].index);
        pad(line, threadIdx.x, blockDim.x);
    }
};

} // namespace sortbench::topk
