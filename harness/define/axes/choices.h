/* What `verify` draws for an axis that has odds: its choices, or its default and its kinds or
 * sizes. */
#ifndef SB_AXES_CHOICES_H
#define SB_AXES_CHOICES_H

#include "axes/axes.h"

/* 0 for an axis that is not drawn, or that does not apply to the op. */
uint32_t sb_count_choices(const sb_axis *axis, sb_op op);
/* The place of the case's value among them. A file is past the last. */
uint32_t sb_choice_of(const sb_case *subject, const sb_axis *axis);
/* Settle the axes afterwards. */
void sb_set_choice(sb_case *subject, const sb_axis *axis, uint32_t place);
/* Moves on by `steps` places, and round to the first. */
void sb_step_choice(sb_case *subject, const sb_axis *axis, uint32_t steps);
void sb_reset_axis(sb_case *subject, const sb_axis *axis);
/* Every axis at its default, with n and k at 0. */
sb_case sb_usual_case(sb_op op);

#endif
