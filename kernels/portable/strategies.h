/*
 * The strategies. plan_NAME adds the launches for a job with at least one key and one place to
 * keep. NAME_takes says whether it can do a job, and NAME_suits whether `auto` should choose it.
 */
#ifndef SORTBENCH_PORTABLE_STRATEGIES_H
#define SORTBENCH_PORTABLE_STRATEGIES_H

#include "plan.h"
#include "settings.h"

typedef void portable_planner(portable_plan *plan, const portable_step *job);
typedef bool portable_test(const portable_device *device, const portable_step *job);

portable_planner plan_auto, plan_argmax, plan_bitonic, plan_bitonic_rows, plan_filter,
    plan_partition, plan_radix, plan_sample, plan_select, plan_shortlist, plan_subwarp;
/* What `auto` chooses to sort every key of a job. */
portable_planner plan_sort;
portable_test argmax_takes, bitonic_takes, filter_takes, partition_takes, sample_takes,
    select_takes, shortlist_takes, subwarp_takes;
portable_test bitonic_suits, partition_suits, sample_suits, sample_suits_top_k, shortlist_suits;

/* The filter with a bitonic network in place of bins. False, with nothing added, if k is too large.
 */
bool plan_network_filter(portable_plan *plan, const portable_step *job);
/* The radix sort of only the rows that are longer than its tile. */
portable_planner plan_long_rows;
uint32_t radix_tile(const portable_device *device, const portable_step *job);
/* The sample sort of only the ragged rows of up to `longest` keys. */
bool lists_suit(const portable_device *device, const portable_step *job, uint32_t longest);
void plan_ragged_lists(portable_plan *plan, const portable_step *job, uint32_t longest);
/* Two radix passes by a map of this many cells. Returns the job that reads the buckets. */
portable_step plan_stable_partition(portable_plan *plan, const portable_step *job, uint32_t cells);

/* What tells one portable kernel from another: its table's `data`. */
typedef struct portable_strategy {
    const char *name;
    const char *description;
    portable_planner *plan;
    const portable_tunable *tunable; /* NULL if it has no parameters */
    portable_test *takes;            /* NULL if it takes everything */
    const char *refusal;
    uint64_t declined; /* capabilities */
} portable_strategy;

enum { MOST_THRESHOLDS = 255 };

/* Lists the values of n, k and rows at which the strategy's plan changes, and then a 0. */
void find_thresholds(const portable_device *device, const portable_strategy *strategy,
                     uint64_t thresholds[MOST_THRESHOLDS + 1]);

#endif
