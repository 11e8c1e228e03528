/*
 * A case's name, written and read:
 *
 *   OP DTYPE ROWSxN[xINNER] [k=K] DIRECTION [AXIS=VALUE...] (DISTRIBUTION | input=FILE)
 *
 * An axis at its default is left out, so a new axis changes no name. Files come last, since their
 * paths may hold spaces.
 */
#ifndef SB_AXES_NAME_H
#define SB_AXES_NAME_H

#include "axes/axes.h"

/* Such as "topk f32 64x151936 k=50 desc normal". Different cases have different names. */
typedef struct sb_case_name {
    char text[1024];
} sb_case_name;

sb_case_name sb_name_case(const sb_case *subject);

/* What a name shows of the digest of a case's files. */
const char *sb_short_digest(uint64_t digest);

/* Cuts `name` up into its digest and each axis's text. What it lacks is NULL. */
bool sb_split_case_name(char *name, const char *texts[SB_AXIS_COUNT], const char **digest,
                        sb_error *error);

#endif
