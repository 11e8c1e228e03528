// Cuts rows into tiles: by arithmetic for dense rows, by a list made on the device for ragged ones.
#pragma once

#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

// The rows that a step takes: those longer than `above`, up to `most`.
struct Lengths {
    uint64_t above = 0;
    uint64_t most = UINT64_MAX;

    __host__ __device__ bool hold(uint64_t length) const
    {
        return length > above && length <= most;
    }

    uint64_t most_rows(const sb_problem &problem) const
    {
        return std::min(problem.rows, problem.items / (above + 1));
    }
};

struct Tile {
    uint64_t row_start;
    uint64_t row_length;
    uint32_t index; // within the row, whose tiles have consecutive numbers
    uint32_t row_tiles;
};

struct Tiles {
    Tile *list; // null for dense rows
    unsigned long long *listed;
    uint64_t most; // exact for dense rows
    uint64_t longest_row;
    uint32_t most_per_row;
    int items;
    Lengths lengths;

    __device__ uint64_t count() const
    {
        return list ? *listed : most;
    }

    __device__ Tile operator[](uint64_t number) const
    {
        if (list)
            return list[number];
        const uint64_t row = number < most_per_row ? 0 : number / most_per_row;
        return {row * longest_row, longest_row, uint32_t(number - row * most_per_row),
                most_per_row};
    }
};

Tiles take_tiles(const Job &job, Scratch &scratch, int tile_items, Lengths lengths = {});

// Does nothing for dense rows.
cudaError_t list_tiles(const Job &job, const Tiles &tiles);

// Zeroes 32-bit words with a kernel, which unlike a memset lets its neighbours start early.
cudaError_t zero_words(const Job &job, void *words, uint64_t count);

} // namespace sortbench::sorting
