// A block sorts 32- or 64-bit keys stably on chip, by only those bits that tell them apart. Their
// ranks stay in shared memory as they came, while a list of their 16-bit positions is put in order.
//
// One look at the keys finds their range, the bits that vary, and how close some thousands of pairs
// come. Digits are laid over the varying bits from the top, down to a little below where the
// closest pair differs, and are sorted lowest first. The few keys that they leave in the wrong
// order are mended by swaps; if there are many, all varying bits are sorted.
//
// A source has `arrays`, and `places()(position, position % kLanes)` says where in them an item is.
// Later positions have later places. Without values, an item's value is its position.
#pragma once

#include "kernels/cuda/sort/digit_plan.cuh"
#include "kernels/cuda/sort/warp_counters.cuh"

#include <cuda_pipeline_primitives.h>

namespace sortbench::sorting {

// Dynamic shared memory holds the counters, the positions and the ranks. The values take the ranks'
// place once the keys are written.
struct DigitLayout {
    int threads;
    int digit_bits;
    int items; // a multiple of kWarpGroupItems
    int item_bytes;
    int value_bytes;

    __host__ __device__ int counter_bytes() const
    {
        return WarpCounters::bytes(threads, 1 << digit_bits);
    }

    __host__ __device__ int bytes() const
    {
        return counter_bytes() + items * item_bytes;
    }
};

// The shared memory that a block can have while as many run as the registers allow.
inline int shared_room(const DeviceLimits &device, int threads)
{
    constexpr int kReservedBytes = 1024; // for each block, by the driver
    const int blocks = device.shared_bytes_per_multiprocessor < kLeastSharedForTwoBlocks
                           ? 1
                           : std::min(kMostThreads / threads, kMostSharingBlocks);
    return std::min(device.shared_bytes_per_multiprocessor / blocks - kReservedBytes,
                    device.shared_bytes_per_block) -
           kStaticSharedBytes;
}

// Has the widest digits that leave room for the items.
inline DigitLayout digit_layout(const Job &job, int threads, uint32_t items)
{
    DigitLayout layout = {threads, std::min(kMostBlockDigitBits, bit_width(threads) + 2),
                          divide_up<int>(items, kWarpGroupItems) * kWarpGroupItems,
                          int(sizeof(uint16_t)) +
                              std::max<int>(job.problem.key_bytes, value_bytes_of(job)),
                          value_bytes_of(job)};
    while (layout.bytes() > shared_room(job.device, threads) &&
           layout.digit_bits > kFewestBlockDigitBits + 1)
        layout.digit_bits--;
    return layout;
}

struct StretchSource {
    Arrays arrays;

    __device__ auto places() const
    {
        return [](uint32_t position, int) { return position; };
    }
};

template <class Key>
class DigitSorter {
public:
    // Needs a barrier after the block's last use of dynamic shared memory.
    __device__ DigitSorter(const StableOrder<Key> &order, const DigitLayout &layout, int length)
        : order_(order), layout_(layout), length_(length), share_(length, blockDim.x),
          positions_(
              reinterpret_cast<uint16_t *>(&dynamic_shared<char>() + layout.counter_bytes())),
          ranks_(reinterpret_cast<Key *>(positions_ + layout.items))
    {
    }

    // Writes the keys to `output()`, unless that is null. It may be where the source was.
    template <class Source, class Output>
    __device__ void sort(const Source &source, Output output)
    {
        start_copy<Key>(source, source.arrays.keys);
        const bool loses_bits = turn_keys_into_ranks();
#pragma unroll 1
        for (Attempt attempt = Attempt::kAsTheyCame;; attempt = Attempt(int(attempt) + 1)) {
            attempt = make_plan(attempt);
            sort_digits(attempt == Attempt::kAllBitsByVotes ? Ranking::kByVotes
                                                            : Ranking::kQuickest);
            if (write_and_mend(loses_bits ? nullptr : static_cast<Key *>(output())) ||
                attempt == Attempt::kAllBitsByVotes)
                break;
        }
        if (loses_bits && __any_sync(kAllLanes, output() != nullptr)) {
            move<Key>(source, source.arrays.keys, output());
            __syncthreads();
        }
    }

