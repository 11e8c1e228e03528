// The digit that a pass of the radix sort goes by. Needs on chip `u32 map[MAP_WORDS]`.
//
// Usually that is the byte of the ordinal at arguments.shift. A bit range is cut into equal digits,
// since narrower ones make longer runs. With METHOD_BUCKETS the pass is one
// of a partition sort's two, and takes the lower half of the bucket's number if the shift is 0, or
// else the upper half.

#include "buckets.inc"
#include "fallback.inc"

STRUCT(Digit)
{
    Range range;
    u32 shift;
    u32 mask;
};

// A barrier must follow.
FUNCTION Digit digit_of_pass(Group group)
{
    Digit digit;
    digit.shift = arguments.shift;
    digit.mask = DIGITS - 1u;
    if (uses(METHOD_BIT_RANGE))
        digit.mask = (1u << (KEY_BITS + KEY_DIGITS - 1u) / KEY_DIGITS) - 1u;
    if (uses(METHOD_BUCKETS)) {
        digit.range = load_map(group);
        const u32 lower_bits = bit_length(digit.range.buckets - 1u) / 2u;
        digit.shift = arguments.shift == 0u ? 0u : lower_bits;
        digit.mask = arguments.shift == 0u ? (1u << lower_bits) - 1u : DIGITS - 1u;
    }
    return digit;
}

FUNCTION u32 digit_in(Group group, Digit digit, Word ordinal)
{
    if (uses(METHOD_BUCKETS))
        return bucket_of(group, digit.range, ordinal) >> digit.shift & digit.mask;
    return u32(ordinal >> digit.shift) & digit.mask;
}

FUNCTION bool is_not_needed(Group group)
{
    return uses(METHOD_BUCKETS) && has_given_up(group);
}
