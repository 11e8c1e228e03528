/* sortbench history: each case over the stored runs, and where its level shifted. */
#include "commands/commands.h"

#include "base/table.h"
#include "gate/series.h"
#include "store/selection.h"

#include <inttypes.h>

typedef struct history_listing {
    bool only_shifts;
    size_t series_count;
    size_t shift_count;
    size_t failure_count;
} history_listing;

static void add_run(sb_table *table, const sb_series_point *point)
{
    sb_table_cell(table, "%" PRId64, point->run_id);
    sb_table_cell(table, "%.10s", point->started_at);
    sb_table_cell(table, "%.12s%s", point->commit, point->is_dirty ? "-dirty" : "");
    sb_table_cell(table, "%s", point->label);
}

static void add_failure(sb_table *table, const sb_series_point *failure)
{
    add_run(table, failure);
    sb_table_cell(table, "%s", failure->status);
    sb_table_cell(table, "%s", "");
    sb_table_cell(table, "%s", failure->message);
}

/* Why its time may not be comparable with the one before, or "". */
static const char *remark_on(const sb_series_point *point)
{
    if (point->earlier_points == 0)
        return "";
    if (point->traits != point[-1].traits)
        return sb_intern_format("now declares %s",
                                point->traits[0] ? point->traits : "sortbench's own order");
    if (point->keys && point[-1].keys && point->keys != point[-1].keys)
        return sb_intern_format("another seed gives it %" PRId64 " keys, in place of %" PRId64,
                                point->keys, point[-1].keys);
    if (point->has_old_method != point[-1].has_old_method)
        return point->has_old_method ? "timed by release 0.1's method"
                                     : "no longer timed by release 0.1's method";
    return "";
}

static void add_point(sb_table *table, const sb_series_point *point)
{
    add_run(table, point);
    sb_table_cell(table, "%s", sb_duration_text(point->median_ns).text);
    if (point->is_shift) {
        const double before = point[-1].level_ns;
        sb_table_cell(table, "<- %s by %.1f%%, from %s to %s",
                      point->level_ns > before ? "slower" : "faster",
                      100 * fabs(point->level_ns / before - 1), sb_duration_text(before).text,
                      sb_duration_text(point->level_ns).text);
    } else {
        sb_table_cell(table, "%s", "");
    }
    sb_table_cell(table, "%s", remark_on(point));
}

static void print_title(const sb_series *series)
{
    fputs(sb_printable(sb_intern_format("%s  %s  on %s, %s cache", series->kernel,
                                        series->case_name, series->device, series->cache)),
          stdout);
    if (series->threads > 0)
        printf(", %" PRId64 " thread%s", series->threads, sb_plural((uint64_t)series->threads));
    putchar('\n');
}

static void print_series(const sb_series *series, void *context)
{
    static const char *const headings[] = {">run",  "date",  "commit", "label",
                                           ">time", "shift", "note",   NULL};
    history_listing *listing = context;
    sb_table table = {headings};
    listing->series_count++;
    listing->failure_count += series->failure_count;
    for (size_t i = 0, failure = 0; i <= series->point_count; i++) {
        while (failure < series->failure_count && series->failures[failure].earlier_points == i)
            add_failure(&table, &series->failures[failure++]);
        if (i == series->point_count)
            break;
        const sb_series_point *point = &series->points[i];
        const bool is_before_shift = i + 1 < series->point_count && point[1].is_shift;
        listing->shift_count += point->is_shift;
        if (!listing->only_shifts || point->is_shift || is_before_shift || remark_on(point)[0])
            add_point(&table, point);
    }
    if (table.cell_count > 0) {
        print_title(series);
        sb_table_print(&table, stdout);
        putchar('\n');
    }
    sb_table_free(&table);
}

static bool history(const sb_arguments *arguments, sb_error *error)
{
    history_listing listing = {sb_flag_given(arguments, "shifts")};
    const char *path = sb_store_path(arguments);
    double margin = 0;
    sb_store store = {0};
    const bool ok = sb_read_margin(arguments, "margin", &margin, error) &&
                    sb_store_open(path, SB_STORE_READ, &store, error) &&
                    sb_select(&store, sb_filters_of(arguments), "all", error) &&
                    sb_each_series(&store, margin, print_series, &listing, error);
    sb_store_close(&store);
    if (!ok)
        return false;
    if (listing.series_count == 0)
        return sb_reject(error, "%s holds no timed results that match; `sortbench show` lists some",
                         path);
    if (listing.failure_count > 0)
        printf("%zu failed result%s\n", listing.failure_count, sb_plural(listing.failure_count));
    printf("%zu shift%s in %zu series\n", listing.shift_count, sb_plural(listing.shift_count),
           listing.series_count);
    return true;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    SB_FLAG_RUN,
    SB_FLAG_DEVICE_FILTER,
    {"margin", "PERCENT", "the smallest shift to mark (default 3 on a GPU, 5 on a CPU)"},
    {"shifts", NULL, "print only the runs on each side of a shift, and those that failed"},
    {0},
};

const sb_command sb_history_command = {
    .name = "history",
    .operands = "[RUN...]",
    .summary = "Follow each case over commits, and mark where its level shifted",
    .example = "sortbench history --kernel cuda/auto --op topk --shifts",
    .flags = flags,
    .options = SB_FILTER_OPTIONS,
    .most_operands = SIZE_MAX,
    .run = history,
};
