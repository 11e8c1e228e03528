/* Each case's times over the stored runs, with the places where their level shifted. */
#ifndef SB_GATE_SERIES_H
#define SB_GATE_SERIES_H

#include "gate/margin.h"
#include "store/store.h"

/* Strings are interned, and "" where the store has none. */
typedef struct sb_series_point {
    int64_t run_id;
    const char *commit;
    const char *label;
    const char *started_at;
    bool is_dirty;
    double median_ns;
    double level_ns; /* the median of the runs from the last shift to the next */
    bool is_shift;   /* the first run at a new level */
    int64_t result_id;
    const char *status;
    const char *message;
    const char *traits;
    int64_t keys;          /* 0 if that is not known */
    bool has_old_method;   /* release 0.1 timed it, on the same keys in every launch */
    size_t earlier_points; /* timed ones, which gives a failure its place among them */
} sb_series_point;

/* One kernel on one case, device, cache mode and thread count. Both lists are oldest first. */
typedef struct sb_series {
    const char *case_name;
    const char *kernel;
    const char *device;
    const char *cache;
    int64_t threads;         /* 0 on a GPU, or if it is not known */
    sb_series_point *points; /* the timed results; there may be none */
    size_t point_count;
    sb_series_point *failures; /* where the kernel was wrong, crashed, hung or gave an error */
    size_t failure_count;
} sb_series;

/* The series lasts until the handler returns. */
typedef void (*sb_series_handler)(const sb_series *series, void *context);

/* Reads the view `selected` (store/selection.h). `margin` is a fraction, or SB_DEVICE_MARGIN. */
bool sb_each_series(sb_store *store, double margin, sb_series_handler handler, void *context,
                    sb_error *error);

#endif
