/* The tuning table. It was measured on an H100 and an H200, and serves every GPU. */
#include "tuning.h"

#include <stddef.h>

/* clang-format off */
static const portable_tuning gpu_tuning = {
    .threads_per_unit = 1024,  /* about what a compute unit runs at once, with these registers */
    .longest_piece = 1U << 30, /* positions in a piece must not overflow */
    .longest_row_for_a_group = UINT32_MAX,
    .streaming = {256, 16},    /* a thread for each digit, and 64 bytes in flight a thread */

    /* Taking several pieces saves loading a map or starting an idle group, but lets neighbouring
     * pieces drift apart in time. */
    .grid_stride = {.groups_per_unit = 6, .most_pieces = 4},

    .bitonic = {
        .shape = {256, 8}, /* 2048 entries leave room for several groups on a compute unit */
        /* For auto. Fewer rows are sooner done with a group each. */
        .short_rows = {128, 16}, /* more steps in registers */
        .longest_row = 128,
        .longest_narrow_row = 512, /* of 2-byte keys, which share a word with their positions */
        .fewest_rows_per_unit = 16,
        .fewest_unrolled_keys = 1U << 18, /* worth a program for their rows' length */
        .largest_k = 1024},

    .radix = {
        .scan = {256, 8},     /* with more items, fetching the code takes longer than they save */
        .blocks_per_unit = 4, /* longer blocks shorten the scan, but must fill the device evenly */
        .blocks_for_windows = 4, /* times as many: half may be idle, and the rest must fill it */
        .longest_block = 128,
        .short_code = {256, 8}, /* with few keys, fetching code takes most time */
        .most_keys_for_short_code = 1U << 17,
        .most_unscanned_tiles = 64, /* each reads all their counts, which spares a launch */
        .fewest_scanned_digits = 4,     /* by one group */
        .most_ragged_scan_threads = 2}, /* most groups of a ragged scan only find no work */

    .partition = {
        .count = {512, 16},
        .search = {64, 1},        /* a bisection only waits for memory, so it is spread thin */
        .scatter = {256, 24},     /* as long as fits: each run written has a fixed cost */
        .finish = {512, 15},      /* with more items, two groups no longer fit the registers */
        .shortest_row = 1U << 22, /* for auto: below it, the fallback's idle launches cost more */
        .shortest_stable_row = 15U << 21, /* below it, the sample sort is as quick on any keys */
        .cells_per_thread = 5,    /* over 2048 cells give eight to each power of two of floats */
        .bins_per_thread = 7,     /* odd, so that their scan meets no bank conflicts */
        .bins_per_thread_with_values = 5,
        .usual_sample = 1U << 20, /* hundreds of keys a cell: shares are right to a few percent */
        .least_sample_a_bucket = 48,
        .count_groups_per_unit = 2,
        .buckets_per_crowded = 64}, /* so that crowded buckets stay a small cost */

    .sample = {
        .tally = {256, 4, 256},
        .lone_tally = {1024, 4, 512}, /* for groups that have a compute unit to themselves */
        .scan = {1024, 4},
        .most_even_buckets = 1U << 15, /* beyond, fewer batches keep the tables small */
        /* The first that is long enough is taken. A list's capacity is the values of its digits. */
        .lists = {{64, 4, 64}, {64, 8, 128}, {64, 12, 256},
                  {64, 16, 256}, {128, 16, 256}, {256, 12, 512}, {256, 16, 512}},
        .lone_lists = {{256, 4, 256}, {512, 4, 512}, {256, 16, 512}},
        .fewest_tallied = 15,
        .most_tallied_of_a_list = 128, /* by a group: ranking them is quadratic */
        .longest_tally = 24576,        /* then three launches are quicker */
        .most_tallied = 27000,         /* draws for each compute unit; then sorting is quicker */
        /* Percent of a list filled, and draws a bucket, for jobs of few keys and of many. One
         * bucket in 5000 then overflows, or one in 150, and is sorted in several stretches. */
        .few = {50, 20},
        .many = {72, 48},
        .most_keys_for_few = 21U << 17, /* twice what one split takes */
        .usual_list = 4096,
        .longest_usual_row = 1U << 27, /* then only the longest list keeps the tables small */
        .fullest_percent = 64,        /* where that spares a split */
        .least_bucket = 512, /* to fill the device with few keys */
        .groups_per_unit = 2,
        .fallback_groups_per_unit = 3, /* and more, by the root of its length */
        .likely_percent = 62,    /* of n: the length of a lone window that is tuned for */
        .usual_ragged_row = 512, /* longer ones get their lists in a launch of their own */
        /* For auto. Many shorter rows are packed, and radix's time goes with the keys' bytes. */
        .shortest_row = 65,
        .longest_narrow_row = 21U << 17, /* of up to three digits, or four without values */
        .longest_row = 5U << 26, /* then the tables take over a tenth of the scratch */
        .most_keys_by_digits = {1U << 14, 1U << 18},
        .keys_per_winner = 5,
        .most_keys_for_top_k = 1U << 21},

    .argmax = {
        .fewest_loads_a_piece = 4,
        .waves = 2,
        .fewest_threads = 32, /* given enough rows, fewer threads load more and reduce less */
        .most_loads = 4,
        .short_ragged_row = 256}, /* these do not get a whole group */

    .subwarp = {
        .shape = {64, 16},
        .strided = {1024, 16}, /* 32 rows to a group make runs of a cache line */
        .largest = 64,         /* ranking is quadratic in the size */
        .largest_k = 44,       /* beyond this the list overflows too often */
        .usual_strided = 32,
        .most_loads = 2,
        .most_strided_loads = 8}, /* reading a strided row twice is cheaper than transposing it */

    .shortlist = {
        .shape = {1024, 4}, /* many threads keep enough loads in flight with little code */
        .fewest_groups = 32,
        .usual_groups = 128,
        .most_groups = 256,          /* ranking is quadratic in the strided groups */
        .most_rows_per_unit = 2,     /* for auto: a piece is read twice, so more work is filtered */
        .most_keys_per_unit = 32768, /* with the usual strided groups */
        .most_unshared_tiles = 6,    /* a second launch takes about as long */
        .few_pieces = 7},

    .filter = {
        /* The first that fits is taken: smaller groups and lists mean cheaper barriers and sorts. */
        .choices = {{24576,      224,  {64,  16, 512}},
                    {65536,      448,  {128, 16, 1024}},
                    {UINT32_MAX, 256,  {256, 16, 1024}},
                    {16384,      896,  {256, 8,  2048}},
                    {UINT32_MAX, 1024, {512, 16, 2048}},
                    {UINT32_MAX, 2048, {512, 12, 4096}}, /* with 16, Vulkan fits only one group */
                    {UINT32_MAX, 4096, {512, 12, 5120}}},
        /* Groups that may run alone are large. With few keys, fetching code takes most time. */
        .shared = {512, 4},
        .most_keys_for_short_code = 1U << 21,
        .window_items = 8,       /* with more, Vulkan fits only one group that heeds windows */
        .keys_per_winner = 4,    /* with fewer, the winners may reach down to zero */
        .least_k_for_gap = 256,  /* as may those of a short window */
        /* Sharing a row costs a launch or two. Two groups also share the memory's speed. */
        .longest_unshared_row = 32768,
        .longest_unhalved_row = 262144,
        .tiles_worth_a_group = 8, /* each piece pays for a guess and a sort */
        .most_waves = 4},

    .select = {
        .shape = {256, 8},         /* a thread reads neighbouring keys: one memory sector */
        .fewest_tiles_a_piece = 4} /* sharing a row costs a launch a digit */
};
/* clang-format on */

