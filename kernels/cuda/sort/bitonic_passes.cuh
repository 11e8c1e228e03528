// Cuts a bitonic network into passes over memory, and each pass into rounds in registers.
//
// The merge into runs of 2^r words has one step for each bit of a word's place, from r - 1 down to
// 0. A tile is the words whose places differ only in some low bits, so that it is read in whole
// cache lines, and in one stretch of high bits. A pass does every step that its tile allows: the
// end of one merge in the low bits, and then the start of the next in the high bits.
#pragma once

#include <algorithm>
#include <cstdint>

namespace sortbench::sorting {

// Each thread holds the words whose places in the tile differ in the bits from `window` up.
struct BitonicRound {
    uint8_t window;
    uint8_t steps;    // the window's bits to compare on, as a mask
    bool is_mirrored; // its top step starts a merge
    uint8_t run_bits; // of its merge, or of the next if it only moves words
};

struct BitonicPass {
    static constexpr int kMostRounds = 32;

    int low_bits;
    int skipped_bits; // between the low bits and the high ones
    int tile_bits;
    int first_run_bits;  // of its first merge; 0 for the pass that reads the input
    int sorted_bits;     // runs this long are in order afterwards
    bool is_mirrored;    // its high bits start a merge
    bool goes_backwards; // through the tiles, to start on those that the last pass left in cache
    int round_count;
    BitonicRound rounds[kMostRounds];
};

class BitonicSchedule {
public:
    // A thread holds 2^thread_bits words, which is also the fewest that are read together.
    BitonicSchedule(int row_bits, int tile_bits, int thread_bits)
        : row_bits_(row_bits), tile_bits_(tile_bits), thread_bits_(thread_bits),
          run_bits_(tile_bits + 1), steps_left_(run_bits_)
    {
    }

    // Sorts whole tiles, given that each thread's words are in order.
    BitonicPass first() const
    {
        BitonicPass pass = {tile_bits_, 0, tile_bits_, 0, tile_bits_};
        add_move(pass, 0);
        for (int run_bits = thread_bits_ + 1; run_bits <= tile_bits_; run_bits++)
            add_steps(pass, run_bits, run_bits, 0, true);
        add_move(pass, thread_bits_);
        return pass;
    }

    bool is_done() const
    {
        return run_bits_ > row_bits_;
    }

    // The first and last rounds touch global memory, so their windows avoid the lowest bits.
    BitonicPass next()
    {
        BitonicPass pass = {thread_bits_, 0, tile_bits_, run_bits_, run_bits_ - 1};
        pass.goes_backwards = ++passes_ % 2 == 1;
        if (steps_left_ <= tile_bits_)
            end_merge(pass);
        if (is_done() || pass.low_bits == tile_bits_) {
            pass.low_bits = tile_bits_;
            add_move(pass, thread_bits_);
            return pass;
        }
        pass.is_mirrored = steps_left_ == run_bits_;
        pass.skipped_bits = steps_left_ - tile_bits_;
        add_steps(pass, run_bits_, tile_bits_, pass.low_bits, pass.is_mirrored);
        steps_left_ -= tile_bits_ - pass.low_bits;
        return pass;
    }

private:
    void end_merge(BitonicPass &pass)
    {
        add_steps(pass, run_bits_, steps_left_, 0, false);
        pass.low_bits = steps_left_;
        pass.sorted_bits = run_bits_;
        steps_left_ = ++run_bits_;
    }

    static void add_move(BitonicPass &pass, int window)
    {
        pass.rounds[pass.round_count++] = {uint8_t(window), 0, false,
                                           uint8_t(pass.sorted_bits + 1)};
    }

    // The steps on the tile's bits from `end` - 1 down to `lowest`. The odd ones go first.
    void add_steps(BitonicPass &pass, int run_bits, int end, int lowest, bool is_mirrored) const
    {
        while (end > lowest) {
            const int begin = end - 1 - (end - 1 - lowest) % thread_bits_;
            const int window = std::min(begin, (is_mirrored ? end : tile_bits_) - thread_bits_);
            const int steps = ((1 << end) - (1 << begin)) >> window;
            pass.rounds[pass.round_count++] = {uint8_t(window), uint8_t(steps), is_mirrored,
                                               uint8_t(run_bits)};
            end = begin;
            is_mirrored = false;
        }
    }

    int row_bits_;
    int tile_bits_;
    int thread_bits_;
    int run_bits_;   // of the merge in hand
    int steps_left_; // of that merge
    int passes_ = 0; // after the first
};

} // namespace sortbench::sorting
