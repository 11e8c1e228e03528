/* A forest plot of a gate: each case's change in time, with its interval and verdict. */
#include "plot/kinds.h"

#include "base/memory.h"
#include "plot/scales.h"

#include <math.h>
#include <string.h>

enum { DEVICE, SIDES, ORIGIN, ROW, VERDICT, RATIO, LOW, HIGH, MARGIN };
enum { MOST_ROWS = 50 };

typedef struct forest {
    sb_easel *easel;
    sb_figure figure;
    const char *device;
    size_t page;
    double margin;
} forest;

static sb_style verdict_style(const char *verdict)
{
    static const sb_style styles[] = {
        {"slower", 0xd55e00, SB_SQUARE},
        {"faster", 0x0072b2, SB_DIAMOND},
        {"same", 0x555555, SB_DISC},
        {"inconclusive", 0xe69f00, SB_RING},
    };
    sb_style style = {.colour = 0xd55e00, .marker = SB_CROSS};
    for (size_t i = 0; i < SB_COUNT(styles); i++) {
        if (strcmp(verdict, styles[i].name) == 0)
            style = styles[i];
    }
    if (strcmp(verdict, "new") == 0 || strcmp(verdict, "fixed") == 0)
        style.colour = 0x009e73;
    style.name = sb_intern(verdict);
    return style;
}

static void add_upright(sb_figure *figure, sb_style style, double ratio)
{
    sb_add_dot(figure, style, SB_GUIDE, (sb_dot){figure->places.least, ratio, NAN, NAN});
    sb_add_dot(figure, style, SB_GUIDE, (sb_dot){figure->places.most, ratio, NAN, NAN});
}

static void finish_page(forest *state)
{
    sb_figure *figure = &state->figure;
    if (figure->curve_count == 0)
        return;
    bool has_failures = false;
    for (size_t i = 0; i < figure->curve_count; i++)
        has_failures |= figure->curves[i].role == SB_FAILURES;

    const char *margin = sb_intern_format("margin, ±%.3g%%", 100 * state->margin);
    add_upright(figure, (sb_style){sb_intern("no change"), 0x222222, SB_NO_MARKER, SB_SOLID}, 1);
    const sb_style margin_style = {margin, 0xd55e00, SB_NO_MARKER, SB_DASHED};
    add_upright(figure, margin_style, 1 + state->margin);
    sb_add_dot(figure, margin_style, SB_GUIDE, (sb_dot){NAN, NAN, NAN, NAN}); /* lifts the pen */
    add_upright(figure, margin_style, 1 / (1 + state->margin));
    figure->values.label = "candidate's time over baseline's (right is slower)";
    figure->values.is_log = true;
    sb_fit_values(figure, SB_RATIO, has_failures ? 0.14 : 0);
    SB_APPEND(state->easel->figures.items, state->easel->figures.count, *figure);
    *figure = (sb_figure){0};
}

static void start_page(forest *state, sqlite3_stmt *row)
{
    const char *title = state->easel->request.title;
    state->figure = (sb_figure){
        SB_DOTS,
        "forest",
        sb_intern_format("forest %.40s", state->device),
        title ? sb_intern_format("%s (%s)", title, state->device)
              : sb_intern_format("gate: change in time on %s", state->device),
        sb_intern_format("%s. Hodges-Lehmann estimates with their intervals. From %s.",
                         sb_column_text(row, SIDES), sb_column_text(row, ORIGIN)),
        state->page++,
    };
    sb_add_panel(&state->figure, "");
    state->margin = sqlite3_column_double(row, MARGIN);
}

static void add_verdict(sqlite3_stmt *row, void *context)
{
    forest *state = context;
    const char *device = sb_column_interned(row, DEVICE);
    if (device != state->device || state->figure.places.tick_count == MOST_ROWS) {
        finish_page(state);
        state->page = device == state->device ? state->page : 0;
        state->device = device;
        start_page(state, row);
    }

    const sb_style style = verdict_style(sb_column_text(row, VERDICT));
    const size_t place = sb_category(&state->figure.places, sb_column_interned(row, ROW));
    sb_dot dot = {(double)place, sb_positive_column(row, RATIO), sb_positive_column(row, LOW),
                  sb_positive_column(row, HIGH)};
    const bool has_time = !isnan(dot.value);
    if (!has_time)
        dot = (sb_dot){dot.place, 0.03, NAN, NAN, style.name};
    sb_add_dot(&state->figure, style, has_time ? SB_VALUES : SB_FAILURES, dot);
}

bool sb_draw_forest(sb_easel *easel, sb_error *error)
{
    forest state = {easel};
    const bool ok =
        sb_store_each(easel->store, sb_sql_list_gate_verdicts, NULL, add_verdict, &state, error);
    finish_page(&state);
    return ok;
}
