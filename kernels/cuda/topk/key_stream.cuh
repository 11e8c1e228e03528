// A block reads a run of keys through shared memory, a tile at a time and one tile ahead. Warps
// copy whole cache lines, but each thread then looks at adjacent keys, so that the threads' order
// is the keys' order.
#pragma once

#include "kernels/cuda/primitives/async_copy.cuh"
#include "kernels/cuda/primitives/halves.cuh"
#include "kernels/cuda/topk/filter.cuh"

namespace sortbench::topk {

// Which keys reach a bound. Floats are compared as floats, which saves turning each into its rank.
template <class Key>
class KeyTest {
public:
    using Vector = KeyVector<Key>;

    __device__ KeyTest(RankOrder<Key> order, Rank<Key> bound) : order_(order), bound_(bound)
    {
        // Ascending, a key passes unless it reaches the next number.
        const Key number = order.flip != 0 ? Key(~bound) : Key(bound + 1);
        const Key magnitude = number > order.kSign ? number - order.kSign : order.kSign - number;
        limit_ = (number > order.kSign ? magnitude : magnitude | order.kSign) * Vector::kOnes;
        const bool is_number = order.infinity != 0 && magnitude <= order.infinity;
        method_ = is_number ? Method::kAsFloats : Method::kAsRanks;
    }

    // Keys that tie with the bound no longer pass.
    __device__ void tighten()
    {
        if (bound_ == 0)
            method_ = Method::kNone;
        else
            *this = {order_, bound_ - 1};
    }

    // One bit a key, and then any bits. The vectors may be changed.
    template <int kCount>
    __device__ uint32_t passing(Vector (&keys)[kCount]) const
    {
        if constexpr (sizeof(Key) == 2 || sizeof(Key) == 4) {
            if (method_ == Method::kAsFloats)
                return not_less(keys) ^ (order_.flip != 0 ? 0 : ~0u);
        }
        if (method_ == Method::kNone)
            return 0;
        turn_into_ranks(order_, keys);
        uint32_t slots = 0;
#pragma unroll
        for (int slot = 0; slot < kCount * Vector::kKeys; slot++)
            if (keys[slot / Vector::kKeys][slot % Vector::kKeys] <= bound_)
                slots |= 1u << slot;
        return slots;
    }

private:
    enum class Method { kAsFloats, kAsRanks, kNone };

    template <int kCount>
    __device__ uint32_t not_less(const Vector (&keys)[kCount]) const
    {
        constexpr Key kF16Infinity = 0x7c00;
        if constexpr (sizeof(Key) == 2) {
            if (order_.infinity == kF16Infinity)
                return halves_passing(keys,
                                      [&](uint32_t two) { return f16_not_less(two, limit_); });
            return halves_passing(keys, [&](uint32_t two) { return bf16_not_less(two, limit_); });
        }
        // The sign of each difference is shifted in. A NaN's is 0, and a limit of zero is -0.
        uint32_t less = 0;
#pragma unroll
        for (int slot = kCount * Vector::kWords - 1; slot >= 0; slot--) {
            const float key =
                __uint_as_float(keys[slot / Vector::kWords].words[slot % Vector::kWords]);
            less =
                __funnelshift_l(__float_as_uint(__fsub_rn(key, __uint_as_float(limit_))), less, 1);
        }
        return ~less;
    }

    // Each word leaves its even key's bit in the low half, and its odd key's in the high half.
    template <class Test>
    __device__ static uint32_t halves_passing(const Vector (&keys)[4], Test test)
    {
        uint32_t sixteens[2] = {};
#pragma unroll
        for (int word = 0; word < 16; word++)
            sixteens[word / 8] |= test(keys[word / 4].words[word % 4]) & 0x20001u << word % 8 * 2;
        return join_half_bits(sixteens);
    }

    RankOrder<Key> order_;
    Rank<Key> bound_;
    Rank<Key> limit_; // in each key of a word
    Method method_;
};

// Places count keys from the start of the segment's first aligned vector.
template <class Key, int kThreads>
class KeyStream {
public:
    using Vector = KeyVector<Key>;
    static constexpr uint32_t kVectors = kUsualInFlight<Key>; // of a thread, in a tile
    static constexpr uint32_t kThreadKeys = kVectors * Vector::kKeys;
    static constexpr uint32_t kTileKeys = kThreads * kThreadKeys;
    static constexpr uint32_t kSharedBytes = kStages * kTileKeys * sizeof(Key);

