/* Which values of different axes can go together. */
#ifndef SB_AXES_LIMITS_H
#define SB_AXES_LIMITS_H

#include "axes/axes.h"

/* Refuses strides, windows and bit ranges that the rest of the case rules out. */
bool sb_check_axes(const sb_case *subject, size_t *blamed_axis, sb_error *error);

#endif
