/* The features of padded calls. Level 0 of each is its absence. */
#ifndef SB_VERIFY_PADDINGS_H
#define SB_VERIFY_PADDINGS_H

#include "verify/test.h"

typedef enum sb_padding {
    SB_LENGTHS,
    SB_STARTS,
    SB_STRIDE,
    SB_OUT_STRIDE,
    SB_BIT_RANGE,
    SB_PADDINGS
} sb_padding;

/* 0 without its capability. */
uint32_t sb_count_padding_levels(sb_padding padding, uint64_t capabilities);
/* Once the rest of the case is drawn. It passes over a level that is 0 or not chosen. */
void sb_draw_paddings(sb_case *subject, const uint8_t levels[SB_PADDINGS], uint64_t *state);
uint8_t sb_padding_level(const sb_case *subject, sb_padding padding);
/* Gives a case whichever of them it can take. To keep its rows' length as the windows', n grows. */
void sb_pad_case(sb_case *subject, uint64_t capabilities, bool keeps_length, uint64_t *state);

#endif
