#include "cases/order.h"

#include <inttypes.h>
#include <stdio.h>

sb_short_text sb_shown_key(const sb_problem *problem, uint64_t bits)
{
    if (!sb_has_bit_range(problem))
        return sb_key_text(&sb_types[problem->dtype], bits);
    const uint64_t counted = (bits & UINT64_MAX >> (64 - problem->end_bit)) >> problem->begin_bit;
    sb_short_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 ":0x%" PRIx64, counted, bits);
    return result;
}