    // Asks for the first tiles of one of 2^shares_shift even shares of the segment.
    __device__ KeyStream(const Segments<Key> &segments, const Segment &segment, uint32_t share,
                         int shares_shift, uint32_t thread, Vector *stages, AsyncCopier copier)
        : thread_(thread), stages_(stages), copier_(copier)
    {
        constexpr uint32_t kLineKeys = 128 / sizeof(Key);
        const View<Key> view =
            View<Key>::at(segments.keys + segment.start, uint32_t(segment.length), {});
        const uint32_t end = view.lead + view.count;
        const uint32_t length = divide_up((end >> shares_shift) + 1, kLineKeys) * kLineKeys;
        first_loads_ = kept_whole(view.keys - view.lead + first_vector() * Vector::kKeys);
        lead_ = view.lead;
        tile_ = share * length;
        end_ = min(tile_ + length, end);
        // The vectors at the buffer's two ends reach outside it.
        const bool is_at_edge = segments.is_at_edge(segment);
        whole_begin_ = is_at_edge ? lead_ : 0;
        whole_end_ = is_at_edge ? end_ - end_ % Vector::kKeys : end_;
        request(tile_, 0);
        request(tile_ + kTileKeys, 1);
    }

    __device__ bool has_tile() const
    {
        return tile_ < end_;
    }

    __device__ void await_tile() const
    {
        AsyncCopier::await_all_but_last_batch();
        __syncwarp();
    }

    __device__ void next_tile()
    {
        __syncwarp();
        request(tile_ + kStages * kTileKeys, stage_);
        tile_ += kTileKeys;
        stage_ ^= 1;
    }

    // Of the thread's first key in this tile. It wraps round before the segment.
    __device__ uint32_t first_index() const
    {
        return first_place() - lead_;
    }

    __device__ uint32_t first_place() const
    {
        return tile_ + thread_ * kThreadKeys;
    }

    // A bit for each of the thread's keys.
    __device__ uint32_t passing(const KeyTest<Key> &test) const
    {
        Vector keys[kVectors];
#pragma unroll
        for (uint32_t vector = 0; vector < kVectors; vector++)
            keys[vector].load(own_vectors() + (vector ^ swizzle_of(thread_ * kVectors)));
        const uint32_t inside = slots_before(end_) & (first_place() == 0 ? ~0u << lead_ : ~0u);
        return test.passing(keys) & inside;
    }

    __device__ Key operator[](uint32_t slot) const
    {
        return reinterpret_cast<const Key *>(
            own_vectors())[slot ^ swizzle_of(thread_ * kVectors) * Vector::kKeys];
    }

private:
    static_assert(kStages == 2);

    // A thread's vectors trade places, so that neither the copy nor its reads meet bank conflicts.
    __device__ static uint32_t swizzle_of(uint32_t vector)
    {
        return vector / 8 % kVectors;
    }

    __device__ const Vector *own_vectors() const
    {
        return stages_ + (stage_ * kThreads + thread_) * kVectors;
    }

    __device__ uint32_t slots_before(uint32_t place) const
    {
        return __funnelshift_lc(~0u, 0,
                                min(max(place, first_place()) - first_place(), kThreadKeys));
    }

    // In a tile, of those that this thread copies.
    __device__ uint32_t first_vector() const
    {
        return thread_ / kLanes * kLanes * kVectors + thread_ % kLanes;
    }

    __device__ void request(uint32_t tile, uint32_t stage) const
    {
        constexpr uint32_t kLoadKeys = kLanes * Vector::kKeys;
        const uint32_t first = tile + first_vector() * Vector::kKeys;
        const Key *from = first_loads_ + tile;
        Vector *to = stages_ + stage * kThreads * kVectors + (first_vector() ^ swizzle_of(thread_));
        if (first >= whole_begin_ && first + (kVectors - 1) * kLoadKeys < whole_end_) {
#pragma unroll
            for (uint32_t load = 0; load < kVectors; load++)
                copier_.copy(to + load * kLanes, from + load * kLoadKeys);
        } else {
#pragma unroll 1
            for (uint32_t at = 0; at < kVectors * kLoadKeys && first + at < end_; at += kLoadKeys)
                request_near_end(to + at / Vector::kKeys, from + at, first + at);
        }
        AsyncCopier::end_batch();
    }

    __device__ void request_near_end(Vector *to, const Key *from, uint32_t first) const
    {
        if (first >= whole_begin_ && first < whole_end_)
            return copier_.copy(to, from);
        *to = Vector::gathered([&](uint32_t slot) {
            return first + slot >= lead_ && first + slot < end_ ? from[slot] : Key(0);
        });
    }

    const uint32_t thread_;
    Vector *const stages_;
    const AsyncCopier copier_;
    const Key *first_loads_; // what this thread would copy first, for a tile at place 0
    uint32_t lead_;
    uint32_t tile_; // its first place
    uint32_t end_;
    uint32_t stage_ = 0;
    uint32_t whole_begin_; // vectors that start from here to whole_end_ may be read whole
    uint32_t whole_end_;
};

} // namespace sortbench::topk
