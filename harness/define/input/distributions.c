#include "input/distributions.h"

#include "base/memory.h"
#include "base/random.h"
#include "input/applications.h"
#include "input/patterns.h"
#include "input/variates.h"

uint64_t sb_key_at_fraction(const sb_type *type, uint64_t fraction)
{
    if (type->kind == SB_KEY_FLOAT)
        return sb_key_from_double(type, (double)(int64_t)(fraction >> 11) * 0x1p-52 - 1);
    return (fraction >> (64 - 8 * type->bytes)) ^ sb_lowest_key(type);
}

/* Integers get a deviation of a sixteenth of their range. */
static double deviation_of(const sb_type *type)
{
    return type->kind == SB_KEY_FLOAT ? 1 : (double)sb_sign_bit(type) / 8;
}

static uint64_t uniform_key(const sb_draw *draw)
{
    return sb_key_at_fraction(draw->type, draw->word);
}

static uint64_t normal_key(const sb_draw *draw)
{
    const sb_type *type = draw->type;
    const double mean = type->kind == SB_KEY_UNSIGNED ? (double)sb_sign_bit(type) : 0;
    return sb_key_from_double(type, mean + deviation_of(type) * draw->normal);
}

static uint64_t zipf_key(const sb_draw *draw)
{
    const uint64_t octaves = SB_MIN(8 * draw->type->bytes - 1, 24);
    return sb_key_from_double(draw->type, (double)sb_zipf(draw->word, octaves));
}

static uint64_t entropy_key(const sb_draw *draw)
{
    uint64_t bits = sb_all_bits(draw->type);
    for (uint64_t i = 0; i < draw->parameter; i++)
        bits &= sb_random_at(draw->word, i);
    return bits;
}

/* A random key from the middle half of cell `cell`, of `cells` that divide the range. */
static uint64_t key_in_cell(const sb_type *type, uint64_t cell, uint64_t cells, uint64_t word)
{
    const uint64_t width = UINT64_MAX / cells;
    return sb_key_at_fraction(type, cell * width + width / 4 + sb_below(word, width / 2));
}

static uint64_t few_key(const sb_draw *draw)
{
    const uint64_t cell = sb_below(draw->word, draw->parameter);
    return key_in_cell(draw->type, cell, draw->parameter, sb_random_at(draw->case_word, cell));
}

static uint64_t equal_key(const sb_draw *draw)
{
    return sb_key_at_fraction(draw->type, draw->case_word + draw->variation);
}

static uint64_t sorted_key(const sb_draw *draw)
{
    return key_in_cell(draw->type, draw->position, draw->length, draw->word);
}

static uint64_t reversed_key(const sb_draw *draw)
{
    return key_in_cell(draw->type, draw->length - 1 - draw->position, draw->length, draw->word);
}

static uint64_t nearly_sorted_key(const sb_draw *draw)
{
    return sb_below(sb_mix(draw->word), 100) == 0 ? uniform_key(draw) : sorted_key(draw);
}

static uint64_t organ_pipe_key(const sb_draw *draw)
{
    const uint64_t height = SB_MIN(draw->position, draw->length - 1 - draw->position);
    return key_in_cell(draw->type, height, (draw->length + 1) / 2,
                       sb_random_at(draw->segment_word, height));
}

static uint64_t sawtooth_key(const sb_draw *draw)
{
    const uint64_t period = SB_MAX((draw->length + 15) / 16, 2);
    return key_in_cell(draw->type, draw->position % period, period, draw->word);
}

/* The top three bits are 010, which is finite in every float type. */
static uint64_t narrow_key(const sb_draw *draw)
{
    const uint32_t needed_bits = 64 - (uint32_t)__builtin_clzll((draw->length - 1) | 1);
    const uint32_t bits = SB_MIN(needed_bits, 8 * draw->type->bytes - 3);
    const uint64_t mask = ((uint64_t)1 << bits) - 1;

    /* Each step is one to one on `bits` bits. */
    uint64_t shuffled = draw->position;
    for (int round = 0; round < 3; round++) {
        shuffled = ((shuffled + (draw->segment_word >> 8 * round)) * 0x9e3779b97f4a7c15U) & mask;
        shuffled ^= shuffled >> (bits + 1) / 2;
    }
    return sb_sign_bit(draw->type) / 2 | shuffled;
}

static uint64_t masked_key(const sb_draw *draw)
{
    return sb_below(draw->word, 10) == 0 ? normal_key(draw) : sb_lowest_key(draw->type);
}

static uint64_t relu_key(const sb_draw *draw)
{
    const double value = deviation_of(draw->type) * draw->normal;
    return value > 0 ? sb_key_from_double(draw->type, value) : 0;
}

