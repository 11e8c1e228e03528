/* A request for figures, from `plot`'s flags or from a sweep file's `figures`. */
#ifndef SB_CONFIG_FIGURES_H
#define SB_CONFIG_FIGURES_H

#include "config/options.h"

typedef enum sb_figure_kind {
    SB_FIGURE_AUTO,
    SB_FIGURE_THROUGHPUT,
    SB_FIGURE_BARS,
    SB_FIGURE_SPEED_UP,
    SB_FIGURE_WINNERS,
    SB_FIGURE_DISTRIBUTIONS,
    SB_FIGURE_DEVICES,
    SB_FIGURE_PARAMETER,
    SB_FIGURE_HEAT_MAP,
    SB_FIGURE_FOREST,
    SB_FIGURE_HISTORY,
    SB_FIGURE_KIND_COUNT
} sb_figure_kind;

/* Strings are interned, and NULL where not given. */
typedef struct sb_figure_request {
    sb_figure_kind kind;
    bool kind_is_given;
    const sb_axis *x;
    const char *x_parameter;
    const char *y_parameter;
    bool y_is_given;
    bool shows_time; /* in place of throughput */
    const char *baseline;
    const char *title;
    bool is_linear;
    sb_strings names; /* OLD=NEW */
    sb_option_set filters;
} sb_figure_request;

/* The keys that a request has besides its filters. Ends in NULL. */
extern const char *const sb_figure_keys[];
enum { SB_FIGURE_KEY_KIND, SB_FIGURE_KEY_NAMES, SB_FIGURE_KEY_Y };

/* `key` is a place in sb_figure_keys. */
bool sb_set_figure_key(sb_figure_request *request, size_t key, const char *text, sb_error *error);
/* Rejects an x or y that is none of the usual ones, and none of these parameters. */
bool sb_check_figure_parameters(const sb_figure_request *request, sb_strings parameters,
                                sb_error *error);
void sb_figure_request_free(sb_figure_request *request);

#endif
