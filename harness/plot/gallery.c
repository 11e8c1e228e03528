#include "plot/gallery.h"

#include "base/memory.h"
#include "base/names.h"
#include "plot/kinds.h"
#include "plugins/choose.h"
#include "show/holdings.h"
#include "store/selection.h"

#include <stdlib.h>

static void (*const painters[SB_FIGURE_KIND_COUNT])(sb_easel *, sb_points) = {
    [SB_FIGURE_THROUGHPUT] = sb_draw_throughput,       [SB_FIGURE_BARS] = sb_draw_bars,
    [SB_FIGURE_SPEED_UP] = sb_draw_speed_up,           [SB_FIGURE_WINNERS] = sb_draw_winners,
    [SB_FIGURE_DISTRIBUTIONS] = sb_draw_distributions, [SB_FIGURE_DEVICES] = sb_draw_devices,
};

/* Baselines come from every kernel and device, so all are loaded, and the filters are applied to
 * the loaded points. */
static bool load_unfiltered(sb_easel *easel, const sb_arguments *arguments, sb_error *error)
{
    const bool by_run = sb_flag_values(arguments, "run")->count + arguments->operands.count > 1;
    return sb_store_script(easel->store, sb_sql_set_filters_aside, error) &&
           sb_select_newest(easel->store, by_run, error) &&
           sb_load_points(easel->store, sb_sql_load_points, &easel->all_points, error) &&
           sb_store_script(easel->store, sb_sql_restore_filters, error);
}

typedef struct sieve {
    sb_points rest; /* by result id */
    sb_points *kept;
} sieve;

static bool keep_point(sqlite3_stmt *row, void *context, sb_error *error)
{
    (void)error;
    sieve *state = context;
    const int64_t id = sqlite3_column_int64(row, 0);
    for (; state->rest.count > 0 && state->rest.items[0]->result_id <= id;
         state->rest.items++, state->rest.count--) {
        if (state->rest.items[0]->result_id == id)
            SB_APPEND(state->kept->items, state->kept->count, state->rest.items[0]);
    }
    return true;
}

/* Those of the points that are in `selected`, and from a run of this sweep file if one is given. */
static bool sift(sb_store *store, sb_points points, const char *config_text, sb_points *kept,
                 sb_error *error)
{
    sieve state = {points, kept};
    return sb_store_each(store, sb_sql_list_selected_ids,
                         SB_BINDINGS(SB_TEXT(":config_text", config_text)), keep_point, &state,
                         error);
}

bool sb_set_up_easel(sb_store *store, const sb_arguments *arguments, sb_easel *easel,
                     sb_error *error)
{
    *easel = (sb_easel){store};
    if (!sb_select(store, arguments, "all", error) ||
        !sb_load_styles(store, &easel->styles, error) ||
        !load_unfiltered(easel, arguments, error) ||
        !sift(store, easel->all_points, NULL, &easel->points, error))
        return false;
    sb_sort_points(easel->all_points, SB_CASE_AXES & ~SB_AXIS(SB_BY_DEVICE));
    return sb_require_selected(store, error);
}

void sb_easel_free(sb_easel *easel)
{
    sb_figures_free(&easel->figures);
    sb_styles_free(&easel->styles);
    sb_points_free(&easel->all_points);
    free(easel->points.items);
}

static bool check_baseline(const sb_easel *easel, const char *baseline, sb_error *error)
{
    sb_suggestion suggestion = {.typed = baseline};
    for (size_t i = 0; i < easel->all_points.count; i++) {
        if (sb_kernel_matches(baseline, easel->all_points.items[i]->series,
                              easel->all_points.items[i]->is_peer))
            return true;
    }
    sb_figure legend = {0};
    for (size_t i = 0; i < easel->all_points.count; i++)
        sb_add_series(&legend, (sb_style){easel->all_points.items[i]->series});
    for (size_t i = 0; i < legend.series_count; i++)
        sb_offer(&suggestion, legend.series[i].name);
    sb_figure_free(&legend);
    return sb_reject_unknown(&suggestion, "baseline", error);
}

static void draw_request(sb_easel *easel, const sb_figure_request *request, sb_points points)
{
    sb_points copy = {0};
    for (size_t i = 0; i < points.count; i++)
        SB_APPEND(copy.items, copy.count, points.items[i]);
    easel->request = *request;
    sb_choose_views(easel, copy);
    for (sb_figure_kind kind = 0; kind < SB_FIGURE_KIND_COUNT; kind++) {
        /* A case that lies on no line is shown as bars. */
        const bool stands_in = kind == SB_FIGURE_BARS && (request->kind == SB_FIGURE_THROUGHPUT ||
                                                          request->kind == SB_FIGURE_SPEED_UP);
        if (painters[kind] &&
            (request->kind == SB_FIGURE_AUTO || request->kind == kind || stands_in))
            painters[kind](easel, copy);
    }
    free(copy.items);
}

bool sb_draw_figures(sb_easel *easel, const sb_figure_request *request, sb_error *error)
{
    if (request->baseline && !check_baseline(easel, request->baseline, error))
        return false;
    draw_request(easel, request, easel->points);
    return true;
}
