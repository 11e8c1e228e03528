/*
 * Defines the vector_code named CODE. The including file, which is compiled for one instruction
 * set, first defines PIVOTS, REACH, MOST_FEW, sort_few, settle and scan_counts.
 */
#include "code.h"

#define PASTE_TOKENS(left, right) left##right
#define PASTE(left, right) PASTE_TOKENS(left, right)

/* Gives floats and integers a loop each. */
#define FOR_KIND(loop, order, ...)                                                                 \
    ((order)->infinity ? loop(*(order), true, __VA_ARGS__) : loop(*(order), false, __VA_ARGS__))

#define KEY_BITS 8
#include "key_passes.inc"
#define KEY_BITS 16
#include "key_passes.inc"
#define KEY_BITS 32
#include "key_passes.inc"
#define KEY_BITS 64
#include "key_passes.inc"

/* Loads, counter updates and stores go in batches, which keeps each from waiting on the others. */
static void spread(const uint32_t *from, size_t count, word_format bin, uint16_t *ends, size_t bins,
                   uint32_t *to)
{
    enum { BATCH = 4 };
    const uint32_t low = (uint32_t)bin.low;
#pragma GCC unroll 4
    for (size_t index = 0; index < count; index++)
        ends[(from[index] - low) >> bin.shift]++;
    scan_counts(ends, bins);

    size_t first = 0;
    for (; first + BATCH <= count; first += BATCH) {
        uint32_t words[BATCH];
        size_t places[BATCH];
        for (size_t step = 0; step < BATCH; step++)
            words[step] = from[first + step];
        for (size_t step = 0; step < BATCH; step++)
            places[step] = ends[(words[step] - low) >> bin.shift]++;
        for (size_t step = 0; step < BATCH; step++)
            to[places[step]] = words[step];
    }
    for (; first < count; first++)
        to[ends[(from[first] - low) >> bin.shift]++] = from[first];
}

/* Crowded bins are rare, so the search first rules out a whole stride without a branch. */
enum { SEARCH_STRIDE = 32 };

static size_t find_crowded(const uint16_t *ends, size_t bin, size_t bins)
{
    for (; bin < bins; bin += SEARCH_STRIDE) {
        const size_t stop = smaller(bin + SEARCH_STRIDE, bins);
        uint16_t most = UINT16_MAX;
        if (stop - bin == SEARCH_STRIDE) {
            most = 0;
#pragma GCC unroll 1
            for (size_t step = 0; step < SEARCH_STRIDE; step++) {
                const uint16_t count = (uint16_t)(ends[bin + step] - (ends - 1)[bin + step]);
                most = count > most ? count : most;
            }
        }
        for (size_t suspect = bin; most > REACH + 1 && suspect < stop; suspect++)
            if (ends[suspect] - (ends - 1)[suspect] > REACH + 1)
                return suspect;
    }
    return bins;
}

static bool has_tie(const uint32_t *words, size_t count, unsigned low_bits)
{
    uint32_t least = UINT32_MAX;
    for (size_t index = 0; index < count; index++) {
        const uint32_t difference = words[index] ^ words[index + 1];
        least = difference < least ? difference : least;
    }
    return least >> low_bits == 0;
}

static size_t flag_ties(const uint32_t *restrict words, size_t count, unsigned low_bits,
                        uint8_t *restrict flags)
{
    /* A vector holds so many flags that most of a short row's would be set one by one. */
    enum { FEWEST_FLAGGED_AT_ONCE = 256 };
    if (count < FEWEST_FLAGGED_AT_ONCE && !has_tie(words, count, low_bits))
        return 0;
    uint32_t ties = 0;
    for (size_t index = 0; index < count; index++) {
        const uint32_t is_tied = (words[index] ^ words[index + 1]) >> low_bits == 0;
        flags[index] = (uint8_t)is_tied;
        ties += is_tied;
    }
    return ties;
}

#define PASSES(bits)                                                                               \
    {                                                                                              \
        find_range_##bits, encode_##bits, decode_##bits, ordinal_groups_##bits,                    \
            flag_within_##bits, flag_falls_##bits, count_ties_##bits, has_odd_float_##bits,        \
            fill_##bits                                                                            \
    }

const vector_code CODE = {
    .by_width = {PASSES(8), PASSES(16), PASSES(32), PASSES(64)},
    .pivots = PIVOTS,
    .reach = REACH,
    .most_few = MOST_FEW,
    .sort_few = sort_few,
    .settle = settle,
    .spread = spread,
    .find_crowded = find_crowded,
    .flag_ties = flag_ties,
};