    // In place of sort(), for keys that are in order already.
    template <class Source>
    __device__ void copy_keys(const Source &source, void *to) const
    {
        list_as_they_came();
        if (__any_sync(kAllLanes, to != nullptr))
            move<Key>(source, source.arrays.keys, to);
        __syncthreads();
    }

    // Comes after sort() or copy_keys().
    template <class Source>
    __device__ void write_values(const Source &source, void *to) const
    {
        with_value_width(layout_.value_bytes, [&](auto value) {
            using Value = decltype(value);
            if (__any_sync(kAllLanes, source.arrays.values != nullptr))
                move<Value>(source, source.arrays.values, to);
            else
                write<Value>(to, [](int position) { return position; });
        });
    }

private:
    static constexpr int kItems = kDigitSortItems;
    static constexpr uint32_t kSuspectDigits =
        2 * kLanes; // their counters have a bit for each place

    __device__ static DigitPlan &plan()
    {
        __shared__ DigitPlan shared;
        return shared;
    }

    __device__ static Survey<Key> *surveys()
    {
        __shared__ Key of_warps[kMostWarps][sizeof(Survey<Key>) / sizeof(Key)];
        return reinterpret_cast<Survey<Key> *>(of_warps);
    }

    // Copies this thread's own items. Those that pad the last group are copies of the last item.
    template <class T, class Source>
    __device__ void start_copy(const Source &source, const void *array) const
    {
        const T *from = in_global<T>(array);
        const auto place_of = source.places();
        const uint32_t last = place_of(length_ - 1, uint32_t(length_ - 1) % kLanes);
        share_.each_place([&](int position) { return place_of(position, lane_index()); },
                          [&](int position, uint32_t place) {
                              __pipeline_memcpy_async(reinterpret_cast<T *>(ranks_) + position,
                                                      from + min(place, last), sizeof(T));
                          });
        __pipeline_commit();
    }

    template <class T, class Source>
    __device__ void move(const Source &source, const void *from, void *to) const
    {
        start_copy<T>(source, from);
        __pipeline_wait_prior(0);
        __syncthreads();
        write<T>(to, [&](int position) { return reinterpret_cast<T *>(ranks_)[position]; });
    }

    // Warps' stores begin on sectors if their places begin this far before 0.
    template <class T>
    __device__ static int skew_of(const T *to)
    {
        return reinterpret_cast<uintptr_t>(to) % kSectorBytes / sizeof(T);
    }

    // A place outside the list gives that of the nearest end.
    __device__ int position_at(int place) const
    {
        return positions_[max(min(place, length_ - 1), 0)];
    }

    // Calls `action(first, positions)` for each aligned vector of the output, in whole warps.
    template <class T, class Action>
    __device__ void each_vector(const T *to, Action action) const
    {
        constexpr int kCount = AlignedKeys<T>::kKeys;
        const int end = length_ + lane_index() * kCount;
#pragma unroll 1
        for (int first = threadIdx.x * kCount - skew_of(to); __any_sync(kAllLanes, first < end);
             first += blockDim.x * kCount) {
            int positions[kCount];
#pragma unroll
            for (int turn = 0; turn < kCount; turn++)
                positions[turn] = position_at(first + turn);
            action(first, positions);
        }
    }

    template <class T>
    __device__ void store(T *to, int first, const AlignedKeys<T> &vector) const
    {
        if (first >= 0 && first + vector.kKeys <= length_) {
            *in_global<AlignedKeys<T>>(to + first) = vector;
            return;
        }
#pragma unroll
        for (int turn = 0; turn < vector.kKeys; turn++) {
            if (uint32_t(first + turn) < uint32_t(length_))
                in_global<T>(to)[first + turn] = vector.keys[turn];
        }
    }

    template <class T, class ItemAt>
    __device__ void write(void *array, ItemAt item_at) const
    {
        T *to = static_cast<T *>(array);
        each_vector(to, [&](int first, const auto &positions) {
            AlignedKeys<T> vector;
#pragma unroll
            for (int turn = 0; turn < vector.kKeys; turn++)
                vector.keys[turn] = item_at(positions[turn]);
            store(to, first, vector);
        });
    }

