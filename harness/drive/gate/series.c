#include "gate/series.h"

#include "base/memory.h"
#include "base/text.h"
#include "stats/levels.h"

#include <stdlib.h>
#include <string.h>

enum {
    CASE,
    KERNEL,
    DEVICE,
    CACHE,
    IS_GPU,
    RUN,
    COMMIT,
    LABEL,
    STARTED_AT,
    IS_DIRTY,
    MEDIAN,
    ID,
    THREADS,
    STATUS,
    MESSAGE,
    TRAITS,
    HAS_OLD_METHOD,
    KEYS
};

typedef struct series_reader {
    double asked_margin;
    sb_series_handler handler;
    void *context;
    sb_series series;
    double margin;
} series_reader;

static void mark_shifts(sb_series *series, double margin)
{
    const size_t count = series->point_count;
    double *log_times = sb_allocate_zeroed(2 * count, sizeof *log_times);
    double *levels = log_times + count;
    for (size_t i = 0; i < count; i++)
        log_times[i] = sb_log_time(series->points[i].median_ns);
    sb_find_levels(log_times, count, log1p(margin), levels);
    for (size_t i = 0; i < count; i++) {
        series->points[i].level_ns = exp(levels[i]);
        series->points[i].is_shift = i > 0 && levels[i] != levels[i - 1];
    }
    free(log_times);
}

static void hand_over(series_reader *reader)
{
    if (reader->series.point_count > 0)
        mark_shifts(&reader->series, reader->margin);
    if (reader->series.case_name)
        reader->handler(&reader->series, reader->context);
    free(reader->series.points);
    free(reader->series.failures);
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    return sb_intern(sb_column_text(row, column));
}

static void add_point(sqlite3_stmt *row, void *context)
{
    series_reader *reader = context;
    sb_series *series = &reader->series;
    const sb_series next = {text_at(row, CASE), text_at(row, KERNEL), text_at(row, DEVICE),
                            text_at(row, CACHE), sqlite3_column_int64(row, THREADS)};
    if (next.case_name != series->case_name || next.kernel != series->kernel ||
        next.device != series->device || next.cache != series->cache ||
        next.threads != series->threads) {
        hand_over(reader);
        *series = next;
        reader->margin = sb_margin_for(reader->asked_margin, sqlite3_column_int(row, IS_GPU));
    }
    const sb_series_point point = {
        .run_id = sqlite3_column_int64(row, RUN),
        .commit = text_at(row, COMMIT),
        .label = text_at(row, LABEL),
        .started_at = text_at(row, STARTED_AT),
        .is_dirty = sqlite3_column_int(row, IS_DIRTY),
        .median_ns = sqlite3_column_double(row, MEDIAN),
        .result_id = sqlite3_column_int64(row, ID),
        .status = text_at(row, STATUS),
        .message = text_at(row, MESSAGE),
        .traits = text_at(row, TRAITS),
        .has_old_method = sqlite3_column_int(row, HAS_OLD_METHOD),
        .keys = sqlite3_column_int64(row, KEYS),
        .earlier_points = series->point_count,
    };
    if (strcmp(point.status, "ok") == 0)
        SB_APPEND(series->points, series->point_count, point);
    else
        SB_APPEND(series->failures, series->failure_count, point);
}

bool sb_each_series(sb_store *store, double margin, sb_series_handler handler, void *context,
                    sb_error *error)
{
    series_reader reader = {margin, handler, context};
    const bool ok = sb_store_each(store, sb_sql_list_series, NULL, add_point, &reader, error);
    hand_over(&reader);
    return ok;
}
