#include "verify/paddings.h"

#include "axes/axes.h"
#include "base/memory.h"
#include "input/windows.h"

#include <string.h>

static const char *const window_kinds[] = {NULL,    "uniform", "edges", "full",
                                           "short", "causal",  "most",  "octaves"};

enum { UNIFORM = 1, EDGES, FULL, SHORT, CAUSAL, MOST, OCTAVES };
enum { START_LEVELS = 3, VECTOR = 4, FAR_GAP = 64 };
enum { ONE_OVER = 1, ROUNDED_UP, ANY_OVER, FAR_OVER, STRIDE_LEVELS };
enum { LOW_BITS = 1, HIGH_BITS, MIDDLE_BITS, BIT_LEVELS };

static const struct {
    size_t axis;
    uint32_t levels;
} paddings[SB_PADDINGS] = {
    [SB_LENGTHS] = {SB_AXIS_LENGTHS, SB_COUNT(window_kinds)},
    [SB_STARTS] = {SB_AXIS_STARTS, START_LEVELS},
    [SB_STRIDE] = {SB_AXIS_STRIDE, STRIDE_LEVELS},
    [SB_OUT_STRIDE] = {SB_AXIS_OUT_STRIDE, STRIDE_LEVELS},
    [SB_BIT_RANGE] = {SB_AXIS_END_BIT, BIT_LEVELS},
};

uint32_t sb_count_padding_levels(sb_padding padding, uint64_t capabilities)
{
    return sb_axis_table[paddings[padding].axis].capability & capabilities
               ? paddings[padding].levels
               : 0;
}

static uint64_t draw_stride(uint64_t packed, uint64_t rows, uint8_t level, uint64_t *state)
{
    const uint64_t room = ((uint64_t)1 << 18) / SB_MAX(rows, 1);
    const uint64_t unit = VECTOR << sb_draw_below(room >= FAR_GAP ? 4 : 1, state);
    if (level == ONE_OVER)
        return packed + 1;
    if (level == ROUNDED_UP)
        return (packed + 1 + unit) / unit * unit;
    if (level == FAR_OVER) {
        const uint64_t more = sb_draw_below(room + 1, state);
        return 2 * packed + FAR_GAP + 1 + more * sb_draw_below(2, state);
    }
    const uint64_t stride = packed + 1 + sb_draw_size(packed + 1, state);
    return stride + (stride % VECTOR == 0);
}

/* From `least` to `most`: anywhere, near the least, or at or next to a byte's edge. */
static uint32_t draw_bit(uint64_t least, uint64_t most, uint64_t *state)
{
    const uint64_t any = least + sb_draw_below(most - least + 1, state);
    const uint64_t low = least - 1 + sb_draw_size(most - least + 1, state);
    const uint64_t edge = (any + 4) / 8 * 8;
    const uint64_t bits[] = {any, any, low, edge, edge + 1, edge - 1};
    const uint64_t bit = bits[sb_draw_below(SB_COUNT(bits), state)];
    return (uint32_t)(bit >= least && bit <= most ? bit : any);
}

static void draw_bit_range(sb_case *subject, uint8_t level, uint64_t *state)
{
    const uint64_t width = 8 * (uint64_t)sb_types[subject->dtype].bytes;
    subject->begin_bit =
        level == LOW_BITS ? 0 : draw_bit(1, width - 1 - (level == MIDDLE_BITS), state);
    subject->end_bit = level == HIGH_BITS ? 0 : draw_bit(subject->begin_bit + 1, width - 1, state);
}

void sb_draw_paddings(sb_case *subject, const uint8_t levels[SB_PADDINGS], uint64_t *state)
{
    for (sb_padding padding = 0; padding < SB_PADDINGS; padding++) {
        const sb_axis *axis = &sb_axis_table[paddings[padding].axis];
        const uint8_t level = levels[padding];
        if (level == 0 || level >= paddings[padding].levels)
            continue;
        if (padding == SB_BIT_RANGE)
            draw_bit_range(subject, level, state);
        else if (sb_is_size_axis(axis))
            sb_set_axis(
                subject, axis,
                (sb_value){draw_stride(axis->implied(subject), subject->rows, level, state)});
        else
            sb_set_axis(subject, axis, (sb_value){.text = sb_intern(window_kinds[level])});
    }
}

