/* Fills host arrays with a case's input. */
#ifndef SB_INPUT_GENERATE_H
#define SB_INPUT_GENERATE_H

#include "cases/case.h"

/*
 * From the case's file or distribution. `offsets` is needed for ragged rows and windows only.
 * Variation 0 is the seed's own keys, and any other draws them again.
 */
bool sb_make_keys(const sb_case *subject, const sb_problem *problem, const int64_t *offsets,
                  uint64_t seed, uint64_t variation, void *keys, sb_error *error);
/* Fills what lies between rows and outside windows with the best key, and the next best or NaNs. */
void sb_bait_padding(const sb_problem *problem, const int64_t *offsets, void *keys);
void sb_make_payload(const sb_problem *problem, void *payload);

#endif
