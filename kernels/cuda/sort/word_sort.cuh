// A block sorts up to kWords words a thread into shared memory.
//
// One counting step drops each word into a bin by interpolation, which leaves even data nearly in
// order. If some bin is crowded, the counts serve as a map of the data's density and the step is
// taken again. Each thread then sorts its own stretch with a network, and the seams between
// stretches are merged. Whatever is still out of order goes through a merge sort, so the worst case
// is O(n log n).
//
// With few words a thread there is a bin or more for each word. Each word then finds its place by
// looking through its own bin, which takes fewer steps one after another than the networks do.
#pragma once

#include "kernels/cuda/primitives/network.cuh"
#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

// Maps words to fixed-point numbers, in order, by 32 of their bits.
template <class Word>
struct LinearMap {
    static constexpr int kWordBits = 8 * sizeof(Word);
    static constexpr int kBinBits = 16; // enough to tell any block's bins apart

    int shift;
    uint32_t mask;
    uint32_t scale;

    // From 0 to below `bin_count`. Where the keys alone tell the bins apart, the positions are left
    // out, or they would part a run of equal keys unevenly.
    __device__ static LinearMap of_words(Word largest, int position_bits, uint32_t bin_count)
    {
        const int key_bits = bit_width(largest | 1) - position_bits;
        LinearMap map = {kWordBits - bit_width(largest | 1), UINT32_MAX};
        if (position_bits && key_bits >= kBinBits && key_bits < 32)
            map.mask <<= 32 - key_bits;
        map.scale = (bin_count << kBinBits) / ((map.top_bits(largest | 1) >> kBinBits) + 1);
        return map;
    }

    // Only its fractions are of use: from 0 to 1 over the positions.
    __device__ static LinearMap of_positions(int position_bits, uint32_t length)
    {
        return {kWordBits - 32, (1u << position_bits) - 1, UINT32_MAX / length};
    }

    __device__ uint32_t top_bits(Word word) const
    {
        return uint32_t(Word(word << shift) >> (kWordBits - 32)) & mask;
    }

    __device__ uint32_t whole(Word word) const
    {
        return __umulhi(top_bits(word), scale);
    }

    __device__ uint32_t fraction(Word word) const
    {
        return top_bits(word) * scale;
    }
};

template <class Word, int kWords>
class WordSorter {
public:
    using Registers = Word[kWords];

    static constexpr bool kSearchesBins = kWords < kThreadWords;
    static constexpr int kBins = kSearchesBins ? kWords + 2 : kThreadBins; // of a thread

    __device__ WordSorter(Word *sorted, uint32_t *bins, BlockSum<uint32_t> &sum, int length)
        : sorted_(sorted), bins_(bins), sum_(sum), length_(length),
          padded_(divide_up(length, kWords) * kWords), stripes_(length)
    {
    }

    // A barrier must come between this and sort().
    __device__ void clear_bins()
    {
#pragma unroll
        for (int bin = 0; bin < kBins; bin++)
            bins_[threadIdx.x * kBins + bin] = 0;
    }

    // Takes words in warp stripes, none above `largest`, whose low `position_bits` bits only
    // break ties. Ends with a barrier.
    __device__ void sort(const Registers &words, Word largest, int position_bits, bool counts_first)
    {
        if (threadIdx.x < padded_ - length_)
            sorted_[length_ + threadIdx.x] = kAllBits<Word>;
        Binned binned = Binned::kOutOfOrder;
        if (counts_first)
            binned = drop_into_bins(words, largest, position_bits);
        else
            stripes_.each([&](int item, int place) { sorted_[place] = words[item]; });
        __syncthreads();
        if (kSearchesBins && binned == Binned::kInOrder)
            return;

        // Seams are merged again while few are left, and each round halves them.
        bool tries_seams = binned == Binned::kNearlyInOrder;
        int few_seams = divide_up(padded_, kWords * kStretchesPerBadSeam);
#pragma unroll 1
        while (true) {
            sort_stretches();
            if (!tries_seams)
                break;
            const int seams = merge_seams();
            if (seams == 0)
                return;
            tries_seams = seams <= few_seams;
            few_seams = seams / 2;
        }
        for (int run_threads = 1; run_threads * kWords < length_; run_threads *= 2)
            merge_runs(run_threads);
    }

private:
    enum class Binned { kOutOfOrder, kNearlyInOrder, kInOrder };