static uint64_t special_key(const sb_draw *draw)
{
    const sb_type *type = draw->type;
    const uint64_t noise = sb_mix(draw->word);
    const uint64_t sign = draw->word & 1 ? sb_sign_bit(type) : 0;
    if (type->kind != SB_KEY_FLOAT) {
        const uint64_t near_zero[] = {0, 1, 2, (uint64_t)-1, (uint64_t)-2, noise};
        return (near_zero[sb_below(draw->word, SB_COUNT(near_zero))] & sb_all_bits(type)) ^ sign;
    }

    const uint64_t infinity = sb_infinity_bits(type);
    const uint64_t least_normal = (uint64_t)1 << type->mantissa_bits;
    const uint64_t mantissa = 1 + sb_below(noise, least_normal - 1);
    const uint64_t magnitudes[] = {
        0,
        1,
        mantissa,
        least_normal - 1,
        least_normal,
        sb_key_from_double(type, 1),
        sb_below(noise, infinity),
        infinity - 1,
        infinity,
        infinity | least_normal / 2,
        infinity | mantissa,
        sb_sign_bit(type) - 1,
    };
    return magnitudes[sb_below(draw->word, SB_COUNT(magnitudes))] | sign;
}

const sb_distribution sb_distributions[] = {
    {"uniform|random", NULL, "every bit random for integers; [-1, 1) for floats", uniform_key},
    {"normal|gaussian", NULL, "mean 0, deviation 1; integers: mid-range, 1/16 of the range",
     normal_key, true},
    {"zipf|zipfian", NULL, "whole numbers from 1 to at most 2^24, with chance 1/value", zipf_key},
    {"entropy", "E", "the AND of 1 to 5 random words: E = 1, 0.811, 0.544, 0.337 or 0.201",
     entropy_key},
    {"few|few-unique", "N", "N distinct keys, or as many as the dtype has", few_key},
    {"equal|constant|all-equal", NULL, "one key, repeated", equal_key},
    {"sorted|ascending", NULL, "each row rises", sorted_key},
    {"reversed|reverse|descending", NULL, "each row falls", reversed_key},
    {"nearly-sorted|almost-sorted", NULL, "sorted, with 1% of the keys random", nearly_sorted_key},
    {"organ-pipe|organpipe", NULL, "each row rises, then falls through the same keys",
     organ_pipe_key},
    {"sawtooth", NULL, "16 rising runs in each row", sawtooth_key},
    {"narrow", NULL, "shuffled keys that share their top bits, distinct while the dtype allows",
     narrow_key},
    {"masked", NULL, "90% the lowest value (-inf for floats), the rest normal", masked_key, true},
    {"relu", NULL, "normal about 0, with the negative half set to 0", relu_key, true},
    {"special", NULL, "extremes, both zeros, infinities, NaNs and subnormals", special_key},
    {"splat-depth", NULL, "f32 depths of points on clustered surfaces", sb_splat_depth_key},
    {"splat-tile", NULL, "45 bits: one of 8160 unevenly used tiles above such a depth's 32 bits",
     sb_splat_tile_key},
    {"morton", NULL, "Morton codes of the same points: 30 bits of 32, or 63 of 64", sb_morton_key},
    {"graph-edges", NULL, "source * 2^32 + target, of 22 bits each, with R-MAT's skew",
     sb_graph_edge_key},
    {"timestamps", NULL, "nanoseconds since 1970, within one day, in whole microseconds",
     sb_timestamp_key},
    {"prices", NULL, "log-normal, rounded to hundredths", sb_price_key, true},
    {"tokens", NULL, "151936 ids with Zipf's frequencies, in no order", sb_token_key},
    {"experts", NULL, "ids from 0 to 255", sb_expert_key},
    {"foreign-keys", NULL, "ids from 0 to below n/4", sb_foreign_key},
    {"probabilities", NULL, "a softmax of bf16 logits", sb_probability_key, true},
    {"nans", "N", "one key in N is a NaN, of either sign and any payload", sb_nans_key},
    {"zeros", NULL, "+0 and -0 mixed across the k-th place", sb_zeros_key},
    {"subnormals", NULL, "only subnormals, of both signs", sb_subnormals_key},
    {"extremes", NULL, "the lowest and highest keys and their neighbours, with no NaN",
     sb_extremes_key},
    {"padding-like", NULL, "all but k/2 keys are the one that comes last", sb_padding_like_key},
    {"negative", NULL, "only keys from the lower half of uniform's range", sb_negative_key},
    {"any-bits", NULL, "every bit random, short of a NaN", sb_any_bits_key},
    {"one-bit", NULL, "each key is one bit away from its row's own pattern", sb_one_bit_key},
    {"tied-kth", NULL, "a run of ties across the k-th place, among better keys", sb_tied_kth_key},
    {"shared-prefix", "BITS", "keys that share their top BITS bits, with the winners last",
     sb_shared_prefix_key},
    {"strided-winners", "STRIDE", "the k winners lie STRIDE apart", sb_strided_winners_key},
    {"spread-winners", NULL, "the k winners lie evenly along the row, up to its last key",
     sb_spread_winners_key},
    {"bm-sawtooth", "M", "Bentley and McIlroy's i mod M", sb_bm_sawtooth_key},
    {"bm-random", "M", "Bentley and McIlroy's random numbers below M", sb_bm_random_key},
    {"bm-stagger", "M", "Bentley and McIlroy's (i M + i) mod n", sb_bm_stagger_key},
    {"bm-plateau", "M", "Bentley and McIlroy's min(i, M)", sb_bm_plateau_key},
    {"bm-shuffle", "M", "Bentley and McIlroy's two rising runs, riffled 1 in M", sb_bm_shuffle_key},
    {"mix", "BLOCKS", "composed of building blocks, such as mix:whole.runs.all-ones.varied.1",
     NULL},
    {0},
};
