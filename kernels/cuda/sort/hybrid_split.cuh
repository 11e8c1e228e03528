// A block groups one counted region's cells into parts, and lists each part as a bucket or as a
// region of the next level. Thread p looks after part p.
//
// Every part is smaller than its region, or is one cell and so has a far narrower range. The
// number of levels is therefore bounded for any input.
#pragma once

#include "kernels/cuda/sort/hybrid_state.cuh"

namespace sortbench::sorting {

struct SplitMemory {
    BlockSum<uint32_t> sum;
    BlockExtremes<uint32_t> extremes;
    uint32_t cuts[kDigits + 1]; // the first cell of each part
};

template <class Order>
class Splitter {
public:
    using Rank = typename Order::Rank;

    __device__ Splitter(const Hybrid<Order> &hybrid, int depth, const Region<Rank> &region)
        : hybrid_(hybrid), memory_(dynamic_shared<SplitMemory>()), depth_(depth), region_(region),
          ends_(hybrid.counters + region.counters), bucket_items_(hybrid.bucket_items())
    {
    }

    __device__ void split(Region<Rank> &stored)
    {
        if (region_.ranks.smallest == region_.ranks.largest) {
            if (threadIdx.x == 0)
                stored.move = Move::kCopy;
            if (depth_ > 0 && !hybrid_.writes_spare(depth_ - 1))
                leave_in_place();
            return;
        }
        if (region_.needs_counting())
            sum_counters();
        const uint32_t scale = cut_evenly();
        const uint32_t joined_bits = scale ? 0 : region_.cells.count > kMostTableCells;
        if (!scale) {
            cut_at_quantiles(joined_bits);
            write_table(joined_bits);
        }
        if (threadIdx.x == 0) {
            stored.move = scale ? Move::kByScaling : Move::kByTable;
            stored.scale = scale;
            stored.cells.shift += joined_bits;
            stored.cells.count >>= joined_bits;
        }
        if (threadIdx.x < kDigits)
            list_part(memory_.cuts[threadIdx.x], memory_.cuts[threadIdx.x + 1]);
    }

private:
    static constexpr int kBatch = 4; // vectors that a thread reads at once

    __device__ uint4 *vectors() const
    {
        return reinterpret_cast<uint4 *>(ends_);
    }

    __device__ uint32_t start_of(uint32_t cell) const
    {
        return cell ? ends_[cell - 1] : region_.start;
    }

    __device__ void leave_in_place() const
    {
        RegionTile *tile_list = hybrid_.tile_list(depth_) + region_.first_tile;
        const uint32_t tiles = hybrid_.tiles_of(region_.length);
        for (uint32_t tile = threadIdx.x; tile < tiles; tile += blockDim.x)
            tile_list[tile].length = 0;
    }

    // Each warp sums a stretch, a batch at a time. Counters past the last cell, up to a multiple of
    // 4, are zero.
    __device__ void sum_counters()
    {
        const uint32_t vector_count = divide_up(region_.cells.count, 4u);
        const uint32_t stretch = divide_up(vector_count, blockDim.x * kBatch) * kBatch * kLanes;
        const uint32_t begin = warp_index() * stretch;
        const uint32_t end = min(begin + stretch, vector_count);
        uint32_t total = 0;
        Extremes<uint32_t> counts;
#pragma unroll 12
        for (uint32_t at = begin + lane_index(); at < end; at += kLanes) {
            const uint4 four = vectors()[at];
            total += four.x + four.y + four.z + four.w;
            counts.include(max(max(four.x, four.y), max(four.z, four.w)));
        }
        uint32_t place = region_.start + __shfl_sync(kAllLanes, memory_.sum.before(total), 0);
        for (uint32_t first = begin; first < end; first += kBatch * kLanes)
            place = sum_batch(first + lane_index(), end, place);
        region_.fullest = memory_.extremes.of(counts).largest;
    }

