// A run of keys seen as aligned vectors, whatever its address and stride.
#pragma once

#include "kernels/cuda/topk/key_vector.cuh"

namespace sortbench::topk {

// Places in a Row are 32 bits wide, with room to count a little past its end.
constexpr uint64_t kLongestRow = uint64_t(1) << 31;
constexpr uint32_t kNoVector = ~0u;

// Out of line, since only the ends of a contiguous row come here.
template <class Key>
__device__ __noinline__ KeyVector<Key> load_one_by_one(const Key *keys, uint64_t stride,
                                                       uint32_t first, uint32_t count, Key filler)
{
    return KeyVector<Key>::gathered([&](int slot) {
        const uint32_t index = first + slot;
        return index < count ? keys[index * stride] : filler;
    });
}

// Vector 0 starts `lead` slots before key 0. Slots outside the row hold the last possible rank.
template <class Key>
class Row {
public:
    using Vector = KeyVector<Key>;

    const Key *keys;
    uint64_t stride;
    uint32_t count;
    uint32_t lead;
    KeyOrder<Key> order;

    __device__ Row(const Key *keys, uint64_t stride, uint32_t count, uint32_t lead,
                   KeyOrder<Key> order)
        : keys(keys), stride(stride), count(count), lead(lead), order(order),
          first_whole_(divide_up<uint32_t>(lead, Vector::kKeys)),
          whole_count_(
              stride == 1 ? max((lead + count) / Vector::kKeys, first_whole_) - first_whole_ : 0)
    {
    }

    __device__ static Row at(const Key *keys, uint64_t stride, uint32_t count, KeyOrder<Key> order)
    {
        const uint32_t lead = reinterpret_cast<uintptr_t>(keys) % sizeof(Vector) / sizeof(Key);
        return Row(keys, stride, count, stride == 1 ? lead : 0, order);
    }

    // Saves a vector at the price of loading every key by itself.
    __device__ void drop_lead()
    {
        lead = 0;
        whole_count_ = 0;
    }

    __device__ uint32_t vectors() const
    {
        return divide_up<uint32_t>(lead + count, Vector::kKeys);
    }

    // Wraps round for slots before the row.
    __device__ uint32_t first_index(uint32_t vector) const
    {
        return vector * Vector::kKeys - lead;
    }

    __device__ Rank<Key> rank_at(uint32_t index) const
    {
        return order.rank(keys[index * stride]);
    }

    // Loads vectors vector_at(0), vector_at(1)... all before the first is used.
    template <int kCount, class VectorAt>
    __device__ void load_ranks(Vector (&ranks)[kCount], VectorAt vector_at) const
    {
        const Key filler = last_key(order);
#pragma unroll
        for (int load = 0; load < kCount; load++) {
            ranks[load] = Vector::filled(filler);
            if (is_whole(vector_at(load)))
                ranks[load].load(reinterpret_cast<const Vector *>(keys - lead) + vector_at(load));
        }
        if (whole_count_ != vectors()) {
#pragma unroll
            for (int load = 0; load < kCount; load++)
                if (!is_whole(vector_at(load)) && vector_at(load) < vectors())
                    ranks[load] =
                        load_one_by_one(keys, stride, first_index(vector_at(load)), count, filler);
        }
        turn_into_ranks(order, ranks);
    }

    // Those of a vector's `slots` that hold keys of the row.
    __device__ uint32_t inside(uint32_t vector, uint32_t slots) const
    {
        if (is_whole(vector))
            return slots;
        const auto slots_before = [&](uint32_t place) {
            const uint32_t first = vector * Vector::kKeys;
            return (1u << min(max(place, first) - first, uint32_t(Vector::kKeys))) - 1;
        };
        return slots & slots_before(lead + count) & ~slots_before(lead);
    }

private:
    __device__ bool is_whole(uint32_t vector) const
    {
        return vector - first_whole_ < whole_count_;
    }

    uint32_t first_whole_;
    uint32_t whole_count_;
};

// Calls `visit(vector, ranks)` for vectors locate(first), locate(first + step)... below `end`.
template <int kInFlight, class Key, class Locate, class Visit>
__device__ void visit_vectors(const Row<Key> &row, uint32_t first, uint32_t end, uint32_t step,
                              Locate locate, Visit visit)
{
#pragma unroll 1
    for (; first < end; first += kInFlight * step) {
        uint32_t vectors[kInFlight];
#pragma unroll
        for (int load = 0; load < kInFlight; load++)
            vectors[load] = first + load * step < end ? locate(first + load * step) : kNoVector;
        KeyVector<Key> ranks[kInFlight];
        row.load_ranks(ranks, [&](int load) { return vectors[load]; });
#pragma unroll
        for (int load = 0; load < kInFlight; load++)
            if (vectors[load] != kNoVector)
                visit(vectors[load], ranks[load]);
    }
}

// The same for a whole row, shared by `threads` threads.
template <int kInFlight, class Key, class Visit>
__device__ void visit_row(const Row<Key> &row, uint32_t thread, uint32_t threads, Visit visit)
{
    visit_vectors<kInFlight>(
        row, thread, row.vectors(), threads, [](uint32_t vector) { return vector; }, visit);
}

} // namespace sortbench::topk
