// The arrays that a sort moves, and ways to stream through them.
#pragma once

#include "kernels/cuda/common/plan.cuh"
#include "kernels/cuda/primitives/block.cuh"
#include "kernels/cuda/tuning.cuh"

#include <type_traits>

namespace sortbench::sorting {

// A source with null values stands for the indices 0, 1, 2... of each row. An output with null
// keys takes only the indices.
struct Arrays {
    void *keys;
    void *values;
};

// The arrays from item `start` on.
template <class Key>
__device__ Arrays arrays_from(const Arrays &arrays, uint64_t start, int value_bytes)
{
    return {arrays.keys ? static_cast<Key *>(arrays.keys) + start : nullptr,
            arrays.values ? static_cast<char *>(arrays.values) + start * value_bytes : nullptr};
}

struct NoValue {};

template <class Value>
constexpr int kValueBytes = std::is_same_v<Value, NoValue> ? 0 : sizeof(Value);

template <class Key, class Value>
constexpr int kWidestBytes = std::max<int>(sizeof(Key), kValueBytes<Value>);

inline int value_bytes_of(const Job &job)
{
    return int(job.problem.payload_bytes + job.problem.index_bytes);
}

inline Arrays input_of(const Job &job)
{
    const void *values = job.problem.op == SB_OP_PAIRS ? job.payload : nullptr;
    return {const_cast<void *>(job.keys), const_cast<void *>(values)};
}

inline Arrays output_of(const Job &job)
{
    return {job.out_keys, job.out_values};
}

// Whether equal keys can be told apart, and so must keep their order.
inline bool needs_stability(const Job &job)
{
    return value_bytes_of(job) > 0 || has_bit_range(job.problem);
}

inline Arrays take_arrays(const Job &job, Plan &plan, uint64_t items)
{
    char *keys = plan.take<char>(items * job.problem.key_bytes);
    return {keys, plan.take<char>(items * value_bytes_of(job))};
}

// What the passes of a sort move the items between. `spare` is laid out as the output is.
struct Buffers {
    Arrays input;
    Arrays spare;
    Arrays output; // its keys are in scratch if only indices are wanted
};

// A sort of one pass needs no spare.
inline Buffers take_buffers(const Job &job, Plan &plan, bool is_one_pass = false)
{
    const sb_problem &problem = job.problem;
    Buffers buffers = {input_of(job), {}, output_of(job)};
    if (!is_one_pass)
        buffers.spare = take_arrays(job, plan, problem.output_items);
    if (problem.indices_only)
        buffers.output.keys = plan.take<char>(problem.output_items * problem.key_bytes);
    return buffers;
}

// Calls `action(Value{})` with NoValue, or the unsigned type as wide as the job's values.
template <class Action>
void with_value_type(const Job &job, Action action)
{
    if (value_bytes_of(job) == 0)
        return action(NoValue{});
    return value_bytes_of(job) == 4 ? action(uint32_t{}) : action(uint64_t{});
}

// A store that covers only part of a sector costs the L2 several times a whole one.
constexpr int kSectorBytes = 32;

// A thread's share of a block's items. Each warp takes a stretch, and its lanes take turns in it.
template <int Items>
struct WarpStripes {
    int first; // this thread's first item
    int left;  // from there to the end

    __device__ explicit WarpStripes(int count)
        : first(warp_index() * kLanes * Items + lane_index()), left(count - first)
    {
    }

    // Votes, so that the compiler knows that a branch on these keeps the warp together.
    __device__ bool warp_has_items() const
    {
        return __any_sync(kAllLanes, left > 0);
    }

    __device__ bool warp_is_full() const
    {
        return __all_sync(kAllLanes, left > (Items - 1) * kLanes);
    }

    // Calls `action(item, place)`, with item from 0 to Items - 1, for those before the end.
    template <class Action>
    __device__ void each(Action action) const
    {
#pragma unroll
        for (int item = 0; item < Items; item++) {
            if (item * kLanes < left)
                action(item, first + item * kLanes);
        }
    }

    // The same, with no test on each item where the warp's stretch is whole. That doubles the code,
    // which rare paths decline with Quickly.
    template <bool Quickly = true, class Action>
    __device__ void each_quickly(Action action) const
    {
        if (Quickly && warp_is_full())
            all(action);
        else if (warp_has_items())
            each(action);
    }

    // Stores `value_at(place)` at each place. A whole stretch is rotated so that its stores begin
    // on sector boundaries, which leaves partial sectors at its two ends only.
    template <bool Quickly = true, class T, class ValueAt>
    __device__ void store(T *to, ValueAt value_at) const
    {
        if (Quickly && warp_is_full()) {
            const int skipped = -reinterpret_cast<uintptr_t>(to) % kSectorBytes / sizeof(T);
            const int back = lane_index() + skipped < kLanes ? 0 : Items * kLanes;
            all([&](int item, int place) {
                place += item + 1 < Items ? skipped : skipped - back;
                to[place] = value_at(place);
            });
        } else if (warp_has_items()) {
            each([&](int, int place) { to[place] = value_at(place); });
        }
    }

    template <class Action>
    __device__ void all(Action action) const
    {
#pragma unroll
        for (int item = 0; item < Items; item++)
            action(item, first + item * kLanes);
    }
};

template <class Key>
struct alignas(16) AlignedKeys {
    static constexpr int kKeys = 16 / sizeof(Key);
    Key keys[kKeys];
};

template <class Key>
__device__ uint64_t keys_before_alignment(const Key *keys, uint64_t count)
{
    return min(count, uint64_t(-reinterpret_cast<uintptr_t>(keys) % 16 / sizeof(Key)));
}

// The block visits every key once, in no fixed order. A thread has InFlight loads of 16 bytes.
template <int InFlight = kUsualLoads, class Key, class Action>
__device__ void visit_keys(const Key *keys, uint64_t count, Action action)
{
    using Vector = AlignedKeys<Key>;
    const uint64_t head = keys_before_alignment(keys, count);
    const uint64_t vector_count = (count - head) / Vector::kKeys;
    const auto *vectors = reinterpret_cast<const Vector *>(keys + head);

    for (uint64_t first = threadIdx.x; first < vector_count; first += InFlight * blockDim.x) {
        Vector loaded[InFlight];
#pragma unroll
        for (int turn = 0; turn < InFlight; turn++)
            loaded[turn] = vectors[min(first + turn * blockDim.x, vector_count - 1)];
#pragma unroll
        for (int turn = 0; turn < InFlight; turn++) {
            if (first + turn * blockDim.x >= vector_count)
                break;
#pragma unroll
            for (const Key key : loaded[turn].keys)
                action(key);
        }
    }

    const uint64_t loose = threadIdx.x + (threadIdx.x < head ? 0 : vector_count * Vector::kKeys);
    if (loose < count)
        action(keys[loose]);
}

} // namespace sortbench::sorting
