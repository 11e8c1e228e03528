/* Results as points in the space of axes, and ways to group and describe them. */
#ifndef SB_PLOT_POINTS_H
#define SB_PLOT_POINTS_H

#include "axes/axes.h"
#include "store/work.h"

/* In the order that groups are sorted by. */
typedef enum sb_by {
    SB_BY_DEVICE,
    SB_BY_CACHE,
    SB_BY_AXES, /* then each of the table's, of which these are the ones that figures name */
    SB_BY_OP = SB_BY_AXES + SB_AXIS_OP,
    SB_BY_DTYPE = SB_BY_AXES + SB_AXIS_DTYPE,
    SB_BY_DIST = SB_BY_AXES + SB_AXIS_DIST, /* or the input file */
    SB_BY_THREADS = SB_BY_AXES + SB_AXIS_THREADS,
    SB_BY_ROWS = SB_BY_AXES + SB_AXIS_ROWS,
    SB_BY_N = SB_BY_AXES + SB_AXIS_N,
    SB_BY_K = SB_BY_AXES + SB_AXIS_K,
    SB_BY_ITEMS = SB_BY_AXES + SB_AXIS_COUNT, /* follows from the others */
    SB_BY_COUNT
} sb_by;

/* A set of axes, a bit for each. */
typedef uint32_t sb_axes;
_Static_assert(SB_BY_COUNT < 32, "a set of axes is one word");
#define SB_AXIS(by) ((sb_axes)1 << (by))
#define SB_CASE_AXES (SB_AXIS(SB_BY_COUNT) - 1 - SB_AXIS(SB_BY_ITEMS))
/* No figure holds two values of these. */
#define SB_FILE_AXES (SB_AXIS(SB_BY_DEVICE) | SB_AXIS(SB_BY_CACHE) | SB_AXIS(SB_BY_OP))

typedef union sb_coordinate {
    const char *text; /* interned */
    struct {
        int64_t size : 63;
        /* It is what a default stands for, as n is for a stride. Such sizes count as one value. */
        bool is_implied : 1;
    };
} sb_coordinate;

typedef struct sb_point {
    sb_coordinate at[SB_BY_COUNT];
    int64_t result_id;
    int64_t run_id;
    int64_t case_id;
    const char *kernel;        /* interned, as are the other names */
    const char *params;        /* as JSON, or NULL */
    const char *stored_series; /* the kernel, with its run if runs are kept apart */
    const char *stored_device;
    const char *series;   /* as shown */
    const char *failure;  /* the status, or NULL if it is ok */
    const char *failures; /* of its series anywhere, as "wrong in 3 cases", or NULL */
    sb_work_done work;
    bool is_peer;
    bool is_on_gpu;
    double keys;      /* in rows */
    double median_ns; /* these are NAN where unknown */
    double least_ns;
    double p10_ns;
    double p90_ns;
    double noise;
    double roof_keys_per_second;

    /* The figure that shows this point best, as sb_choose_views found it. */
    int view;
    size_t view_length;
    bool is_line_end;

    /* For history. */
    size_t run_order;
    int64_t series_threads;
    double level_ns;
    bool is_shift;
} sb_point;

typedef struct sb_points {
    sb_point **items;
    size_t count;
} sb_points;

/* Those of `newest`, or of `selected`, by result id. Free them whether or not this succeeds. */
bool sb_load_points(sb_store *store, bool every_run, sb_points *points, sb_error *error);
/* NAN for NULL, and for what a log scale cannot show. */
double sb_positive_column(sqlite3_stmt *row, int column);
void sb_points_free(sb_points *points);
/* Another list of the same points, to reorder. Free only its `items`. */
sb_points sb_copy_points(sb_points points);

/* By the `held` axes, then by the others, then by series. */
void sb_sort_points(sb_points points, sb_axes held);
int sb_compare_on(const sb_point *left, const sb_point *right, sb_axes axes);
bool sb_agree(const sb_point *left, const sb_point *right, sb_axes axes);
/* Takes from the front of `rest` the points that agree on `axes`. False when none is left. */
bool sb_next_group(sb_points *rest, sb_axes axes, sb_points *group);
/* How many groups sb_next_group would give. */
size_t sb_count_groups(sb_points points, sb_axes axes);
/* Those of `axes` on which the points do not all agree. */
sb_axes sb_varying_axes(sb_points points, sb_axes axes);

double sb_keys_per_second(const sb_point *point, double nanoseconds);
/* Whether the point has a time, and a shorter one than `best`, which may be NULL. */
bool sb_beats(const sb_point *point, const sb_point *best);
/* Of the series that failed nowhere, and of the peers. NULL if there is none with a time. */
const sb_point *sb_fastest_right(sb_points points);
const sb_point *sb_fastest_peer(sb_points points);

const sb_axis *sb_axis_of(sb_by axis);
sb_by sb_by_axis(const sb_axis *axis);
bool sb_is_size(sb_by axis);
const char *sb_by_name(sb_by axis);
sb_short_text sb_size_text(int64_t size);     /* "2²⁰" or "151,936" */
const char *sb_time_text(double nanoseconds); /* "12.3 µs", interned */
sb_short_text sb_ratio_text(double ratio);    /* "1.25×" */
/* "normal, rows = 64", interned. A default value is left out unless its axis is in `insisted`. */
const char *sb_describe(const sb_point *point, sb_axes axes, sb_axes insisted);

#endif