    static constexpr uint32_t kCrowd = kSearchesBins ? kCrowdedSearchedBin : kCrowdedBin;
    static constexpr uint32_t kWordsInBin = divide_up(kWords, kBins);
    static constexpr int kBeforeSeam = kWords / 2;
    static constexpr int kAfterSeam = kWords - kBeforeSeam;

    __device__ int stretch() const
    {
        return threadIdx.x * kWords;
    }

    __device__ void read(Registers &words, int first) const
    {
#pragma unroll
        for (int item = 0; item < kWords; item++)
            words[item] = sorted_[first + item];
    }

    __device__ void write(const Registers &words, int first)
    {
#pragma unroll
        for (int item = 0; item < kWords; item++)
            sorted_[first + item] = words[item];
    }

    __device__ Binned drop_into_bins(const Registers &words, Word largest, int position_bits)
    {
        // The last bin stays empty, so that every other has a next one.
        auto map = LinearMap<Word>::of_words(largest, position_bits, padded_ / kWords * kBins - 1);
        uint32_t bins[kWords] = {};
        stripes_.each_quickly([&](int item, int) {
            bins[item] = map.whole(words[item]);
            atomicAdd(&bins_[bins[item]], 1);
        });
        bool crowded;
        int spreads = position_bits ? 2 : 1;
#pragma unroll 1
        for (;; spreads--) {
            crowded = turn_counts_into_starts(spreads ? kCrowd : kHopelessBin);
            if (!crowded || spreads == 0)
                break;
            stripes_.each_quickly([&](int item, int) {
                const uint32_t start = bins_[bins[item]];
                const uint32_t fraction = map.fraction(words[item]);
                bins[item] =
                    (start + __umulhi(fraction, bins_[bins[item] + 1] - start)) / kWordsInBin;
            });
            __syncthreads();
            clear_bins();
            __syncthreads();
            stripes_.each_quickly([&](int item, int) { atomicAdd(&bins_[bins[item]], 1); });
            // A bin that is still crowded most likely holds equal keys: spread those by position.
            map = LinearMap<Word>::of_positions(position_bits, length_);
        }
        if constexpr (kSearchesBins) {
            if (!crowded) {
                place_in_order(words, bins);
                // Bins by position are in order only if the keys spread over them are equal.
                return position_bits && !spreads ? Binned::kNearlyInOrder : Binned::kInOrder;
            }
        }
        stripes_.each_quickly(
            [&](int item, int) { bins[item] = atomicAdd(&bins_[bins[item]], 1); });
        stripes_.each_quickly([&](int item, int) { sorted_[bins[item]] = words[item]; });
        // A crowd of equal keys without values is in order already.
        return crowded && position_bits ? Binned::kOutOfOrder : Binned::kNearlyInOrder;
    }

    // Drops the words into their bins, which leaves each counter at its bin's end. Each word then
    // counts the earlier ones there; equal words go by where they were dropped. A thread's words
    // take their steps together, so that their loads overlap. Places are held two to a register.
    __device__ void place_in_order(const Registers &words, const uint32_t (&bins)[kWords])
    {
        uint32_t places[kWords] = {}; // where it was dropped, above where it belongs
        stripes_.each([&](int item, int) { places[item] = atomicAdd(&bins_[bins[item]], 1); });
        stripes_.each([&](int item, int) { sorted_[places[item]] = words[item]; });
        __syncthreads();

        uint32_t bounds[kWords] = {}; // its bin's end, above its start
        uint32_t fullest = 0;
        stripes_.each([&](int item, int) {
            const uint32_t start = bins[item] ? bins_[bins[item] - 1] : 0;
            const uint32_t end = bins_[bins[item]];
            fullest = max(fullest, end - start);
            bounds[item] = end << 16 | start;
            places[item] = places[item] << 16 | start;
        });
#pragma unroll 1
        for (uint32_t step = 0; step < fullest; step++) {
#pragma unroll
            for (int item = 0; item < kWords; item++) {
                const uint32_t other = uint16_t(bounds[item]) + step;
                const Word word = other < bounds[item] >> 16 ? sorted_[other] : kAllBits<Word>;
                places[item] +=
                    (word < words[item]) | ((word == words[item]) & (other < places[item] >> 16));
            }
        }
        __syncthreads();
        stripes_.each([&](int item, int) { sorted_[uint16_t(places[item])] = words[item]; });
    }

