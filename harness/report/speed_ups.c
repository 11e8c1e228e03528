/* How each kernel fares against the baseline: on average, and at its worst and best. */
#include "report/report.h"

#include "base/memory.h"
#include "plot/kinds.h"
#include "report/ratios.h"

#include <stdlib.h>

typedef struct challenger {
    const char *series;
    sb_ratios speed_ups;
} challenger;

typedef struct challenger_list {
    challenger *items;
    size_t count;
} challenger_list;

const char *sb_case_text(const sb_point *point, sb_axes swept)
{
    return sb_describe(point, swept | SB_AXIS(SB_BY_N) | SB_AXIS(SB_BY_DTYPE), 0);
}

static void add_point(const sb_easel *easel, const sb_point *point, challenger_list *list)
{
    const sb_point *baseline = sb_baseline_of(easel, point);
    if (!baseline || baseline == point || !sb_beats(point, NULL) ||
        (point->is_peer && !easel->request.baseline))
        return;
    size_t place = 0;
    while (place < list->count && list->items[place].series != point->series)
        place++;
    if (place == list->count)
        SB_APPEND(list->items, list->count, (challenger){point->series});
    sb_add_ratio(&list->items[place].speed_ups, baseline->median_ns / point->median_ns, point);
}

/* A kernel that takes only the easy cases must not lead. */
static int compare_challengers(const void *left, const void *right)
{
    const sb_ratios *first = &((const challenger *)left)->speed_ups;
    const sb_ratios *second = &((const challenger *)right)->speed_ups;
    if (first->count != second->count)
        return first->count < second->count ? 1 : -1;
    return (first->log_sum < second->log_sum) - (first->log_sum > second->log_sum);
}

static void write_leader(const sb_report *report, const challenger *leader, sb_axes swept)
{
    const sb_ratios *list = &leader->speed_ups;
    sb_html(report->stream, "<p>Against %s, %s runs at <strong>%s</strong>",
            sb_baseline_name(report->easel), leader->series,
            sb_ratio_text(sb_mean_ratio(list)).text);
    if (list->count > 1) {
        fprintf(report->stream, " on geometric average, and is ahead in %zu of %zu cases",
                list->above_one, list->count);
    }
    if (list->most - list->least >= 0.01) {
        sb_html(report->stream, ". It ranges from %s (%s) to %s (%s)",
                sb_ratio_text(list->least).text, sb_case_text(list->at_least, swept),
                sb_ratio_text(list->most).text, sb_case_text(list->at_most, swept));
    }
    fputs(".</p>\n", report->stream);
}

static void write_followers(FILE *stream, challenger_list list, sb_axes swept)
{
    fputs("<details><summary>The other kernels</summary><div class=\"scroll\"><table><thead><tr>"
          "<th>kernel</th><th class=\"number\">ahead in</th><th class=\"number\">speed-up</th>"
          "<th>at worst</th></tr></thead><tbody>\n",
          stream);
    for (size_t i = 1; i < list.count; i++) {
        const sb_ratios *ratios = &list.items[i].speed_ups;
        sb_html(stream,
                "<tr><td>%s</td><td class=\"number\">%s</td><td class=\"number\">%s</td>"
                "<td class=\"long\">%s (%s)</td></tr>\n",
                list.items[i].series,
                sb_intern_format("%zu of %zu", ratios->above_one, ratios->count),
                sb_ratio_text(sb_mean_ratio(ratios)).text, sb_ratio_text(ratios->least).text,
                sb_case_text(ratios->at_least, swept));
    }
    fputs("</tbody></table></div></details>\n", stream);
}

void sb_report_speed_ups(const sb_report *report, sb_points points, sb_axes swept)
{
    challenger_list list = {0};
    for (size_t i = 0; i < points.count; i++)
        add_point(report->easel, points.items[i], &list);
    if (list.count == 0)
        return;
    qsort(list.items, list.count, sizeof *list.items, compare_challengers);
    write_leader(report, &list.items[0], swept);
    if (list.count > 1)
        write_followers(report->stream, list, swept);
    free(list.items);
}
