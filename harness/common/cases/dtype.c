#include "cases/dtype.h"

#include "base/memory.h"
#include "base/names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DOUBLE_MANTISSA_BITS = 52, DOUBLE_BIAS = 1023 };

const sb_type sb_types[SB_DTYPE_COUNT] = SB_DTYPE_TABLE;

bool sb_parse_dtype(const char *text, sb_dtype *dtype, sb_error *error)
{
    for (*dtype = 0; *dtype < SB_DTYPE_COUNT; ++*dtype) {
        const sb_type *type = &sb_types[*dtype];
        if (sb_same_name(text, type->name) || sb_is_spelling(text, type->aliases))
            return true;
    }
    sb_suggestion suggestion = {.typed = text};
    for (size_t i = 0; i < SB_DTYPE_COUNT; i++)
        sb_offer(&suggestion, sb_intern_format("%s|%s", sb_types[i].name, sb_types[i].aliases));
    return sb_reject_unknown(&suggestion, "dtype", error);
}

uint64_t sb_lowest_key(const sb_type *type)
{
    return type->kind == SB_KEY_UNSIGNED ? 0 : sb_sign_bit(type) | sb_infinity_bits(type);
}

uint64_t sb_highest_key(const sb_type *type)
{
    if (type->kind == SB_KEY_FLOAT)
        return sb_infinity_bits(type);
    return type->kind == SB_KEY_SIGNED ? sb_sign_bit(type) - 1 : sb_all_bits(type);
}

uint64_t sb_extreme_key(const sb_problem *problem, bool comes_first)
{
    const sb_type *type = &sb_types[problem->dtype];
    return comes_first == (problem->descending != 0) ? sb_highest_key(type) : sb_lowest_key(type);
}

static int exponent_bias(const sb_type *type)
{
    return (int)(sb_infinity_bits(type) >> type->mantissa_bits) / 2;
}

static uint64_t float_from_double(const sb_type *type, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (type->bytes == sizeof value)
        return bits;

    const uint64_t sign = (bits >> 63) * sb_sign_bit(type);
    const uint64_t implied_one = (uint64_t)1 << DOUBLE_MANTISSA_BITS;
    const uint64_t significand = implied_one | (bits & (implied_one - 1));
    const int exponent =
        (int)((bits >> DOUBLE_MANTISSA_BITS) & 0x7ff) - DOUBLE_BIAS + exponent_bias(type);
    const int dropped_bits = DOUBLE_MANTISSA_BITS - (int)type->mantissa_bits;
    if (exponent <= 0)
        return sign | significand >> SB_MIN(dropped_bits + 1 - exponent, 63);
    /* The implied one carries into the exponent. */
    const uint64_t magnitude =
        ((uint64_t)(exponent - 1) << type->mantissa_bits) + (significand >> dropped_bits);
    return sign | SB_MIN(magnitude, sb_infinity_bits(type));
}

uint64_t sb_key_from_double(const sb_type *type, double value)
{
    if (type->kind == SB_KEY_FLOAT)
        return float_from_double(type, value);

    const double half_range = (double)sb_sign_bit(type);
    const bool is_signed = type->kind == SB_KEY_SIGNED;
    if (value >= (is_signed ? half_range : 2 * half_range))
        return sb_highest_key(type);
    if (value <= (is_signed ? -half_range : 0))
        return sb_lowest_key(type);
    return (is_signed ? (uint64_t)(int64_t)value : (uint64_t)value) & sb_all_bits(type);
}

static double magnitude_of(const sb_type *type, uint64_t magnitude)
{
    if (magnitude == sb_infinity_bits(type))
        return INFINITY;
    const uint64_t implied_one = (uint64_t)1 << type->mantissa_bits;
    const int exponent = (int)(magnitude >> type->mantissa_bits);
    const uint64_t significand = (magnitude & (implied_one - 1)) | (exponent ? implied_one : 0);
    return ldexp((double)significand,
                 SB_MAX(exponent, 1) - exponent_bias(type) - (int)type->mantissa_bits);
}

sb_short_text sb_key_text(const sb_type *type, uint64_t bits)
{
    sb_short_text result;
    const char *sign = bits & sb_sign_bit(type) ? "-" : "";
    const int digits = 2 + (int)(type->mantissa_bits + 1) * 3 / 10;
    if (type->kind == SB_KEY_UNSIGNED)
        snprintf(result.text, sizeof result.text, "%" PRIu64, bits);
    else if (type->kind == SB_KEY_SIGNED)
        snprintf(result.text, sizeof result.text, "%" PRId64, sb_sign_extended(bits, type->bytes));
    else if (sb_is_nan(type, bits))
        snprintf(result.text, sizeof result.text, "%sNaN:0x%" PRIx64, sign, bits);
    else
        snprintf(result.text, sizeof result.text, "%s%.*g", sign, digits,
                 magnitude_of(type, bits & ~sb_sign_bit(type)));
    return result;
}