uint8_t sb_padding_level(const sb_case *subject, sb_padding padding)
{
    if (padding == SB_BIT_RANGE)
        return (subject->end_bit ? LOW_BITS : 0) + (subject->begin_bit ? HIGH_BITS : 0);
    const sb_axis *axis = &sb_axis_table[paddings[padding].axis];
    const sb_value value = sb_get_axis(subject, axis);
    for (size_t level = 1; value.text && level < SB_COUNT(window_kinds); level++) {
        if (strcmp(value.text, window_kinds[level]) == 0)
            return (uint8_t)level;
    }
    if (value.number == 0)
        return 0;
    if (value.number == axis->implied(subject) + 1)
        return ONE_OVER;
    if (value.number > 2 * axis->implied(subject) + FAR_GAP)
        return FAR_OVER;
    return value.number % VECTOR ? ANY_OVER : ROUNDED_UP;
}

/* A few rows are too dear to lose to windows that are empty or short. */
static uint8_t pick_lengths(const sb_case *subject, uint64_t *state)
{
    static const uint8_t levels[] = {MOST, MOST, UNIFORM, OCTAVES, UNIFORM, OCTAVES, EDGES, CAUSAL};
    const uint8_t level = levels[sb_draw_below(subject->rows == 1  ? 3
                                               : subject->rows < 4 ? 6
                                                                   : SB_COUNT(levels),
                                               state)];
    /* Causal lengths leave all but the last n rows empty. */
    return level == CAUSAL && subject->rows > 2 * subject->n ? UNIFORM : level;
}

void sb_pad_case(sb_case *subject, uint64_t capabilities, bool keeps_length, uint64_t *state)
{
    /* Large cases are few, so each has every axis, and small gaps. */
    const bool is_large = subject->items > 1 << 18;
    const bool is_plain = !subject->segments.name && subject->inner == 1 && subject->n < 1 << 30;
    const bool has_out_rows = !subject->segments.name || sb_selects(subject->op);
    const uint64_t strides = is_large ? ROUNDED_UP : STRIDE_LEVELS - 1;
    uint8_t levels[SB_PADDINGS] = {0};
    if (is_plain) {
        levels[SB_LENGTHS] = keeps_length ? MOST : pick_lengths(subject, state);
        levels[SB_STARTS] =
            !keeps_length && subject->rows >= 4 && sb_draw_below(4, state) == 0 ? EDGES : UNIFORM;
    }
    levels[SB_STRIDE] = subject->segments.name ? 0 : (uint8_t)(1 + sb_draw_below(strides, state));
    /* A sort in place needs its two strides alike. */
    const bool strides_match = !sb_selects(subject->op) && sb_draw_below(2, state);
    levels[SB_OUT_STRIDE] = has_out_rows ? (uint8_t)(1 + sb_draw_below(strides, state)) : 0;
    if (sb_types[subject->dtype].kind == SB_KEY_UNSIGNED && sb_draw_below(8, state))
        levels[SB_BIT_RANGE] = (uint8_t)SB_MIN(1 + sb_draw_below(BIT_LEVELS, state), MIDDLE_BITS);
    for (sb_padding padding = 0; padding < SB_PADDINGS; padding++) {
        const bool is_left_out = padding != SB_LENGTHS && !is_large && sb_draw_below(4, state) == 0;
        if (is_left_out || !sb_count_padding_levels(padding, capabilities))
            levels[padding] = 0;
    }
    if (keeps_length && levels[SB_LENGTHS]) {
        subject->n = sb_bound_for_most(subject->n);
        subject->items = subject->rows * subject->n;
    }
    sb_draw_paddings(subject, levels, state);
    if (strides_match && subject->stride && subject->out_stride)
        subject->out_stride = subject->stride;
}
