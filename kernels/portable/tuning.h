/* Every number that was chosen for speed. tuning.c has the values and their reasons. */
#ifndef SORTBENCH_PORTABLE_TUNING_H
#define SORTBENCH_PORTABLE_TUNING_H

#include <stdbool.h>
#include <stdint.h>

/* What a program would like. The plan cuts it down to the device's limits. */
typedef struct tile_shape {
    uint32_t group_size;
    uint32_t items; /* of up to 4 bytes; at most half as many 8-byte keys */
    uint32_t capacity;
} tile_shape;

typedef struct filter_choice {
    uint32_t longest_row, largest_k;
    tile_shape shape;
} filter_choice;

/* How much of a list an average bucket fills, and the sample's keys for each. */
typedef struct sample_filling {
    uint32_t percent, draws;
} sample_filling;

enum { FILTER_CHOICES = 7, SAMPLE_LISTS = 7 };

typedef struct portable_tuning {
    bool few_programs; /* each takes more kinds of case, for drivers that compile slowly */
    uint32_t threads_per_unit, longest_piece, longest_row_for_a_group;
    tile_shape streaming;
    struct {
        uint32_t groups_per_unit, most_pieces;
    } grid_stride;
    struct {
        tile_shape shape, short_rows;
        uint32_t longest_row, longest_narrow_row, fewest_rows_per_unit, largest_k;
        uint64_t fewest_unrolled_keys;
    } bitonic;
    struct {
        tile_shape scan, short_code;
        uint32_t blocks_per_unit, longest_block, fewest_scanned_digits, most_ragged_scan_threads;
        uint32_t most_unscanned_tiles, most_keys_for_short_code, blocks_for_windows;
    } radix;
    struct {
        tile_shape count, search, scatter, finish;
        uint32_t shortest_row, shortest_stable_row;
        uint32_t cells_per_thread, bins_per_thread, bins_per_thread_with_values;
        uint32_t usual_sample, least_sample_a_bucket, count_groups_per_unit, buckets_per_crowded;
    } partition;
    struct {
        tile_shape tally, lone_tally, scan, lists[SAMPLE_LISTS], lone_lists[SAMPLE_LISTS];
        tile_shape chosen; /* by the user, for the lists; or zeros */
        uint32_t fewest_tallied, most_tallied_of_a_list, longest_tally, most_tallied,
            most_even_buckets;
        uint32_t usual_ragged_row;
        /* For a count on the device. The last two are 0 unless a driver asks for them. */
        uint32_t likely_percent;
        uint32_t longest_tallied_bound; /* in place of longest_tally, with keys of under 8 bytes */
        uint32_t quick_bucket;          /* in place of buckets of up to twice as many keys */
        sample_filling few, many;
        uint32_t most_keys_for_few, fullest_percent, least_bucket, groups_per_unit;
        uint32_t fallback_groups_per_unit, usual_list, longest_usual_row;
        uint32_t shortest_row, longest_row, longest_narrow_row, most_keys_by_digits[2];
        uint32_t keys_per_winner, most_keys_for_top_k;
    } sample;
    struct {
        uint32_t fewest_loads_a_piece, waves, fewest_threads, most_loads, short_ragged_row;
    } argmax;
    struct {
        tile_shape shape, strided;
        uint32_t largest, largest_k, usual_strided, most_loads, most_strided_loads;
    } subwarp;
    struct {
        tile_shape shape;
        uint32_t fewest_groups, usual_groups, most_groups;
        uint32_t most_rows_per_unit, most_keys_per_unit, most_unshared_tiles, few_pieces;
    } shortlist;
    struct {
        filter_choice choices[FILTER_CHOICES];
        tile_shape shared;
        tile_shape chosen; /* by the user, in place of the others; or zeros */
        uint32_t most_keys_for_short_code, least_network_capacity, window_items;
        uint32_t keys_per_winner, least_k_for_gap;
        uint32_t longest_unshared_row, longest_unhalved_row, tiles_worth_a_group, most_waves;
    } filter;
    struct {
        tile_shape shape;
        uint32_t fewest_tiles_a_piece;
    } select;
} portable_tuning;

static inline tile_shape override_shape(tile_shape shape, tile_shape chosen)
{
    shape.group_size = chosen.group_size ? chosen.group_size : shape.group_size;
    shape.items = chosen.items ? chosen.items : shape.items;
    return shape;
}

/* A software device may also ask for `small_tiles`. */
portable_tuning tuning_for(bool software, bool small_tiles);

#endif
