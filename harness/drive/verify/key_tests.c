/*
 * Tests whose point is the keys or the conditions. A kernel's rules change with its dispatch path,
 * so each runs on a ladder of sizes: from a row for each thread to a row for the whole device.
 */
#include "verify/recipe.h"

#include "base/memory.h"
#include "base/random.h"

enum { TINY = 1 << 0, SMALL = 1 << 1, MEDIUM = 1 << 2, LARGE = 1 << 3, VAST = 1 << 4 };
enum { TO_SMALL = TINY | SMALL, TO_MEDIUM = TO_SMALL | MEDIUM, TO_LARGE = TO_MEDIUM | LARGE };

/* The seed adds up to a quarter to n, and takes up to half off k. */
static const struct {
    uint32_t rung;
    sb_extents shape;
} ladder[] = {
    {TINY, {5, 11, 7}},        {SMALL, {4, 45, 30}},    {SMALL, {3, 300, 8}},
    {SMALL, {3, 1500, 200}},   {MEDIUM, {2, 9000, 60}}, {MEDIUM, {1, 40000, 1500}},
    {LARGE, {1, 270000, 100}}, {LARGE, {140, 700, 30}}, {VAST, {1, 1300000, 5000}},
    {VAST, {150, 9000, 300}},  {VAST, {8, 132000, 50}},
};

static const struct {
    uint32_t rungs; /* at level quick */
    sb_recipe recipe;
} entries[] = {
    {TO_SMALL, {SB_NAN_ORDER, SB_ANY_OP, SB_FLOATS, SB_EACH_AXIS, "nans:3"}},
    {MEDIUM, {SB_NAN_ORDER, SB_ANY_OP, SB_FLOATS, SB_EACH_DTYPE | SB_EACH_DIRECTION, "nans:50"}},
    {LARGE, {SB_NAN_ORDER, SB_ANY_OP, SB_FLOATS, SB_EACH_DTYPE, "nans:1000"}},
    {TO_MEDIUM, {SB_NAN_ORDER, SB_ANY_OP, SB_FLOATS, 0, "nans:1 special"}},

    {TO_SMALL, {SB_ZEROS_SUBNORMALS, SB_INDEXED, SB_FLOATS, SB_EACH_DTYPE, "zeros subnormals"}},
    {TINY, {SB_ZEROS_SUBNORMALS, SB_ANY_OP, SB_FLOATS, SB_EACH_AXIS, "zeros"}},
    {MEDIUM | LARGE, {SB_ZEROS_SUBNORMALS, SB_ANY_OP, SB_FLOATS, 0, "zeros subnormals"}},

    {TINY,
     {SB_PADDING, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_DTYPE | SB_EACH_DIRECTION, "padding-like"}},
    {TO_MEDIUM, {SB_PADDING, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_DIRECTION, "padding-like extremes"}},
    {TO_MEDIUM, {SB_PADDING, SB_ANY_OP, SB_FLOATS, SB_DESCENDING, "padding-like negative"}},
    {LARGE, {SB_PADDING, SB_INDEXED, SB_ANY_DTYPE, 0, "padding-like"}},

    {TINY, {SB_KEY_TRANSFORM, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_AXIS, "extremes"}},
    {SMALL, {SB_KEY_TRANSFORM, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_DTYPE, "one-bit"}},
    {MEDIUM,
     {SB_KEY_TRANSFORM, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_DTYPE | SB_EACH_DIRECTION, "any-bits"}},
    {LARGE, {SB_KEY_TRANSFORM, SB_ANY_OP, SB_8_BYTES, 0, "one-bit"}},

    {TO_LARGE, {SB_TIES_AT_K, SB_TOPK, SB_ANY_DTYPE, SB_EACH_DIRECTION, "tied-kth"}},
    {TO_MEDIUM, {SB_TIES_AT_K, SB_TOPK, SB_ANY_DTYPE, 0, "few:3 few:40 equal"}},

    {TO_MEDIUM, {SB_LOST_PAYLOAD, SB_INDEXED &SB_SORTS, SB_ANY_DTYPE, SB_EACH_OP, "few:4 equal"}},
    {LARGE, {SB_LOST_PAYLOAD, SB_PAIRS, SB_ANY_DTYPE, 0, "few:200"}},

    {TO_MEDIUM,
     {SB_DESCENDING_TIES, SB_INDEXED, SB_ANY_DTYPE, SB_EACH_OP | SB_DESCENDING, "few:5"}},
    {LARGE, {SB_DESCENDING_TIES, SB_INDEXED, SB_ANY_DTYPE, SB_DESCENDING, "few:100"}},

    {TO_LARGE, {SB_RACES, SB_ANY_OP, SB_ANY_DTYPE, 0, "uniform", {.repeats = 6}}},
    {TO_MEDIUM, {SB_RACES, SB_INDEXED, SB_ANY_DTYPE, 0, "few:9", {.repeats = 12}}},
    {SMALL, {SB_RACES, SB_ANY_OP, SB_ANY_DTYPE, 0, "normal", {.repeats = 50}}},

    {TO_LARGE, {SB_STALE_STATE, SB_ANY_OP, SB_ANY_DTYPE, 0, "zipf", {.reuses = true}}},
    {TO_MEDIUM, {SB_STALE_STATE, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_OP, "uniform", {.reuses = true}}},
    {SMALL, {SB_STALE_STATE, SB_ANY_OP, SB_ANY_DTYPE, 0, "few:30", {.reuses = true}, "gaps"}},

    {TO_MEDIUM, {SB_OUT_OF_BOUNDS, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_OP, "normal"}},
    {TO_LARGE, {SB_OUT_OF_BOUNDS, SB_ANY_OP, SB_1_BYTE | SB_2_BYTES, 0, "spread-winners"}},

    {TO_MEDIUM,
     {SB_ALIGNMENT_OFFSETS, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_OP, "uniform", {.misaligned = true}}},
    {TO_LARGE,
     {SB_ALIGNMENT_OFFSETS, SB_ANY_OP, SB_ANY_DTYPE, 0, "spread-winners", {.misaligned = true}}},
    {TO_MEDIUM,
     {SB_ALIGNMENT_OFFSETS, SB_ANY_OP, SB_ANY_DTYPE, SB_EACH_OP, "few:300", {0}, "gaps"}},
    {TO_LARGE,
     {SB_ALIGNMENT_OFFSETS,
      SB_ANY_OP,
      SB_ANY_DTYPE,
      0,
      "uniform",
      {.misaligned = true},
      "powerlaw"}},

    /* What makes partitions lopsided and searches for a pivot endless. */
    {TO_MEDIUM, {SB_CRASH_HANG, SB_ANY_OP, SB_ANY_DTYPE, 0, "equal sorted reversed organ-pipe"}},
    {LARGE, {SB_CRASH_HANG, SB_ANY_OP, SB_WIDE, 0, "equal"}},

    {SMALL | MEDIUM, {SB_OUTSIDE_TIMER, SB_ANY_OP, SB_ANY_DTYPE, 0, "normal", {.reuses = true}}},

    {MEDIUM,
     {SB_PATTERNS, SB_ANY_OP, SB_ANY_DTYPE, 0,
      "entropy:0.201 nearly-sorted sawtooth narrow masked relu"}},
    /* Clusters and constant fields, which mislead a sort that guesses its buckets. */
    {MEDIUM,
     {SB_PATTERNS, SB_SORTS, SB_WIDE, 0,
      "splat-depth splat-tile morton graph-edges timestamps prices tokens experts foreign-keys "
      "probabilities"}},
};

