// Cuts rows into tiles: by arithmetic for dense rows, by a list made on the device for uneven ones.
#pragma once

#include "kernels/cuda/sort/rows.cuh"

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
        return std::min(problem.rows, key_count(problem) / (above + 1));
    }
};

struct Tile {
    Span row;
    uint64_t packed_start; // of the row, were there no strides or starts
    uint32_t index;        // within the row, whose tiles have consecutive numbers
    uint32_t row_tiles;
};

struct Tiles {
    Rows rows;
    Tile *list; // null unless the rows are uneven
    unsigned long long *listed;
    uint64_t most; // exact for dense rows
    uint64_t longest_row;
    uint32_t most_per_row;
    int items;
    int fewest_items; // a lone window is spread over as many tiles as leave this many to each
    bool is_lone_window;
    Lengths lengths;

    __device__ uint64_t count() const
    {
        return list ? *listed : is_lone_window ? window_tiles() : most;
    }

    __device__ Tile operator[](uint64_t number) const
    {
        if (list)
            return list[number];
        if (is_lone_window)
            return {rows[0], 0, uint32_t(number), window_tiles()};
        const uint64_t row = number < most_per_row ? 0 : number / most_per_row;
        return {{row * rows.stride, row * rows.out_stride, rows.n},
                row * rows.n,
                uint32_t(number - row * most_per_row),
                most_per_row};
    }

private:
    __device__ uint32_t window_tiles() const
    {
        const uint32_t length = rows.windows.of(0, rows.n).length;
        return lengths.hold(length) ? min(divide_up<uint32_t>(length, fewest_items), most_per_row)
                                    : 0;
    }
};

// The items in a tile of a device-wide pass. Tiles shrink until they fit the device, and then until
// they come in whole waves. They are odd multiples of a step, or perfectly regular keys would start
// every digit's run in the same bank.
template <class SharedBytes>
uint32_t tile_items_for(const Job &job, int thread_items, SharedBytes shared_bytes)
{
    constexpr uint32_t kStep = 128;
    const DeviceLimits &device = job.device;
    const auto bytes = [&](uint32_t items) {
        return int(shared_bytes(items) + kStaticSharedBytes);
    };
    uint32_t most = kPassThreads * thread_items - kStep;
    while (bytes(most) > device.shared_bytes_per_block)
        most -= 2 * kStep;
    const uint64_t blocks =
        device.multiprocessors *
        std::min(device.shared_bytes_per_multiprocessor / bytes(most), kPassBlocks);
    const uint64_t waves = divide_up(key_count(job.problem), blocks * most);
    const uint64_t items =
        std::max(divide_up(key_count(job.problem), blocks * waves), kFewestTileItems);
    return (divide_up(uint32_t(items), kStep) | 1) * kStep;
}

Tiles take_tiles(const Job &job, Plan &plan, int tile_items, Lengths lengths = {});

// Does nothing unless the rows are uneven.
void list_tiles(const Job &job, Plan &plan, const Tiles &tiles);

} // namespace sortbench::sorting
