/*
 * The kinds of figure. Each adds what it can make of the points to the easel, and reorders them.
 * Unless the request names the kind, each draws only what suits the sweep.
 */
#ifndef SB_PLOT_KINDS_H
#define SB_PLOT_KINDS_H

#include "plot/pages.h"

/* A point's view is the line that shows it best, or else one of these. */
enum { SB_VIEW_BARS = -1, SB_VIEW_DISTRIBUTIONS = -2, SB_VIEW_NONE = -3 };

void sb_choose_views(const sb_easel *easel, sb_points points);
bool sb_panel_has_view(const sb_easel *easel, const sb_layout *layout, sb_points panel);

void sb_draw_throughput(sb_easel *easel, sb_points points);
void sb_draw_speed_up(sb_easel *easel, sb_points points);
void sb_draw_devices(sb_easel *easel, sb_points points);
void sb_draw_bars(sb_easel *easel, sb_points points);
void sb_draw_distributions(sb_easel *easel, sb_points points);
void sb_draw_winners(sb_easel *easel, sb_points points);
/* Lines along a parameter, or heat maps of two. */
void sb_draw_settings(sb_easel *easel, sb_points points);
/* These two read the view `selected`. */
bool sb_draw_forest(sb_easel *easel, sb_error *error);
bool sb_draw_history(sb_easel *easel, sb_error *error);

void sb_add_parameter_names(sb_points points, sb_strings *names);
/* The points, but of a kernel with many settings only its defaults and the best. Free `items`. */
enum { SB_LEADING_SETTINGS = 3 };
sb_points sb_copy_leading_settings(const sb_easel *easel, sb_points points);

/* The request's baseline or else the fastest peer, in the same case. NULL if it has no time. */
const sb_point *sb_baseline_of(const sb_easel *easel, const sb_point *point);
const char *sb_baseline_name(const sb_easel *easel);

/* For figures drawn as lines: marks a failure, and breaks the kernel's line there. */
void sb_add_line_failure(sb_figure *figure, sb_style style, double place, const char *status);
/* Stacks those marks along the bottom, and gives the share of the panel that they need. */
double sb_stack_failures(sb_figure *figure);

#endif