/* Software drivers compile in proportion to `items`, and gain nothing from large groups. */
static void shrink_tiles(portable_tuning *tuning)
{
    const tile_shape small = {64, 8};
    tuning->few_programs = true;
    tuning->streaming = tuning->bitonic.shape = tuning->radix.scan = tuning->select.shape = small;
    tuning->partition.count = tuning->partition.scatter = tuning->partition.finish = small;
    tuning->subwarp.shape = tuning->subwarp.strided = tuning->shortlist.shape = small;
    tuning->radix.short_code = tuning->bitonic.short_rows = small;
    tuning->filter.shared = tuning->sample.scan = small;
    tuning->sample.tally = tuning->sample.lone_tally = (tile_shape){64, 4, 512};
    for (size_t index = 0; index < SAMPLE_LISTS; index++)
        tuning->sample.lists[index] = tuning->sample.lone_lists[index] = (tile_shape){64, 8, 64};
    tuning->sample.least_bucket = 256;
    tuning->filter.choices[0] = (filter_choice){UINT32_MAX, UINT32_MAX, {64, 8, 512}};
    tuning->filter.least_network_capacity = 2048;
}

portable_tuning tuning_for(bool software, bool small_tiles)
{
    portable_tuning tuning = gpu_tuning;
    if (software) {
        /* lavapipe silently ends a thread's loops after 65535 rounds in all. */
        tuning.longest_piece = 4096;
        tuning.longest_row_for_a_group = 1U << 22;
        /* These let small cases reach every strategy. */
        tuning.partition.shortest_row = tuning.partition.shortest_stable_row = 1U << 15;
        tuning.sample.few.draws = tuning.sample.many.draws = 8;
        tuning.sample.most_tallied = 4096;
        tuning.shortlist.most_keys_per_unit = 4096;
    }
    if (small_tiles)
        shrink_tiles(&tuning);
    return tuning;
}
