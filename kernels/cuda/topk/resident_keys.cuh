// The keys that one thread of cuda/resident holds. It keeps only their bins, two to a register, and
// reads the few keys that matter again from the cache.
#pragma once

#include "kernels/cuda/primitives/halves.cuh"
#include "kernels/cuda/topk/resident.cuh"

namespace sortbench::topk {

enum class Format { kF32, kF16, kBf16 };

template <Format kFormat>
using KeyOf = std::conditional_t<kFormat == Format::kF32, uint32_t, uint16_t>;

// A key's bin is the top bits of the nearest f16, in the order of ranks. So the keys' range need
// not be known, and the bins are as fine as they can be from 2^-14 to 2^16.
template <Format kFormat>
class FloatBins {
public:
    __device__ FloatBins(bool is_descending, int bins_shift)
        : shift_(14 - bins_shift), mask_(((4u << bins_shift) - 4) * 0x10001),
          flip_((is_descending ? 0x7fff7fff : 0x80008000) >> shift_)
    {
    }

    // The bins of a vector's keys 2 x pair and 2 x pair + 1, as offsets in bytes.
    __device__ uint32_t offsets(const uint32_t *words, int pair) const
    {
        uint32_t halves = words[pair];
        if constexpr (kFormat == Format::kF32)
            halves = nearest_f16s(__uint_as_float(words[2 * pair]),
                                  __uint_as_float(words[2 * pair + 1]));
        if constexpr (kFormat == Format::kBf16)
            halves =
                nearest_f16s(__uint_as_float(halves << 16), __uint_as_float(halves & 0xffff0000));
        halves = plain_f16s(halves);
        return ((halves ^ (spread_signs(halves) & 0x7fff7fff)) >> shift_ ^ flip_) & mask_;
    }

    __device__ uint32_t operator()(uint32_t key) const
    {
        const uint32_t words[] = {key, 0};
        return (offsets(words, 0) & 0xffff) / 4;
    }

private:
    int shift_;
    uint32_t mask_;
    uint32_t flip_;
};

// Places count keys from the start of the segment's first aligned vector. Each warp has a stretch
// of them, which it reads in whole cache lines. A cluster's blocks take stretches in turn, so that
// sorted keys give each some winners. A set of the thread's slots has a bit for each.
template <Format kFormat>
class ResidentKeys {
public:
    using Key = KeyOf<kFormat>;
    using Vector = KeyVector<Key>;
    static constexpr uint32_t kVectors = kResidentKeys / Vector::kKeys;
    static constexpr uint32_t kLoadKeys = kLanes * Vector::kKeys; // of a warp
    using Vectors = Vector[kVectors];

    const Key *const keys;

    template <bool kInCluster>
    __device__ ResidentKeys(const Segments<Key> &segments, const Segment &segment,
                            ResidentShare<kInCluster> block)
        : keys(in_global<Key>(segments.keys + segment.start))
    {
        const int load_shift =
            block.shape.threads_shift + block.shares_shift() + Vector::kKeysShift;
        const uint32_t length = uint32_t(segment.length);
        uint32_t lead = uint32_t(uintptr_t(keys)) % sizeof(Vector) / sizeof(Key);
        bool is_at_edge = false;
        if ((lead | length) % Vector::kKeys != 0) {
            keep_branch_apart();
            is_at_edge = segments.is_at_edge(segment);
            is_key_by_key_ = lead + length > kVectors << load_shift;
            lead = is_key_by_key_ ? 0 : lead;
        }
        const uint32_t stretch = (((lead + length - 1) >> load_shift) + 1) * kLoadKeys;
        const uint32_t warp = (warp_index() << block.shares_shift()) + block.share();
        first_index_ = int(warp * stretch + lane_index() * Vector::kKeys - lead);
        reach_ = min(int(length) - first_index_, int(stretch));
        // The vectors at the buffer's two ends reach outside it.
        if (is_at_edge)
            is_key_by_key_ |= first_index_ < 0 || uint32_t(reach_) < stretch;
    }

    __device__ void load(Vectors &vectors) const
    {
        const Key *first = keys + first_index_;
        if (is_key_by_key_) {
#pragma unroll
            for (uint32_t load = 0; load < kVectors; load++)
                vectors[load] = Vector::gathered([&](uint32_t slot) {
                    const bool is_filled = slots_of(filled(), load) >> slot & 1;
                    return is_filled ? first[load * kLoadKeys + slot] : Key(0);
                });
            return;
        }
#pragma unroll
        for (uint32_t load = 0; load < kVectors; load++) {
            vectors[load] = {};
            if (int(load * kLoadKeys) < reach_)
                vectors[load].load(reinterpret_cast<const Vector *>(first + load * kLoadKeys));
        }
    }

    // The same, but the compiler cannot work out the slots' indices ahead of a loop.
    __device__ ResidentKeys unhoisted() const
    {
        ResidentKeys same = *this;
        same.first_index_ = __shfl_xor_sync(kAllLanes, first_index_, 0);
        return same;
    }

