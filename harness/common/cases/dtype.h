/* Dtypes by name, and keys held as their bits in a uint64_t. */
#ifndef SB_CASES_DTYPE_H
#define SB_CASES_DTYPE_H

#include "base/text.h"

#include <dtype_table.h>

extern const sb_type sb_types[SB_DTYPE_COUNT];

bool sb_parse_dtype(const char *text, sb_dtype *dtype, sb_error *error);

static inline bool sb_is_nan(const sb_type *type, uint64_t bits)
{
    return type->kind == SB_KEY_FLOAT && (bits & ~sb_sign_bit(type)) > sb_infinity_bits(type);
}

/* Clears one bit of a NaN's exponent. */
static inline uint64_t sb_without_nan(const sb_type *type, uint64_t bits)
{
    return sb_is_nan(type, bits) ? bits ^ (uint64_t)1 << type->mantissa_bits : bits;
}

/* The extremes, which are the infinities for floats. */
uint64_t sb_lowest_key(const sb_type *type);
uint64_t sb_highest_key(const sb_type *type);

/* The key that would come first, short of a NaN, or last. */
uint64_t sb_extreme_key(const sb_problem *problem, bool comes_first);

/* Rounds toward zero, and stops at the type's extremes. */
uint64_t sb_key_from_double(const sb_type *type, double value);
/* Enough digits to tell keys apart; a NaN shows its bits. */
sb_short_text sb_key_text(const sb_type *type, uint64_t bits);

static inline uint64_t sb_load(const void *array, uint64_t index, uint32_t bytes)
{
    switch (bytes) {
    case 4:
        return ((const uint32_t *)array)[index];
    case 8:
        return ((const uint64_t *)array)[index];
    case 2:
        return ((const uint16_t *)array)[index];
    default:
        return ((const uint8_t *)array)[index];
    }
}

static inline int64_t sb_sign_extended(uint64_t bits, uint32_t bytes)
{
    const uint32_t spare_bits = 64 - 8 * bytes;
    return (int64_t)(bits << spare_bits) >> spare_bits;
}

static inline void sb_put(void *array, uint64_t index, uint32_t bytes, uint64_t bits)
{
    switch (bytes) {
    case 4:
        ((uint32_t *)array)[index] = (uint32_t)bits;
        break;
    case 8:
        ((uint64_t *)array)[index] = bits;
        break;
    case 2:
        ((uint16_t *)array)[index] = (uint16_t)bits;
        break;
    default:
        ((uint8_t *)array)[index] = (uint8_t)bits;
    }
}

#endif