static void climb(sb_suite *suite, const sb_recipe *recipe, uint32_t rungs, uint64_t round)
{
    for (size_t i = 0; i < SB_COUNT(ladder); i++) {
        sb_extents shape = ladder[i].shape;
        uint64_t state = sb_random_at(sb_recipe_word(suite, recipe, shape), round);
        shape.n = (shape.n + sb_draw_below(shape.n / 4, &state)) | 1;
        shape.k -= sb_draw_below(shape.k / 2, &state);
        if (rungs & ladder[i].rung)
            sb_add_tests(suite, recipe, shape);
    }
}

/* Level full climbs again, to the top, and draws the axes that quick crosses. */
static void climb_to_top(sb_suite *suite, sb_recipe recipe)
{
    recipe.flags &= ~(uint32_t)SB_EACH_AXIS;
    climb(suite, &recipe, MEDIUM | LARGE | VAST, 1);
}

/* Rows that are one, two and many subgroups long, at each size that the device offers. */
static void add_subgroup_tests(sb_suite *suite)
{
    sb_recipe recipe = {SB_SUBGROUP_SIZE, SB_ANY_OP, SB_ANY_DTYPE, 0, "uniform few:6"};
    uint32_t sizes = suite->device->subgroup_sizes;
    do {
        recipe.conditions.subgroup_size = sizes & -sizes;
        climb(suite, &recipe, suite->depth == SB_QUICK ? TO_MEDIUM : TO_LARGE, sizes & -sizes);
        sizes &= sizes - 1;
    } while (sizes);
}

void sb_add_key_tests(sb_suite *suite)
{
    for (size_t i = 0; i < SB_COUNT(entries); i++) {
        climb(suite, &entries[i].recipe, entries[i].rungs, 0);
        if (suite->depth >= SB_FULL && (entries[i].rungs & (MEDIUM | LARGE)))
            climb_to_top(suite, entries[i].recipe);
    }
    add_subgroup_tests(suite);
}
