// A run of keys seen as aligned vectors, whatever its address and stride.
//
// A contiguous view is read in whole aligned vectors, so the loads at its two ends may cover up to
// 15 bytes beyond it, which are discarded. Whoever makes a View sees that those bytes may be read.
#pragma once

#include "kernels/cuda/topk/key_vector.cuh"

namespace sortbench::topk {

// Places in a View are 32 bits wide, with room to count a little past its end.
constexpr uint64_t kLongestView = uint64_t(1) << 31;
constexpr uint32_t kNoVector = ~0u;

// The most vectors that a thread loads at once: 32 keys, so that a mask has a bit for each.
template <class Key>
constexpr int kMostInFlight = sizeof(Key) == 8 ? 8 : 2 * sizeof(Key);

template <class Key>
constexpr int kUsualInFlight = sizeof(Key) == 1 ? 2 : 4;

// The keys before an array's first whole vector, and after its last.
struct LooseKeys {
    uint32_t head;
    uint32_t tail;

    __device__ uint32_t count() const
    {
        return head + tail;
    }

    template <class Key>
    __host__ __device__ static LooseKeys of(const Key *keys, uint64_t count)
    {
        const uint32_t to_vector = -uintptr_t(keys) % sizeof(KeyVector<Key>) / sizeof(Key);
        const uint32_t head = count < to_vector ? uint32_t(count) : to_vector;
        return {head, uint32_t(count - head) % KeyVector<Key>::kKeys};
    }
};

// Vector 0 starts `lead` slots before key 0. Slots outside the view hold the last possible key.
template <class Key>
struct View {
    using Vector = KeyVector<Key>;

    const Key *keys;
    uint64_t stride;
    uint32_t count;
    uint32_t lead;
    RankOrder<Key> order;
    bool is_key_by_key; // strided, or not to be read in whole vectors; then with no lead

    __device__ static View at(const Key *keys, uint32_t count, RankOrder<Key> order)
    {
        const uint32_t lead = reinterpret_cast<uintptr_t>(keys) % sizeof(Vector) / sizeof(Key);
        return {keys, 1, count, lead, order, false};
    }

    __device__ uint32_t vectors() const
    {
        return divide_up<uint32_t>(lead + count, Vector::kKeys);
    }

    // Wraps round for slots before the view.
    __device__ uint32_t first_index(uint32_t vector) const
    {
        return vector * Vector::kKeys - lead;
    }

    __device__ Rank<Key> rank_at(uint32_t index) const
    {
        return order.rank(keys[index * stride]);
    }

    __device__ Rank<Key> last_rank() const
    {
        return order.rank(last_key(order));
    }

    // Loads vectors vector_at(0), vector_at(1)... all before the first is used.
    template <int kCount, class VectorAt>
    __device__ void load_ranks(Vector (&ranks)[kCount], VectorAt vector_at) const
    {
        if (is_key_by_key) {
#pragma unroll
            for (int load = 0; load < kCount; load++) {
                const Key *slots = keys + first_index(vector_at(load)) * stride;
                ranks[load] =
                    only_inside(vector_at(load), [&](int slot) { return slots[slot * stride]; });
            }
        } else {
            load_whole(ranks, vector_at);
        }
        turn_into_ranks(order, ranks);
    }

    // The same in fewer instructions, but slots outside the view hold anything. It is not empty.
    template <int kCount>
    __device__ void load_ranks_loosely(Vector (&ranks)[kCount],
                                       const uint32_t (&wanted)[kCount]) const
    {
        if (is_key_by_key)
            return load_ranks(ranks, [&](int load) { return wanted[load]; });
        const Vector *vector_0 = reinterpret_cast<const Vector *>(keys - lead);
#pragma unroll
        for (int load = 0; load < kCount; load++)
            ranks[load].load(vector_0 +
                             min(max(wanted[load], lead / Vector::kKeys), vectors() - 1));
        turn_into_ranks(order, ranks);
    }

    __device__ bool is_all_inside(uint32_t vector) const
    {
        return first_index(vector) < count - min(count, Vector::kKeys - 1);
    }

    // Those of a vector's `slots` that hold keys of the view.
    __device__ uint32_t inside(uint32_t vector, uint32_t slots) const
    {
        const auto slots_before = [&](uint32_t place) {
            const uint32_t first = vector * Vector::kKeys;
            return (1u << min(max(place, first) - first, uint32_t(Vector::kKeys))) - 1;
        };
        return slots & slots_before(lead + count) & ~slots_before(lead);
    }

private:
    template <class KeyAt>
    __device__ Vector only_inside(uint32_t vector, KeyAt key_at) const
    {
        return Vector::gathered([&](int slot) {
            const uint32_t index = first_index(vector) + slot;
            return index < count ? Key(key_at(slot)) : last_key(order);
        });
    }

    template <int kCount, class VectorAt>
    __device__ void load_whole(Vector (&loaded)[kCount], VectorAt vector_at) const
    {
        const uint32_t head = lead / Vector::kKeys;
        const uint32_t tail = (lead + count) / Vector::kKeys;
        const uint32_t touched = count == 0 ? 0 : vectors() - head;
#pragma unroll
        for (int load = 0; load < kCount; load++) {
            loaded[load] = Vector::filled(last_key(order));
            if (vector_at(load) - head < touched)
                loaded[load].load(reinterpret_cast<const Vector *>(keys - lead) + vector_at(load));
        }
        if ((lead | count) % Vector::kKeys == 0)
            return;
        bool has_an_end = false;
#pragma unroll
        for (int load = 0; load < kCount; load++)
            has_an_end |= vector_at(load) == head || vector_at(load) == tail;
        if (!has_an_end)
            return;
#pragma unroll
        for (int load = 0; load < kCount; load++)
            if (vector_at(load) == head || vector_at(load) == tail)
                loaded[load] =
                    only_inside(vector_at(load), [&](int slot) { return loaded[load][slot]; });
    }
};

// Calls `visit(vector, ranks)` for vectors locate(first), locate(first + step)... below `end`.
template <int kInFlight, class Key, class Locate, class Visit>
__device__ void visit_vectors(const View<Key> &view, uint32_t first, uint32_t end, uint32_t step,
                              Locate locate, Visit visit)
{
#pragma unroll 1
    for (; first < end; first += kInFlight * step) {
        uint32_t vectors[kInFlight];
#pragma unroll
        for (int load = 0; load < kInFlight; load++)
            vectors[load] = first + load * step < end ? locate(first + load * step) : kNoVector;
        KeyVector<Key> ranks[kInFlight];
        view.load_ranks(ranks, [&](int load) { return vectors[load]; });
#pragma unroll
        for (int load = 0; load < kInFlight; load++)
            if (load == 0 || vectors[load] != kNoVector)
                visit(vectors[load], ranks[load]);
    }
}

// The same for a whole view, shared by `threads` threads.
template <class Key, class Visit>
__device__ void visit_view(const View<Key> &view, uint32_t thread, uint32_t threads, Visit visit)
{
    visit_vectors<kUsualInFlight<Key>>(
        view, thread, view.vectors(), threads, [](uint32_t vector) { return vector; }, visit);
}

// A block copies a view's ranks, lead and all.
template <class Key>
__device__ void copy_ranks(const View<Key> &view, KeyVector<Key> *copy)
{
    visit_view(view, threadIdx.x, blockDim.x,
               [&](uint32_t vector, const KeyVector<Key> &ranks) { copy[vector] = ranks; });
}

} // namespace sortbench::topk
