#include "input/applications.h"

#include "base/memory.h"
#include "base/random.h"
#include "input/variates.h"

#include <math.h>
#include <string.h>

static uint32_t bits_without_sign(const sb_type *type)
{
    return 8 * type->bytes - (type->kind != SB_KEY_UNSIGNED);
}

/* A number of `bits` bits. A dtype that is too narrow keeps the top ones, and so the order. */
static uint64_t key_of_whole_number(const sb_type *type, uint64_t number, uint32_t bits)
{
    number >>= bits - SB_MIN(bits, bits_without_sign(type));
    return type->kind == SB_KEY_FLOAT ? sb_key_from_double(type, (double)number) : number;
}

static uint64_t f32_bits(double value)
{
    return sb_key_from_double(&sb_types[SB_F32], value);
}

/* Integers get an f32's bits, which is how programs with only an integer sort order such keys. */
static uint64_t key_of_positive_real(const sb_type *type, double value)
{
    return type->kind == SB_KEY_FLOAT ? sb_key_from_double(type, value)
                                      : key_of_whole_number(type, f32_bits(value), 31);
}

/* The scene is the unit cube, seen along z. The seed places its objects. */
enum { X, Y, Z, DIMENSIONS };
enum { OBJECTS = 128, POINTS_PER_BACKDROP_POINT = 8 };

typedef struct point {
    double at[DIMENSIONS];
} point;

/* A curved wall that fills the view. */
static point point_on_backdrop(uint64_t word)
{
    const double x = sb_fraction(sb_random_at(word, X));
    const double y = sb_fraction(sb_random_at(word, Y));
    return (point){{x, y, 0.95 - 0.4 * (x - 0.4) * (x - 0.4) - 0.2 * (y - 0.6) * (y - 0.6)}};
}

/* Marsaglia's method. */
static point point_on_unit_sphere(uint64_t state)
{
    for (;;) {
        const double u = 2 * sb_fraction(sb_random_next(&state)) - 1;
        const double v = 2 * sb_fraction(sb_random_next(&state)) - 1;
        const double square = u * u + v * v;
        if (square < 1) {
            const double scale = 2 * sqrt(1 - square);
            return (point){{u * scale, v * scale, 1 - 2 * square}};
        }
    }
}

/* An object is the shell of an ellipsoid, 1% thick. Most are small, and any may be flat. */
static point point_on_object(uint64_t object_word, uint64_t word)
{
    const double size = sb_fraction(object_word);
    const double inset = 1 - 0.01 * sb_fraction(word);
    point result = point_on_unit_sphere(word);
    for (uint64_t axis = 0; axis < DIMENSIONS; axis++) {
        const uint64_t axis_word = sb_random_at(object_word, axis);
        const double squash = 0.1 + 0.9 * sb_fraction(axis_word << 32);
        const double radius = (0.01 + 0.19 * size * size) * squash;
        const double centre = 0.001 + radius + (0.998 - 2 * radius) * sb_fraction(axis_word);
        result.at[axis] = centre + radius * inset * result.at[axis];
    }
    return result;
}

static point point_in_scene(const sb_draw *draw)
{
    const uint64_t word = sb_mix(draw->word);
    if (draw->word % POINTS_PER_BACKDROP_POINT == 0)
        return point_on_backdrop(word);
    /* Squaring gives the first object 9% of the points, and the last 0.4%. */
    const double choice = sb_fraction(draw->word);
    const uint64_t object = (uint64_t)(OBJECTS * choice * choice);
    return point_on_object(sb_random_at(draw->case_word, object), word);
}

static double depth_of(point place)
{
    return 0.5 + 39.5 * place.at[Z];
}

uint64_t sb_splat_depth_key(const sb_draw *draw)
{
    return key_of_positive_real(draw->type, depth_of(point_in_scene(draw)));
}

uint64_t sb_splat_tile_key(const sb_draw *draw)
{
    enum { TILES_ACROSS = 120, TILES_DOWN = 68 }; /* of 16 x 16 pixels, over 1920 x 1080 */
    const point place = point_in_scene(draw);
    const uint64_t tile = (uint64_t)(place.at[Y] * TILES_DOWN) * TILES_ACROSS +
                          (uint64_t)(place.at[X] * TILES_ACROSS);
    return key_of_whole_number(draw->type, tile << 32 | f32_bits(depth_of(place)), 45);
}

