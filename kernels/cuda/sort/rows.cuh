// Where each row's keys lie, whether the rows are dense, strided, windowed or ragged.
#pragma once

#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

// A stretch to be sorted: a row, its window, or a bucket.
struct Span {
    uint64_t from; // its start in the input
    uint64_t to;   // in the outputs, and in spare arrays
    uint64_t length;
};

struct Rows {
    const int64_t *offsets;
    Windows windows;
    uint64_t count;
    uint64_t n;
    uint64_t stride;
    uint64_t out_stride;

    __device__ Span operator[](uint64_t row) const
    {
        if (offsets)
            return {uint64_t(offsets[row]), uint64_t(offsets[row]),
                    uint64_t(offsets[row + 1] - offsets[row])};
        const Window window = windows.of(row, n);
        return {row * stride + window.start, row * out_stride + window.start, window.length};
    }
};

inline Rows rows_of(const Job &job)
{
    const sb_problem &problem = job.problem;
    return {job.offsets, job.windows, problem.rows, problem.n, problem.stride, problem.out_stride};
}

// Whether rows may differ in length, which only the device knows.
inline bool has_uneven_rows(const sb_problem &problem)
{
    return problem.ragged || (has_windows(problem) && problem.rows > 1);
}

// Every row, or a list made on the device.
struct Spans {
    Rows rows;
    Span *list;
    unsigned long long *listed; // may pass `most`, but the list never does
    uint64_t most;
    uint32_t longest;

    __device__ uint64_t count() const
    {
        return list ? min(uint64_t(*listed), most) : most;
    }

    __device__ Span operator[](uint64_t number) const
    {
        return list ? list[number] : rows[number];
    }
};

inline Spans every_row(const Job &job)
{
    return {rows_of(job), nullptr, nullptr, job.problem.rows, uint32_t(job.problem.n)};
}

} // namespace sortbench::sorting