    // Returns where the batch's last cell ends.
    __device__ uint32_t sum_batch(uint32_t first, uint32_t end, uint32_t place) const
    {
        uint4 batch[kBatch];
#pragma unroll
        for (int turn = 0; turn < kBatch; turn++)
            batch[turn] = first + turn * kLanes < end ? vectors()[first + turn * kLanes] : uint4{};
#pragma unroll
        for (int turn = 0; turn < kBatch; turn++) {
            const uint4 four = batch[turn];
            const uint32_t last = place + warp_inclusive_sum(four.x + four.y + four.z + four.w);
            if (first + turn * kLanes < end)
                vectors()[first + turn * kLanes] = {last - four.w - four.z - four.y,
                                                    last - four.w - four.z, last - four.w, last};
            place = __shfl_sync(kAllLanes, last, kLanes - 1);
        }
        return place;
    }

    __device__ uint32_t even_buckets() const
    {
        return divide_up(region_.length, bucket_items_ - bucket_items_ / kThreadWords);
    }

    // Two levels are quickest if they have equally many parts.
    __device__ uint32_t square_parts() const
    {
        return uint32_t(sqrtf(even_buckets()));
    }

    // Parts of equal width need no table. Returns their scale, or 0 if one would be too full.
    __device__ uint32_t cut_evenly()
    {
        const uint32_t cells = region_.cells.count;
        const uint32_t buckets = even_buckets();
        const bool is_last_level = region_.length <= longest_last_region(bucket_items_);
        uint32_t parts = is_last_level ? buckets : square_parts();
        if (is_last_level && cells <= 2 * buckets && region_.fullest > bucket_items_ / 2)
            parts = cells;
        parts = min(parts, min(cells, uint32_t(kDigits)));

        const uint32_t scale = (parts << kScaleBits) / cells;
        const auto cut = [&](uint32_t part) {
            return min(cells, divide_up(part << kScaleBits, scale));
        };
        const uint32_t most = is_last_level ? bucket_items_ : region_.length / parts / 4 * 5;
        bool fits = parts > 1;
        if (threadIdx.x < kDigits) {
            set_cut(cut(threadIdx.x));
            fits &= start_of(cut(threadIdx.x + 1)) - start_of(cut(threadIdx.x)) <= most;
        }
        return __syncthreads_and(fits) ? scale : 0;
    }

    // Cuts before the cell that holds each quantile, and also after it if it holds the one before.
    // Cells that differ only in their low `joined_bits` bits count as one, to fit the table.
    __device__ void cut_at_quantiles(uint32_t joined_bits)
    {
        const uint32_t cells = region_.cells.count >> joined_bits;
        const uint32_t fullest = min(region_.fullest << joined_bits, bucket_items_ / 2);
        // Where another level must follow, each cell weighs a little even if empty. No part is then
        // so wide that its own cells are too coarse, as the one around a float's zero would be.
        const bool is_last_level = region_.length <= kDigits * bucket_items_;
        const uint32_t wanted_parts =
            is_last_level ? kDigits : max(kFewestUnevenParts, square_parts() * 3 / 2);
        const uint32_t most_parts = min(min(wanted_parts, kDigits), table_room());
        const uint32_t cell_weight = is_last_level ? 0 : region_.length / 8 / cells;
        const auto weight_before = [&](uint32_t cell) {
            return start_of(cell << joined_bits) - region_.start + cell * cell_weight;
        };
        const uint32_t spacing = max(bucket_items_ - fullest,
                                     divide_up(region_.length + cells * cell_weight, most_parts));
        if (threadIdx.x < kDigits) {
            const uint32_t quantile = threadIdx.x * spacing;
            uint32_t cut = partition_point(
                cells, [&](uint32_t cell) { return weight_before(cell + 1) <= quantile; });
            if (threadIdx.x > 1 && cut < cells && weight_before(cut) <= quantile - spacing)
                cut++;
            set_cut(threadIdx.x ? cut << joined_bits : 0);
        }
        __syncthreads();
    }

