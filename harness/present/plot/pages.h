/* Splits points into panels, and panels into figures with titles. */
#ifndef SB_PLOT_PAGES_H
#define SB_PLOT_PAGES_H

#include "config/figures.h"
#include "plot/figure.h"
#include "plot/points.h"
#include "plot/scales.h"
#include "show/tuning.h"

/* What every kind of figure is drawn with, and where the figures go. */
typedef struct sb_easel {
    sb_store *store;
    sb_styles styles;
    sb_points all_points; /* by case: a baseline may be one that the filters leave out */
    sb_points points;     /* those of them that the filters keep, by result id */
    sb_strings run_names; /* for history, oldest first */
    sb_tunings tunings;
    sb_strings names;         /* OLD=NEW, from the flags */
    bool leaves_settings_out; /* from the figures in hand */
    sb_figure_request request;
    sb_figures figures;
} sb_easel;

typedef enum sb_ratio_kind {
    SB_RATIOS_BY_EYE,
    SB_RATIOS_TO_BASELINE,
    SB_RATIOS_TO_RUNNER_UP,
    SB_NO_RATIOS
} sb_ratio_kind;

typedef struct sb_layout sb_layout;

struct sb_layout {
    const char *kind;
    const char *subject; /* for the title, as "throughput against n" */
    const char *method;  /* for the subtitle */
    sb_drawing drawing;
    sb_axes held; /* a panel has one value of each of these */
    sb_by across;
    int view;
    size_t most_panels;
    bool (*wants_panel)(const sb_easel *easel, const sb_layout *layout, sb_points panel);
    /* Adds the legend, the panels' dots and the scales. `finish` may be NULL. */
    void (*start)(sb_easel *easel, const sb_layout *layout, sb_points all, sb_figure *figure);
    void (*draw_panel)(sb_easel *easel, const sb_layout *layout, sb_points panel,
                       sb_figure *figure);
    void (*finish)(sb_easel *easel, const sb_layout *layout, sb_figure *figure);
    sb_ratio_kind ratios;
    const char *file_words; /* in place of the name of `across`; or NULL */
    const void *context;
};

/* Reorders the points. */
void sb_lay_out(sb_easel *easel, const sb_layout *layout, sb_points points);

/* A `start` that lists the kernels in the legend: ours by name, then the peers. */
void sb_list_kernels(sb_easel *easel, const sb_layout *layout, sb_points all, sb_figure *figure);
sb_style sb_style_of_point(sb_easel *easel, const sb_point *point);
/* "1.25×" or "tie", with the mark that the subtitle explains if their work differs. */
const char *sb_ratio_label(const sb_point *ours, const sb_point *theirs);
/* The point's throughput or time, as the request asks, and its spread. */
sb_dot sb_measured_dot(const sb_easel *easel, const sb_point *point, double place);
const char *sb_measure_name(const sb_easel *easel);
const char *sb_measure_label(const sb_easel *easel);
/* Labels and fits the scale of values for it. `reserve` is as for sb_fit_values. */
void sb_fit_measure(const sb_easel *easel, sb_figure *figure, double reserve);

#endif
