/* Who wins where and by how much, and what failed. */
#include "report/report.h"

#include "base/memory.h"
#include "plot/kinds.h"
#include "plot/rivals.h"
#include "report/ratios.h"
#include "results/parameters.h"

#include <math.h>
#include <stdlib.h>

/* A kernel that led, or the kernels that tied for the lead. */
typedef struct winner {
    sb_points kernels; /* in the first of its cases, by name */
    sb_points wins;
    sb_ratios leads;
} winner;

typedef struct contest {
    size_t case_count; /* with two timed kernels or more */
    size_t unopposed_count;
    const sb_point *peak;
    winner *winners;
    size_t winner_count;
} contest;

static double rate_of(const sb_point *point)
{
    return sb_keys_per_second(point, point->median_ns);
}

static bool are_same_kernels(sb_points left, sb_points right)
{
    bool are_same = left.count == right.count;
    for (size_t i = 0; are_same && i < left.count; i++)
        are_same = left.items[i]->series == right.items[i]->series;
    return are_same;
}

static winner *winner_of(contest *state, sb_points rivals, sb_podium best)
{
    sb_points kernels = {0};
    for (size_t i = 0; i < rivals.count; i++) {
        if (rivals.items[i] == best.first ||
            (best.is_tie && sb_is_within_noise(rivals.items[i], best.first)))
            SB_APPEND(kernels.items, kernels.count, rivals.items[i]);
    }
    for (size_t i = 0; i < state->winner_count; i++) {
        if (are_same_kernels(state->winners[i].kernels, kernels)) {
            free(kernels.items);
            return &state->winners[i];
        }
    }
    SB_APPEND(state->winners, state->winner_count, (winner){kernels});
    return &state->winners[state->winner_count - 1];
}

static void judge_case(sb_points rivals, contest *state)
{
    const sb_podium best = sb_podium_of(rivals);
    if (best.first && rate_of(best.first) > (state->peak ? rate_of(state->peak) : 0))
        state->peak = best.first;
    if (!best.second) {
        state->unopposed_count += best.first != NULL;
        return;
    }
    state->case_count++;
    winner *entry = winner_of(state, rivals, best);
    SB_APPEND(entry->wins.items, entry->wins.count, (sb_point *)best.first);
    sb_add_ratio(&entry->leads, best.first, best.second);
}

static void append_range(char *text, size_t size, sb_points wins, sb_by axis)
{
    int64_t least = INT64_MAX;
    int64_t most = 0;
    bool has_all_threads = false;
    for (size_t i = 0; i < wins.count; i++) {
        const int64_t value = wins.items[i]->at[axis].size;
        if (axis == SB_BY_THREADS && value == 0) {
            has_all_threads = true;
        } else {
            least = SB_MIN(least, value);
            most = SB_MAX(most, value);
        }
    }
    sb_append_text(text, size, "%s%s %s to %s", text[0] ? ", " : "", sb_by_name(axis),
                   sb_size_text(least).text, has_all_threads ? "all" : sb_size_text(most).text);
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
    SB_ADD_TEXT(text, "%s", sb_describe(wins.items[0], swept & ~varying, swept));
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++) {
        if (varying & SB_AXIS(axis))
            (sb_is_size(axis) ? append_range : append_names)(text, sizeof text, wins, axis);
    }
    return sb_intern(text);
}

static void write_peak(const sb_report *report, const sb_point *peak, sb_axes swept)
{
    FILE *stream = report->stream;
    if (!peak)
        return;
    sb_html(report, "<p>The peak is <strong>%s\u00a0keys/s</strong>, by ",
            sb_rate_text(rate_of(peak)).text);
    sb_html_kernel(report, peak);
    sb_html(report, " (%s)", sb_case_text(peak, swept));
    if (!isnan(peak->roof_keys_per_second))
        fprintf(stream, ": %.1f%% of the memory roof",
                100 * rate_of(peak) / peak->roof_keys_per_second);
    fputs(".</p>\n", stream);
}

static void write_winner(const sb_report *report, const winner *entry, size_t case_count,
                         sb_axes swept)
{
    for (size_t i = 0; i < entry->kernels.count; i++) {
        fputs(i ? ",<br>" : "<tr><td>", report->stream);
        sb_html_kernel(report, entry->kernels.items[i]);
    }
    sb_html(report,
            "</td><td class=\"number\">%s</td><td class=\"number\">%s<small>%s</small></td>"
            "<td class=\"long\">%s</td></tr>\n",
            sb_intern_format("%zu of %zu", entry->wins.count, case_count),
            entry->kernels.count > 1 ? "tie" : sb_ratio_text(sb_mean_ratio(&entry->leads)).text,
            sb_differences_text(&entry->leads), where_text(entry->wins, swept));
}