    __device__ void set_cut(uint32_t cell)
    {
        memory_.cuts[threadIdx.x] = cell;
        if (threadIdx.x == 0)
            memory_.cuts[kDigits] = region_.cells.count;
    }

    __device__ uint32_t table_room() const
    {
        return depth_ ? hybrid_.table_entries(region_.length) : hybrid_.root_cells;
    }

    // Each thread fills in four cells at a time, and most often they are all of one part.
    __device__ void write_table(uint32_t joined_bits) const
    {
        auto *words = reinterpret_cast<uint32_t *>(hybrid_.parts + region_.tables);
        const auto part_of = [&](uint32_t cell) {
            uint32_t part = 0;
#pragma unroll
            for (int step = kDigits / 2; step > 0; step /= 2)
                part += memory_.cuts[part + step] <= cell << joined_bits ? step : 0;
            return part;
        };
        const uint32_t cells = region_.cells.count >> joined_bits;
        for (uint32_t cell = 4 * threadIdx.x; cell < cells; cell += 4 * blockDim.x) {
            const uint32_t first = part_of(cell);
            uint32_t word = first * 0x01010101;
            if (memory_.cuts[first + 1] <= (cell + 3) << joined_bits)
                word = first | part_of(cell + 1) << 8 | part_of(cell + 2) << 16 |
                       part_of(cell + 3) << 24;
            words[cell / 4] = word;
        }
    }

    __device__ void list_part(uint32_t first_cell, uint32_t end_cell) const
    {
        const uint32_t start = start_of(first_cell);
        const uint32_t length = start_of(end_cell) - start;
        if (threadIdx.x < table_room())
            hybrid_.cursors[region_.tables + threadIdx.x] = start;
        if (length > bucket_items_) {
            list_region(start, length, first_cell, end_cell);
        } else if (length > 0) {
            const uint32_t number = atomicAdd(&hybrid_.control->buckets, 1);
            if (number < hybrid_.most_buckets)
                hybrid_.buckets[number] = {start, length, hybrid_.writes_spare(depth_)};
            else
                hybrid_.control->wants_radix = true;
        }
    }

    __device__ void list_region(uint32_t start, uint32_t length, uint32_t first_cell,
                                uint32_t end_cell) const
    {
        const Cells<Rank> &cells = region_.cells;
        Extremes<Rank> bounds = region_.ranks;
        if (first_cell > 0)
            bounds.smallest = max(bounds.smallest, cells.first_rank(first_cell));
        if (end_cell < cells.count)
            bounds.largest = min(bounds.largest, Rank(cells.first_rank(end_cell) - 1));

        Level &next = hybrid_.level(depth_ + 1);
        const uint64_t listed = atomicAdd(&next.listed, 1ull << 32 | hybrid_.tiles_of(length));
        const uint32_t tables = hybrid_.tables_at(start);
        const uint32_t room = min(hybrid_.table_entries(length), kMostCells);
        Region<Rank> child = {start, length, uint32_t(listed), tables, tables};
        if (bounds.smallest == bounds.largest) {
            child.fullest = length;
            child.ranks = bounds;
        } else if (depth_ == 0 && region_.fullest <= bucket_items_ &&
                   end_cell - first_cell <= room) {
            // The root's cells are fine enough for the second level too, which saves a read.
            child.counters = first_cell;
            child.fullest = region_.fullest;
            child.cells = {cells.first_rank(first_cell), cells.shift, end_cell - first_cell};
            child.ranks = bounds;
        } else {
            child.cells = Cells<Rank>::covering(bounds.smallest, bounds.largest, room);
            next.needs_counting = true;
        }
        hybrid_.regions(depth_ + 1)[listed >> 32] = child;
    }

    const Hybrid<Order> &hybrid_;
    SplitMemory &memory_;
    int depth_;
    Region<Rank> region_;
    uint32_t *ends_;
    uint32_t bucket_items_;
};

} // namespace sortbench::sorting
