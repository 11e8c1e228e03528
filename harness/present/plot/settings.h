/* What the figures of a parameter sweep share. */
#ifndef SB_PLOT_SETTINGS_H
#define SB_PLOT_SETTINGS_H

#include "plot/pages.h"

/* One kernel's settings, and the parameters that a figure of them runs along. */
typedef struct sb_swept_kernel {
    const char *name; /* as shown */
    sb_points points;
    const char *x;
    const char *y; /* NULL if only one varies */
    bool others_vary;
} sb_swept_kernel;

/* The layout's context is the swept kernel. */
void sb_draw_heat_maps(sb_easel *easel, const sb_swept_kernel *swept);

/* Gives the scale a place for each value that the points have, rising. */
void sb_list_parameter_values(sb_points points, const char *name, sb_scale *scale);
double sb_place_of_parameter(sb_scale *scale, const sb_point *point, const char *name);

#endif