    // The slots that hold keys.
    __device__ uint32_t filled() const
    {
        const uint32_t reach = max(reach_, 0);
        const uint32_t count =
            reach / kLoadKeys * Vector::kKeys + min(reach % kLoadKeys, uint32_t(Vector::kKeys));
        return __funnelshift_lc(~0u, 0, count) & ~0u << max(-first_index_, 0);
    }

    // How many loads the warp needs.
    __device__ uint32_t loads() const
    {
        return warp_max(divide_up<uint32_t>(max(reach_, 0), kLoadKeys));
    }

    __device__ uint32_t index_of(uint32_t slot) const
    {
        return first_index_ + slot + (slot - slot % Vector::kKeys) * (kLanes - 1);
    }

    __device__ auto indices() const
    {
        return [this](uint32_t slot) { return index_of(slot); };
    }

    __device__ uint32_t lead() const
    {
        return uint32_t(-first_index_) % Vector::kKeys;
    }

    // Sets the bits of the slots' places.
    __device__ void mark(uint32_t slots, uint32_t *bits) const
    {
        const uint32_t first = first_index_ + lead();
#pragma unroll
        for (uint32_t load = 0; load < kVectors; load++)
            if (const uint32_t own = slots_of(slots, load))
                atomicOr(bits + first / 32 + load * kLoadKeys / 32, own << first % 32);
    }

    __device__ static uint32_t slots_of(uint32_t slots, uint32_t load)
    {
        return slots >> load * Vector::kKeys & ((1u << Vector::kKeys) - 1);
    }

private:
    int first_index_; // below 0 if the first vector starts before the segment
    int reach_;       // from there to the end of the segment, or of the warp's stretch
    bool is_key_by_key_ = false;
};

// The bins of a thread's keys, as offsets in bytes, two to a word.
template <Format kFormat>
class BinnedSlots {
public:
    using Keys = ResidentKeys<kFormat>;
    static constexpr int kPairs = Keys::Vector::kKeys / 2; // in a vector

    __device__ explicit BinnedSlots(uint32_t loads) : loads_(loads)
    {
    }

    // Adds `slots` to the histogram. `gaps` has those that any of the warp's lanes leaves out,
    // which go to the bin past the last. `offsets_of(load, pair)` gives the others' bins.
    template <class Block, class OffsetsOf>
    __device__ void count(const Block &block, uint32_t slots, uint32_t gaps, OffsetsOf offsets_of)
    {
        const uint32_t left_out = block.bin_count() * 4 * 0x10001;
        char *const bins = reinterpret_cast<char *>(&dynamic_shared<ResidentShared>() + 1);
#pragma unroll
        for (uint32_t load = 0; load < Keys::kVectors && load < loads_; load++) {
            uint32_t *offsets = offsets_ + load * kPairs;
#pragma unroll
            for (int pair = 0; pair < kPairs; pair++)
                offsets[pair] = offsets_of(load, pair);
            if (Keys::slots_of(gaps, load) != 0) {
                keep_branch_apart();
#pragma unroll
                for (int pair = 0; pair < kPairs; pair++) {
                    const uint32_t empty = Keys::slots_of(~slots, load) >> 2 * pair & 3;
                    const uint32_t halves = spread_signs(empty * 0x40008000);
                    offsets[pair] = (offsets[pair] & ~halves) | (left_out & halves);
                }
            }
#pragma unroll
            for (int pair = 0; pair < kPairs; pair++) {
                atomicAdd(reinterpret_cast<uint32_t *>(bins + (offsets[pair] & 0xffff)), 1);
                atomicAdd(reinterpret_cast<uint32_t *>(bins + (offsets[pair] >> 16)), 1);
            }
        }
    }

    // Those of `slots` on each side. Offsets are in order as f16s too, and so are compared in twos.
    __device__ BinSides sides_of(uint32_t bin, uint32_t slots) const
    {
        const uint32_t own = bin * 4 * 0x10001;
        const uint32_t next = own + 4 * 0x10001;
        uint32_t reaching[2] = {};
        uint32_t beyond[2] = {};
#pragma unroll
        for (uint32_t load = 0; load < Keys::kVectors && load < loads_; load++) {
#pragma unroll
            for (uint32_t pair = load * kPairs; pair < (load + 1) * kPairs; pair++) {
                const uint32_t bits = 0x20001u << pair % 8 * 2;
                reaching[pair / 8] |= f16_not_less(offsets_[pair], own) & bits;
                beyond[pair / 8] |= f16_not_less(offsets_[pair], next) & bits;
            }
        }
        const uint32_t not_better = join_half_bits(reaching);
        return {slots & ~not_better, slots & not_better & ~join_half_bits(beyond)};
    }

private:
    const uint32_t loads_;
    uint32_t offsets_[kResidentKeys / 2];
};

} // namespace sortbench::topk
