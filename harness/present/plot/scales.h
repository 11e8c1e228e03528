/* Ranges and ticks that fit a figure's dots. */
#ifndef SB_PLOT_SCALES_H
#define SB_PLOT_SCALES_H

#include "plot/figure.h"

typedef enum sb_unit { SB_RATE, SB_RATIO, SB_NANOSECONDS } sb_unit;

/* A size of 0 has no place on a log scale, so it is drawn here. */
#define SB_PLACE_OF_ZERO 0.5

/* "2^20", "3×10^7", "32000", or "64" among small sizes. The templates raise the exponent. */
const char *sb_size_tick_text(int64_t size, double largest);

/* On the places: the sizes that were measured or, if those are many, powers of two. */
void sb_fit_sizes(sb_figure *figure, const char *label);
/* Round numbers, on the values. `reserve` is the share of the scale left empty at its low end. */
void sb_fit_values(sb_figure *figure, sb_unit unit, double reserve);
/* The number of the row or column with this text, which is added if it is new. */
size_t sb_category(sb_scale *scale, const char *text);

#endif
