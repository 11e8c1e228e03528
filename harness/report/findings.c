/* Who wins where and by how much, and what failed. */
#include "report/report.h"

#include "base/memory.h"
#include "plot/kinds.h"

#include <math.h>
#include <stdlib.h>

/* Ratios, for their geometric mean and their ends. */
typedef struct ratios {
    size_t count;
    size_t above_one;
    double log_sum;
    double least;
    double most;
    const sb_point *at_least;
    const sb_point *at_most;
} ratios;

typedef struct winner {
    const char *series;
    sb_points wins;
    ratios leads;
} winner;

typedef struct contest {
    size_t case_count;
    const sb_point *peak;
    ratios over_baseline;
    winner *winners;
    size_t winner_count;
} contest;

static void add_ratio(ratios *list, double ratio, const sb_point *point)
{
    if (list->count == 0 || ratio < list->least) {
        list->least = ratio;
        list->at_least = point;
    }
    if (list->count == 0 || ratio > list->most) {
        list->most = ratio;
        list->at_most = point;
    }
    list->count++;
    list->above_one += ratio > 1;
    list->log_sum += log(ratio);
}

static sb_short_text mean_text(const ratios *list)
{
    return list->count ? sb_ratio_text(exp(list->log_sum / (double)list->count))
                       : (sb_short_text){""};
}

static double rate_of(const sb_point *point)
{
    return sb_keys_per_second(point, point->median_ns);
}

static winner *winner_named(contest *state, const char *series)
{
    for (size_t i = 0; i < state->winner_count; i++) {
        if (state->winners[i].series == series)
            return &state->winners[i];
    }
    SB_APPEND(state->winners, state->winner_count, (winner){series});
    return &state->winners[state->winner_count - 1];
}

static void judge_case(const sb_easel *easel, sb_points rivals, contest *state)
{
    const sb_point *best = sb_fastest(rivals, NULL);
    if (!best)
        return;
    state->case_count++;
    if (rate_of(best) > (state->peak ? rate_of(state->peak) : 0))
        state->peak = best;

    winner *entry = winner_named(state, best->series);
    SB_APPEND(entry->wins.items, entry->wins.count, (sb_point *)best);
    const sb_point *second = sb_fastest(rivals, best);
    if (second)
        add_ratio(&entry->leads, second->median_ns / best->median_ns, best);

    const sb_point *baseline = sb_baseline_of(easel, best);
    const sb_point *challenger = NULL;
    for (size_t i = 0; baseline && i < rivals.count; i++) {
        const sb_point *point = rivals.items[i];
        if ((easel->request.baseline || !point->is_peer) && point != baseline &&
            sb_beats(point, challenger))
            challenger = point;
    }
    if (challenger)
        add_ratio(&state->over_baseline, baseline->median_ns / challenger->median_ns, challenger);
}

static void append_range(char *text, size_t size, sb_points wins, sb_by axis)
{
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (size_t i = 0; i < wins.count; i++) {
        least = SB_MIN(least, wins.items[i]->at[axis].size);
        most = SB_MAX(most, wins.items[i]->at[axis].size);
    }
    sb_append_text(text, size, "%s%s %s to %s", text[0] ? ", " : "", sb_axis_name(axis),
                   sb_size_text(least).text, sb_size_text(most).text);
}

static void append_names(char *text, size_t size, sb_points wins, sb_by axis)
{
    enum { MOST_NAMES = 6 };
    sb_sort_points(wins, SB_AXIS(axis));
    if (sb_count_groups(wins, SB_AXIS(axis)) > MOST_NAMES)
        return;
    const char *separator = text[0] ? ", " : "";
    for (sb_points group; sb_next_group(&wins, SB_AXIS(axis), &group); separator = " / ")
        sb_append_text(text, size, "%s%s", separator, group.items[0]->at[axis].text);
}

/* What the wins have in common, and the names and sizes that they span. */
static const char *where_text(sb_points wins, sb_axes swept)
{
    const sb_axes varying = sb_varying_axes(wins, swept);
    char text[1024] = "";
    sb_append_text(text, sizeof text, "%s", sb_describe(wins.items[0], swept & ~varying, swept));
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++) {
        if (varying & SB_AXIS(axis))
            (axis < SB_BY_THREADS ? append_names : append_range)(text, sizeof text, wins, axis);
    }
    return sb_intern(text);
}

static const char *case_text(const sb_point *point, sb_axes swept)
{
    return sb_describe(point, swept | SB_AXIS(SB_BY_N) | SB_AXIS(SB_BY_DTYPE), 0);
}

