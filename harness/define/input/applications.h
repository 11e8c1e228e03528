/* Simulated keys of the kinds that applications sort. docs/sweeps.md describes each. */
#ifndef SB_INPUT_APPLICATIONS_H
#define SB_INPUT_APPLICATIONS_H

#include "input/distributions.h"

/* With one seed, these three give the same point at the same place. */
uint64_t sb_splat_depth_key(const sb_draw *draw);
uint64_t sb_splat_tile_key(const sb_draw *draw);
uint64_t sb_morton_key(const sb_draw *draw);

uint64_t sb_graph_edge_key(const sb_draw *draw);
uint64_t sb_timestamp_key(const sb_draw *draw);
uint64_t sb_price_key(const sb_draw *draw);
uint64_t sb_token_key(const sb_draw *draw);
uint64_t sb_expert_key(const sb_draw *draw);
uint64_t sb_foreign_key(const sb_draw *draw);
uint64_t sb_probability_key(const sb_draw *draw);

#endif