    // The ranks keep the bits outside the range, so they give back every key but -0 and NaNs.
    // Returns whether there are such. Holds a barrier.
    __device__ bool turn_keys_into_ranks() const
    {
        const KeyOrder<Key> &order = order_.order;
        __pipeline_wait_prior(0);
        bool loses_bits = false;
        if (share_.warp_has(0)) {
            Key previous = order.rank(ranks_[share_.place_of(0)]) & order_.bit_range;
            Survey<Key> survey;
            survey.include(previous, __shfl_up_sync(kAllLanes, previous, 1));
            const auto look = [&](auto rank_of) {
                share_.each_place([&](int position) { return ranks_[position]; },
                                  [&](int position, Key key) {
                                      const Key rank =
                                          rank_of(key, ranks_[position]) & order_.bit_range;
                                      survey.include(rank, previous);
                                      previous = rank;
                                  });
            };
            if (order.infinity != 0)
                look([&](Key key, Key &stored) {
                    loses_bits |= (key == order.kSign) | ((key & ~order.kSign) > order.infinity);
                    return stored = order.rank(key);
                });
            else if (order.flip != 0)
                look([&](Key key, Key &stored) { return stored = key ^ order.flip; });
            else
                look([&](Key key, Key &) { return key; });
            survey = survey.of_warp();
            if (lane_index() == 0)
                surveys()[warp_index()] = survey;
        }
        return __syncthreads_or(loses_bits);
    }

    // The first warp plans, and makes the padding sort last. Returns the attempt that is worth
    // making, and holds a barrier.
    __device__ Attempt make_plan(Attempt attempt) const
    {
        WarpCounters::clear(1 << layout_.digit_bits);
        if (warp_uniform(warp_index()) == 0) {
            const int warp = lane_index() * share_.stretch() < length_ ? lane_index() : 0;
            const Survey<Key> survey = surveys()[warp].of_warp();
#pragma unroll 1
            for (int position = length_ + lane_index();
                 position < ((length_ - 1) | (kWarpGroupItems - 1)) + 1; position += kLanes)
                ranks_[position] = survey.range.largest;
            if (lane_index() == 0) {
                plan().attempt =
                    survey.falls ? Attempt(max(int(attempt), int(Attempt::kTopBits))) : attempt;
                plan().count = plan().has_lost_item = 0;
                if (plan().attempt != Attempt::kAsTheyCame)
                    plan().lay_digits(survey, layout_.digit_bits);
            }
        }
        __syncthreads();
        return Attempt(warp_max(uint32_t(plan().attempt)));
    }

    __device__ void list_as_they_came() const
    {
        share_.each_place([](int place) { return place; },
                          [&](int place, int position) { positions_[place] = position; });
    }

    // Leaves the first counters clear, and ends with a barrier.
    __device__ void sort_digits(Ranking ranking) const
    {
        const int count = warp_max(uint32_t(plan().count));
        if (count == 0) {
            list_as_they_came();
            __syncthreads();
        }
#pragma unroll 1
        for (int number = count - 1; number >= 0; number--) {
            order_by(plan().digits[number], number == count - 1, ranking);
            WarpCounters::clear(number ? plan().digits[number - 1].values : kSuspectDigits);
            __syncthreads();
        }
    }

    // Orders the list by a digit; if `is_first`, starting from input order.
    __device__ void order_by(DigitPlan::Digit digit, bool is_first, Ranking ranking) const
    {
        // The shuffle stops the compiler from keeping every item's place across the digits.
        const int first = from_partner(share_.place_of(0), 0);
        const auto listed = [&](int item) -> uint32_t {
            return is_first ? first + item * kLanes : positions_[first + item * kLanes];
        };
        uint32_t entries[kItems];
        share_.fill_groups(entries, [&](int group, uint32_t(&four)[kGroupItems]) {
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                const Key rank = ranks_[listed(group * kGroupItems + turn)];
                four[turn] = (uint32_t(rank >> digit.shift) - digit.offset) & digit.mask;
            }
        });
        const WarpCounters counters(warp_max(digit.values));
        counters.count(share_, entries, ranking);
        counters.turn_into_starts([](int, const uint4 &, uint32_t) {});
        share_.each_padded([&](int item) {
            entries[item] = __byte_perm(listed(item), counters.place_of(entries[item]), 0x5410);
        });
        __syncthreads();
        share_.each_padded([&](int item) { positions_[entries[item] >> 16] = entries[item]; });
    }