static void write_speed_up(const sb_report *report, const ratios *list, sb_axes swept)
{
    const char *baseline = report->easel->request.baseline;
    if (list->count == 0)
        return;
    sb_html(report->stream, "<p>Against %s, the best of the rest runs at <strong>%s</strong>",
            baseline ? baseline : "the fastest peer", mean_text(list).text);
    if (list->count > 1) {
        fprintf(report->stream, " on geometric average, and is ahead in %zu of %zu cases",
                list->above_one, list->count);
    }
    if (list->most - list->least >= 0.01) {
        sb_html(report->stream, ". It ranges from %s (%s) to %s (%s)",
                sb_ratio_text(list->least).text, case_text(list->at_least, swept),
                sb_ratio_text(list->most).text, case_text(list->at_most, swept));
    }
    fputs(".</p>\n", report->stream);
}

static void write_peak(FILE *stream, const sb_point *peak, sb_axes swept)
{
    if (!peak)
        return;
    sb_html(stream, "<p>The peak is <strong>%s\u00a0keys/s</strong>, by %s (%s)",
            sb_rate_text(rate_of(peak)).text, peak->series, case_text(peak, swept));
    if (!isnan(peak->roof_keys_per_second))
        fprintf(stream, ": %.1f%% of the memory roof",
                100 * rate_of(peak) / peak->roof_keys_per_second);
    fputs(".</p>\n", stream);
}

static void write_winners(FILE *stream, const contest *state, sb_axes swept)
{
    fputs("<div class=\"scroll\"><table><thead><tr><th>fastest</th><th class=\"number\">cases</th>"
          "<th class=\"number\">mean lead</th><th>within</th></tr></thead><tbody>\n",
          stream);
    for (const winner *entry = state->winners; entry < state->winners + state->winner_count;
         entry++)
        sb_html(stream,
                "<tr><td>%s</td><td class=\"number\">%s</td><td class=\"number\">%s</td>"
                "<td class=\"long\">%s</td></tr>\n",
                entry->series, sb_intern_format("%zu of %zu", entry->wins.count, state->case_count),
                mean_text(&entry->leads).text, where_text(entry->wins, swept));
    fputs("</tbody></table></div>\n", stream);
}

static int compare_winners(const void *left, const void *right)
{
    const size_t first = ((const winner *)left)->wins.count;
    const size_t second = ((const winner *)right)->wins.count;
    return (first < second) - (first > second);
}

static void write_contest(const sb_report *report, sb_points points)
{
    const sb_axes swept = sb_varying_axes(points, SB_CASE_AXES);
    const sb_coordinate *at = points.items[0]->at;
    contest state = {0};
    for (sb_points rivals; sb_next_group(&points, SB_CASE_AXES, &rivals);)
        judge_case(report->easel, rivals, &state);
    if (!state.winners)
        return;
    qsort(state.winners, state.winner_count, sizeof *state.winners, compare_winners);

    sb_html(report->stream, "<article><h3>%s on %s <small>%s</small></h3>\n", at[SB_BY_OP].text,
            at[SB_BY_DEVICE].text, at[SB_BY_CACHE].text);
    write_speed_up(report, &state.over_baseline, swept);
    write_peak(report->stream, state.peak, swept);
    write_winners(report->stream, &state, swept);
    fputs("</article>\n", report->stream);
    for (size_t i = 0; i < state.winner_count; i++)
        free(state.winners[i].wins.items);
    free(state.winners);
}

static bool write_totals(sqlite3_stmt *row, void *stream, sb_error *error)
{
    enum { TIMED, FAILED, UNSUPPORTED, WARNED, IMPORTED };
    (void)error;
    sb_html(stream,
            "<ul class=\"totals\"><li><b>%s</b> verified and timed</li>"
            "<li class=\"%s\"><b>%s</b> failed</li><li><b>%s</b> unsupported</li>",
            sb_column_text(row, TIMED), sqlite3_column_int(row, FAILED) ? "bad" : "",
            sb_column_text(row, FAILED), sb_column_text(row, UNSUPPORTED));
    if (sqlite3_column_int(row, WARNED))
        sb_html(stream, "<li><b>%s</b> timed with a <a href=\"#results\">warning</a></li>",
                sb_column_text(row, WARNED));
    if (sqlite3_column_int(row, IMPORTED))
        sb_html(stream, "<li><b>%s</b> imported and unverified</li>",
                sb_column_text(row, IMPORTED));
    fputs("</ul>\n", stream);
    return true;
}

bool sb_report_findings(sb_report *report, sb_error *error)
{
    if (!sb_store_each(report->easel->store, sb_sql_report_totals, NULL, write_totals,
                       report->stream, error) ||
        !sb_html_query(report, "<h3 class=\"bad\">What failed</h3>", sb_sql_report_failures, NULL,
                       error) ||
        !sb_html_query(report, "<h3>The newest gate</h3>", sb_sql_report_gate, NULL, error))
        return false;

    const sb_points points = sb_copy_points(report->easel->points);
    sb_sort_points(points, SB_CASE_AXES);
    fputs("<div class=\"cards\">\n", report->stream);
    for (sb_points rest = points, group; sb_next_group(&rest, SB_FILE_AXES, &group);)
        write_contest(report, group);
    fputs("</div>\n", report->stream);
    free(points.items);
    return true;
}
