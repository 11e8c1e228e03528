// The sorts that strategies are put together from. All take rows that are contiguous (inner is 1).
// Dense rows may have strides and windows, except in the bitonic sort.
#pragma once

#include "kernels/cuda/sort/strategies.cuh"
#include "kernels/cuda/sort/tiles.cuh"

namespace sortbench::sorting {

using SortFunction = void (*)(const Job &job, Plan &plan);

// Runs `sort` on the job, through a transposed copy if its rows are strided.
void sort_along_rows(const Job &job, Plan &plan, SortFunction sort);

// ---- Rows that fit on chip

// Rows by their numbers, or every row if `list` is null.
struct RowList {
    uint32_t *list;
    unsigned long long *listed;
    uint64_t most;
    uint32_t longest;
};

enum class BlockMethod {
    kQuickest,      // by interpolation or by digits, whichever suits the keys
    kInterpolating, // quicker where a block has only a bucket or two
    kMerging
};

inline bool is_small(const Job &job)
{
    return key_count(job.problem) <= kMostSmallJobItems.on(job.device);
}

// The most threads that a block sort can have on this device, and the items they hold.
int block_sort_threads(const Job &job);
uint32_t longest_block_row(const Job &job);

void sort_in_warps(const Job &job, Plan &plan, const RowList &rows);
void sort_in_blocks(const Job &job, Plan &plan, const Spans &spans, BlockMethod method,
                    const Arrays &from);

// Sorts the rows that fit a block, each in the smallest group of threads that holds it.
void sort_short_uneven_rows(const Job &job, Plan &plan, BlockMethod method);

// Sorts the rows that fit a block, dense or ragged.
template <BlockMethod Method = BlockMethod::kQuickest>
void block_rows(const Job &job, Plan &plan)
{
    if (job.problem.ragged)
        sort_short_uneven_rows(job, plan, Method);
    else
        sort_in_blocks(job, plan, every_row(job), Method, input_of(job));
}

// Dense rows of up to kLongestWarpRow keys.
void warp_rows(const Job &job, Plan &plan);

// Dense rows, with fewer than 2^31 keys in all. The work grows with the square of their length.
void tally_rows(const Job &job, Plan &plan);

// ---- Longer rows

uint64_t longest_grid_group_row(const Job &job);

// They serve `radix_rows` too.
Buffers take_grid_group_buffers(const Job &job, Plan &plan);

// `length_left` gets the length of a lone window that `lengths` leaves out, and otherwise 0.
void grid_group_rows(const Job &job, Plan &plan, const Buffers &buffers, Lengths lengths,
                     int32_t *length_left = nullptr);

void grid_group_all_rows(const Job &job, Plan &plan);

// With `predicate` it is a predicated fallback: it does nothing unless that is nonzero when it
// runs.
void radix_rows(const Job &job, Plan &plan, const Buffers &buffers, Lengths lengths,
                const uint32_t *predicate = nullptr);

// Under 2^32 ragged or windowed rows. Each goes to the sort for its own length, so a huge row among
// short ones has the whole device.
void ragged_rows(const Job &job, Plan &plan);

// Dense rows of 32- or 64-bit keys, shorter than kNarrowStateLimit, one after another.
void hybrid_rows(const Job &job, Plan &plan);

// Enough rows of middle length to fill the device.
bool is_batch(const Job &job);

// Dense rows of 32- or 64-bit keys that fit.
bool fits_sample_sort(const Job &job);
void sample_rows(const Job &job, Plan &plan);

// Rows shorter than 2^32.
void bitonic_rows(const Job &job, Plan &plan);

// Dense rows of 8- or 16-bit keys without values, shorter than 2^32.
void count_rows(const Job &job, Plan &plan);

} // namespace sortbench::sorting
