// Where the bitonic sort keeps the word at each place of a tile. Both maps offer spread(), the
// offset that some bits of a place add, so that a thread maps its first place and adds the rest.
#pragma once

#include "kernels/cuda/sort/bitonic_passes.cuh"

namespace sortbench::sorting {

// In the row.
class TilePlaces {
public:
    __device__ TilePlaces(const BitonicPass &pass, uint32_t index) : pass_(pass)
    {
        const uint32_t skipped = index & ((1u << pass.skipped_bits) - 1);
        first_ = uint64_t(index - skipped) << pass.tile_bits | skipped << pass.low_bits;
    }

    __device__ uint64_t first() const
    {
        return first_;
    }

    __device__ uint32_t spread(uint32_t place) const
    {
        const uint32_t low = place & ((1u << pass_.low_bits) - 1);
        return (place - low) << pass_.skipped_bits | low;
    }

    // A tile's upper half mirrors its lower half in the skipped bits too.
    __device__ uint32_t operator()(uint32_t place) const
    {
        const bool is_mirrored = pass_.is_mirrored && place >> (pass_.tile_bits - 1);
        const uint32_t flipped = is_mirrored ? (1u << pass_.skipped_bits) - 1 : 0;
        return (uint32_t(first_) | spread(place)) ^ flipped << pass_.low_bits;
    }

private:
    const BitonicPass &pass_;
    uint64_t first_;
};

// In shared memory, in bytes. One word of padding after each thread's worth keeps every window free
// of bank conflicts.
template <class Word, int Bits>
struct PaddedPlaces {
    __device__ uint32_t spread(uint32_t place) const
    {
        return (place + (place >> Bits)) * sizeof(Word);
    }

    __device__ uint32_t operator()(uint32_t place) const
    {
        return spread(place);
    }
};

} // namespace sortbench::sorting