/* Moves bit i of 21 to bit 3 i. */
static uint64_t spread_to_every_third_bit(uint64_t bits)
{
    bits = (bits | bits << 32) & 0x001f00000000ffffU;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffU;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2) & 0x1249249249249249U;
}

uint64_t sb_morton_key(const sb_draw *draw)
{
    const uint32_t axis_bits = bits_without_sign(draw->type) / DIMENSIONS;
    const point place = point_in_scene(draw);
    uint64_t code = 0;
    for (uint64_t axis = 0; axis < DIMENSIONS; axis++)
        code = code << 1 | spread_to_every_third_bit((uint64_t)(place.at[axis] * (1 << axis_bits)));
    return key_of_whole_number(draw->type, code, DIMENSIONS * axis_bits);
}

/* R-MAT: each level picks a quarter of the adjacency matrix, with chances of 57, 19, 19 and 5%. */
uint64_t sb_graph_edge_key(const sb_draw *draw)
{
    enum { VERTEX_BITS = 22, LEVELS_PER_WORD = 4 };
    uint64_t edge = 0;
    uint64_t word = 0;
    for (uint64_t level = 0; level < VERTEX_BITS; level++) {
        word = level % LEVELS_PER_WORD ? word >> 16 : sb_random_at(draw->word, level);
        const uint64_t percent = (word & 0xffff) * 100 >> 16;
        const uint64_t source_bit = percent >= 76;
        const uint64_t target_bit = (percent >= 57) ^ source_bit ^ (percent >= 95);
        edge = edge << 1 | source_bit << 32 | target_bit;
    }
    return key_of_whole_number(draw->type, edge, 32 + VERTEX_BITS);
}

uint64_t sb_timestamp_key(const sb_draw *draw)
{
    /* All of this day shares the bits from 47 up. A narrower dtype gets the time of day alone. */
    const uint64_t midnight = 1735862400 * (uint64_t)1000000000;
    const uint64_t time_of_day = 1000 * sb_below(draw->word, 86400000000U);
    return draw->type->bytes == 8 ? key_of_whole_number(draw->type, midnight + time_of_day, 61)
                                  : key_of_whole_number(draw->type, time_of_day, 47);
}

uint64_t sb_price_key(const sb_draw *draw)
{
    const double cents = floor(2000 * sb_portable_exp(draw->normal) + 0.5);
    return sb_key_from_double(draw->type, draw->type->kind == SB_KEY_FLOAT ? cents / 100 : cents);
}

uint64_t sb_token_key(const sb_draw *draw)
{
    /* The step shares no factor with the vocabulary's size, so each rank gets its own id. */
    enum { VOCABULARY = 151936, ID_BITS = 18, STEP = 93901 };
    uint64_t rank = sb_zipf(draw->word, ID_BITS);
    for (uint64_t attempt = 1; rank > VOCABULARY; attempt++)
        rank = sb_zipf(sb_random_at(draw->word, attempt), ID_BITS);
    const uint64_t id = (rank * STEP + draw->case_word % VOCABULARY) % VOCABULARY;
    return key_of_whole_number(draw->type, id, ID_BITS);
}

uint64_t sb_expert_key(const sb_draw *draw)
{
    return key_of_whole_number(draw->type, draw->word >> 56, 8);
}

uint64_t sb_foreign_key(const sb_draw *draw)
{
    const uint64_t ids = SB_MAX(draw->length / 4, 2);
    return key_of_whole_number(draw->type, sb_below(draw->word, ids),
                               (uint32_t)sb_floor_log2(ids - 1) + 1);
}

/* Rounds to bf16's 8 significant bits. */
static double as_bf16(double value)
{
    const uint64_t dropped = ((uint64_t)1 << 45) - 1;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + dropped / 2) & ~dropped;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* It divides by the row's expected sum, so that a key depends on no other. */
uint64_t sb_probability_key(const sb_draw *draw)
{
    const double deviation = 2.5;
    const double logit = as_bf16(deviation * draw->normal);
    const double share_of_mean = sb_portable_exp(logit - deviation * deviation / 2);
    return key_of_positive_real(draw->type, share_of_mean / (double)draw->length);
}