    // Returns whether some bin holds `crowd` or more.
    __device__ bool turn_counts_into_starts(uint32_t crowd)
    {
        __syncthreads();
        uint32_t *mine = bins_ + threadIdx.x * kBins;
        uint32_t total = 0;
        uint32_t fullest = 0;
#pragma unroll
        for (int bin = 0; bin < kBins; bin++) {
            total += mine[bin];
            fullest = max(fullest, mine[bin]);
        }
        uint32_t start = sum_.before(total);
#pragma unroll
        for (int bin = 0; bin < kBins; bin++) {
            const uint32_t count = mine[bin];
            mine[bin] = start;
            start += count;
        }
        return __syncthreads_or(fullest >= crowd);
    }

    __device__ void sort_stretches()
    {
        if (stretch() < padded_) {
            Registers words;
            read(words, stretch());
            sort_registers(words);
            write(words, stretch());
        }
        __syncthreads();
    }

    // Merges the end of each stretch with the start of the next. Returns the seams between those
    // that are still out of order.
    __device__ int merge_seams()
    {
        const int middle = stretch() + kAfterSeam;
        if (middle + kWords <= padded_) {
            Registers words;
            read(words, middle);
            merge_registers<kBeforeSeam>(words);
            write(words, middle);
        }
        __syncthreads();
        return __syncthreads_count(middle < padded_ && sorted_[middle - 1] > sorted_[middle]);
    }

    // Merges pairs of sorted runs. A thread whose stretch is already in its place does nothing.
    __device__ void merge_runs(int run_threads)
    {
        const int left = (threadIdx.x & ~(2 * run_threads - 1)) * kWords;
        const int right = left + run_threads * kWords;
        const int end = min(right + run_threads * kWords, padded_);
        bool moves = right < end && stretch() < end;
        if (moves)
            moves = stretch() < right ? sorted_[right] < sorted_[stretch() + kWords - 1]
                                      : sorted_[stretch()] < sorted_[right - 1];
        Registers words = {};
        if (moves)
            merge_stretch(words, left, right, end);
        __syncthreads();
        if (moves)
            write(words, stretch());
        __syncthreads();
    }

    __device__ void merge_stretch(Registers &words, int left, int right, int end) const
    {
        const int before = stretch() - left;
        const int fewest = max(0, before - (end - right));
        const int from_left =
            fewest + partition_point(min(before, right - left) - fewest, [&](int more) {
                return sorted_[left + fewest + more] <= sorted_[right + before - 1 - fewest - more];
            });

        int next_left = left + from_left;
        int next_right = right + before - from_left;
        Word left_word = next_left < right ? sorted_[next_left] : kAllBits<Word>;
        Word right_word = next_right < end ? sorted_[next_right] : kAllBits<Word>;
#pragma unroll
        for (int item = 0; item < kWords; item++) {
            const bool takes_right = right_word < left_word;
            words[item] = takes_right ? right_word : left_word;
            next_right += takes_right;
            next_left += !takes_right;
            const int next = takes_right ? next_right : next_left;
            const Word word = next < (takes_right ? end : right) ? sorted_[next] : kAllBits<Word>;
            right_word = takes_right ? word : right_word;
            left_word = takes_right ? left_word : word;
        }
    }

    Word *sorted_;
    uint32_t *bins_;
    BlockSum<uint32_t> &sum_;
    int length_;
    int padded_;
    WarpStripes<kWords> stripes_;
};

} // namespace sortbench::sorting