    struct Item {
        Key rank;
        int position;
    };

    __device__ Item item_at(int place) const
    {
        const int position = position_at(place);
        return {ranks_[position], position};
    }

    __device__ bool is_reversed(const Item &before, const Item &item) const
    {
        const Key first = before.rank & order_.bit_range;
        const Key second = item.rank & order_.bit_range;
        return (second < first) | ((second == first) & (item.position < before.position));
    }

    __device__ Key key_of(Key rank) const
    {
        const KeyOrder<Key> &order = order_.order;
        const Key number = rank ^ order.flip;
        const Key zero = order.infinity ? order.kSign : 0;
        return number >= zero ? number - zero : 0 - number;
    }

    // Writes the keys as they are listed. If one in a vector belongs before its neighbour, all its
    // places become suspects. Returns whether this thread found one.
    __device__ bool write_and_check(Key *to, uint32_t *suspects) const
    {
        bool found = false;
        each_vector(to, [&](int first, const auto &positions) {
            AlignedKeys<Key> vector;
            constexpr int kLast = vector.kKeys - 1;
#pragma unroll
            for (int turn = 0; turn <= kLast; turn++)
                vector.keys[turn] = ranks_[positions[turn]];
            const Item outside = item_at(first - lane_index() * vector.kKeys - 1);
            Item before = {__shfl_up_sync(kAllLanes, vector.keys[kLast], 1),
                           __shfl_up_sync(kAllLanes, positions[kLast], 1)};
            before = lane_index() == 0 ? outside : before;
            bool is_wrong = positions[kLast] >= length_;
#pragma unroll
            for (int turn = 0; turn <= kLast; turn++) {
                const Item item = {vector.keys[turn], positions[turn]};
                is_wrong |= is_reversed(before, item);
                vector.keys[turn] = key_of(item.rank);
                before = item;
            }
            if (to)
                store(to, first, vector);
            if (!is_wrong)
                return;
            found = true;
            const uint32_t bit = min(first, length_ - 1) + skew_of(to) & ~kLast;
            atomicOr(&suspects[bit / kLanes], ((2u << kLast) - 1) << bit % kLanes);
#pragma unroll
            for (const int position : positions) {
                if (position >= length_)
                    plan().has_lost_item = true;
            }
        });
        return found;
    }

    // Mends by odd-even transposition, at only those places that may be wrong. A thread looks after
    // 32. Returns whether that was enough, and ends with a barrier.
    __device__ bool write_and_mend(Key *to) const
    {
        uint32_t *suspects = &dynamic_shared<uint32_t>();
        if (!__syncthreads_or(write_and_check(to, suspects)))
            return true;
        int swaps = plan().has_lost_item ? kMostMendingSwaps : 0;
        const int skew = skew_of(to);
        const auto put = [&](int place, const Item &item, uint32_t suspect) {
            positions_[place] = item.position;
            if (to)
                in_global<Key>(to)[place] = key_of(item.rank);
            atomicOr(&suspects[suspect / kLanes], 1u << suspect % kLanes);
        };
#pragma unroll 1
        for (int round = 0; round < kMostMendingRounds; round++) {
            if (round % 2 == 0 && __syncthreads_or(swaps >= kMostMendingSwaps))
                return false;
            const uint32_t parity = 0x55555555u << round % 2;
            uint32_t places = 0;
            if (threadIdx.x * kLanes < length_ + skew)
                places = atomicAnd(&suspects[threadIdx.x], ~parity) & parity;
            bool goes_on = round == 0;
            for (; places; places &= places - 1) {
                const int place = threadIdx.x * kLanes + trailing_zeros(places) - skew;
                if (place <= 0 || place >= length_)
                    continue;
                const Item before = item_at(place - 1);
                const Item item = item_at(place);
                if (!is_reversed(before, item))
                    continue;
                put(place - 1, item, place + skew - 1);
                put(place, before, place + skew + 1);
                goes_on = true;
                swaps++;
            }
            if (!__syncthreads_or(goes_on))
                return true;
        }
        return false;
    }

    const StableOrder<Key> &order_;
    const DigitLayout &layout_;
    int length_;
    TileShare<kItems> share_;
    uint16_t *positions_;
    Key *ranks_;
};

} // namespace sortbench::sorting