static void write_winners(const sb_report *report, const contest *state, sb_axes swept)
{
    fputs("<div class=\"scroll\"><table><thead><tr><th>fastest</th><th class=\"number\">cases</th>"
          "<th class=\"number\">mean lead</th><th>within</th></tr></thead><tbody>\n",
          report->stream);
    for (size_t i = 0; i < state->winner_count; i++)
        write_winner(report, &state->winners[i], state->case_count, swept);
    fputs("</tbody></table></div>\n", report->stream);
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
    if (state.case_count + state.unopposed_count == 0)
        return;

    sb_html(report, "<article><h3>%s on %s <small>%s</small></h3>\n", at[SB_BY_OP].text,
            at[SB_BY_DEVICE].text, at[SB_BY_CACHE].text);
    sb_report_speed_ups(report, points, swept);
    write_peak(report, state.peak, swept);
    if (state.winner_count > 0) {
        qsort(state.winners, state.winner_count, sizeof *state.winners, compare_winners);
        write_winners(report, &state, swept);
    }
    if (state.unopposed_count > 0)
        fprintf(
            report->stream,
            "<p class=\"aside\">In %zu case%s one kernel alone has a time, with no rival.</p>\n",
            state.unopposed_count, sb_plural(state.unopposed_count));
    fputs("</article>\n", report->stream);
    for (size_t i = 0; i < state.winner_count; i++) {
        free(state.winners[i].kernels.items);
        free(state.winners[i].wins.items);
    }
    free(state.winners);
}

static void write_totals(sqlite3_stmt *row, void *context)
{
    enum { TIMED, FAILED, UNSUPPORTED, WARNED, IMPORTED, UNTIMED };
    const sb_report *report = context;
    sb_html(report,
            "<ul class=\"totals\"><li><b>%s</b> verified and timed</li>"
            "<li class=\"%s\"><b>%s</b> failed</li><li><b>%s</b> unsupported</li>",
            sb_column_text(row, TIMED), sqlite3_column_int(row, FAILED) ? "bad" : "",
            sb_column_text(row, FAILED), sb_column_text(row, UNSUPPORTED));
    if (sqlite3_column_int(row, WARNED))
        sb_html(report, "<li><b>%s</b> timed with a <a href=\"#results\">warning</a></li>",
                sb_column_text(row, WARNED));
    if (sqlite3_column_int(row, IMPORTED))
        sb_html(report, "<li><b>%s</b> imported and unverified</li>",
                sb_column_text(row, IMPORTED));
    if (sqlite3_column_int(row, UNTIMED))
        sb_html(report, "<li><b>%s</b> verified, but not timed</li>", sb_column_text(row, UNTIMED));
    fputs("</ul>\n", report->stream);
}

bool sb_report_findings(sb_report *report, sb_error *error)
{
    if (!sb_store_each(report->easel->store, sb_sql_report_totals, NULL, write_totals, report,
                       error) ||
        !sb_html_query(report, "<h3 class=\"bad\">What failed</h3>", sb_sql_report_failures, NULL,
                       error) ||
        !sb_html_query(report, "<h3>The newest gate</h3>", sb_sql_report_gate, NULL, error))
        return false;

    sb_report_settings(report);
    /* A setting that failed anywhere is out of the running. */
    sb_points points = sb_copy_leading_settings(report->easel, report->easel->points);
    const size_t count = points.count;
    points.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!points.items[i]->failures || !*sb_setting_part(points.items[i]->kernel))
            points.items[points.count++] = points.items[i];
    }
    sb_sort_points(points, SB_CASE_AXES);
    fputs("<div class=\"cards\">\n", report->stream);
    for (sb_points rest = points, group; sb_next_group(&rest, SB_FILE_AXES, &group);)
        write_contest(report, group);
    fputs("</div>\n", report->stream);
    if (count < report->easel->points.count)
        fprintf(report->stream,
                "<p class=\"aside\">Of a kernel's many settings, only its defaults and the best %d "
                "compete in these cards.</p>\n",
                SB_LEADING_SETTINGS);
    free(points.items);
    return true;
}
