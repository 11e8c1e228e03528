/* Narrows a store to what the user asked for. Queries then read the view `selected`. */
#ifndef SB_STORE_SELECTION_H
#define SB_STORE_SELECTION_H

#include "cli/command.h"
#include "store/store.h"

// clang-format off
#define SB_FLAG_RUN {"run", "RUN", "a run's id, label or commit, or `all`"}
#define SB_FLAG_DEVICE_FILTER {"device", "NAME", "only devices with this in their name"}
// clang-format on

/* By id, label or commit. NULL is the latest run that has results. */
bool sb_find_run(sb_store *store, const char *name, int64_t *run_id, sb_error *error);

/* Selects one run, whole. */
bool sb_select_run(sb_store *store, int64_t run_id, sb_error *error);

/*
 * Selects the runs named by --run and the operands, or else `default_run` as sb_find_run takes it
 * or "all", and filters them by --device and the axis flags.
 */
bool sb_select(sb_store *store, const sb_arguments *arguments, const char *default_run,
               sb_error *error);

/* Selects this run, with its other shards, in place of any others. The first call sets the filters.
 */
bool sb_select_in_turn(sb_store *store, const sb_arguments *arguments, int64_t run_id,
                       bool is_first, sb_error *error);

/* Adds axis values and kernels to those that the selection keeps. */
bool sb_want_options(sb_store *store, const sb_option_set *options, sb_error *error);

#endif
