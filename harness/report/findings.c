/* Who wins where and by how much, and what failed. */
#include "report/report.h"

#include "base/memory.h"
#include "report/ratios.h"

#include <math.h>
#include <stdlib.h>

typedef struct winner {
    const char *series;
    sb_points wins;
    sb_ratios leads;
} winner;

typedef struct contest {
    size_t case_count;
    const sb_point *peak;
    winner *winners;
    size_t winner_count;
} contest;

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

static void judge_case(sb_points rivals, contest *state)
{
    const sb_podium best = sb_podium_of(rivals);
    if (!best.first)
        return;
    state->case_count++;
    if (rate_of(best.first) > (state->peak ? rate_of(state->peak) : 0))
        state->peak = best.first;

    winner *entry = winner_named(state, best.first->series);
    SB_APPEND(entry->wins.items, entry->wins.count, (sb_point *)best.first);
    if (best.second)
        sb_add_ratio(&entry->leads, best.second->median_ns / best.first->median_ns, best.first);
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

static void write_peak(FILE *stream, const sb_point *peak, sb_axes swept)
{
    if (!peak)
        return;
    sb_html(stream, "<p>The peak is <strong>%s\u00a0keys/s</strong>, by %s (%s)",
            sb_rate_text(rate_of(peak)).text, peak->series, sb_case_text(peak, swept));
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
                entry->leads.count ? sb_ratio_text(sb_mean_ratio(&entry->leads)).text : "",
                where_text(entry->wins, swept));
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
    for (sb_points rest = points, rivals; sb_next_group(&rest, SB_CASE_AXES, &rivals);)
        judge_case(rivals, &state);
    if (!state.winners)
        return;
    qsort(state.winners, state.winner_count, sizeof *state.winners, compare_winners);

    sb_html(report->stream, "<article><h3>%s on %s <small>%s</small></h3>\n", at[SB_BY_OP].text,
            at[SB_BY_DEVICE].text, at[SB_BY_CACHE].text);
    sb_report_speed_ups(report, points, swept);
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
