/* Whether a lane's output holds exactly the input's keys, bit for bit and each as often. */
#ifndef SB_CHECK_MULTISET_H
#define SB_CHECK_MULTISET_H

#include "cases/lanes.h"

#include <stdbool.h>

/* If not, `lost` is a key that the output has too few of. */
bool sb_same_keys(const void *input, const void *output, uint32_t key_bytes, const sb_lane *lane,
                  bool in_parallel, uint64_t *lost);

/* The most working memory for a lane of this length: a fifth of input and output, and 8 MiB. */
uint64_t sb_same_keys_bytes(uint64_t length, uint32_t key_bytes);

#endif
