#include "verify/paddings.h"

#include "axes/axes.h"
#include "base/memory.h"

#include <string.h>

static const char *const window_kinds[] = {NULL, "uniform", "edges", "full", "short", "causal"};

enum { START_LEVELS = 3, ROUND_STRIDE = 32 };
enum { ONE_OVER = 1, ROUNDED_UP, ANY_OVER, STRIDE_LEVELS };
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

static uint64_t draw_stride(uint64_t packed, uint8_t level, uint64_t *state)
{
    if (level == ONE_OVER)
        return packed + 1;
    if (level == ROUNDED_UP)
        return (packed + 1 + ROUND_STRIDE) / ROUND_STRIDE * ROUND_STRIDE;
    const uint64_t stride = packed + 1 + sb_draw_size(packed + 1, state);
    return stride + (stride % ROUND_STRIDE == 0);
}

static void draw_bit_range(sb_case *subject, uint8_t level, uint64_t *state)
{
    const uint64_t width = 8 * (uint64_t)sb_types[subject->dtype].bytes;
    const uint64_t begin = level == LOW_BITS ? 0 : 1 + sb_below(sb_random_next(state), width - 2);
    subject->begin_bit = (uint32_t)begin;
    subject->end_bit =
        level == HIGH_BITS ? 0 : (uint32_t)(begin + sb_draw_size(width - 1 - begin, state));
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
            sb_set_axis(subject, axis,
                        (sb_value){draw_stride(axis->implied(subject), level, state)});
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
    return value.number % ROUND_STRIDE ? ANY_OVER : ROUNDED_UP;
}
