#include "input/decimal.h"

#include "base/memory.h"

#include <ctype.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

static const char *skip_digits(const char *text)
{
    while (isdigit((unsigned char)*text))
        text++;
    return text;
}

bool sb_is_decimal(const char *text)
{
    const char *start = skip_sign(text);
    if (isalpha((unsigned char)*start))
        return strcasecmp(start, "nan") == 0 || strcasecmp(start, "inf") == 0 ||
               strcasecmp(start, "infinity") == 0;
    const char *point = skip_digits(start);
    const char *end = *point == '.' ? skip_digits(point + 1) : point;
    if (point == start && end <= point + 1)
        return false;
    if (*end != 'e' && *end != 'E')
        return *end == '\0';
    const char *exponent = skip_sign(end + 1);
    return *exponent && !*skip_digits(exponent);
}

static bool reject_range(const char *text, const sb_type *type, sb_error *error)
{
    return sb_reject(error, "%.40s is outside the range of %s; give a dtype that holds it", text,
                     type->name);
}

static bool reject_fraction(const char *text, const sb_type *type, sb_error *error)
{
    return sb_reject(error, "%.40s is not a whole number, as %s needs; give a float dtype", text,
                     type->name);
}

/* Digit by digit, since NumPy writes 12 as 1.2e+01 and a double holds only 53 bits. */
static bool read_integer(const char *text, const sb_type *type, uint64_t *bits, sb_error *error)
{
    const char *digit = skip_sign(text);
    if (isalpha((unsigned char)*digit))
        return reject_fraction(text, type, error);
    const char *end = digit + strcspn(digit, "eE");
    const double exponent = *end ? strtod(end + 1, NULL) : 0;
    int64_t whole_digits = skip_digits(digit) - digit + (int64_t)fmax(-1e15, fmin(exponent, 1e15));

    uint64_t magnitude = 0;
    for (; digit < end || (whole_digits > 0 && magnitude > 0); digit += digit < end) {
        if (digit < end && *digit == '.')
            continue;
        const unsigned value = digit < end ? (unsigned)(*digit - '0') : 0;
        if (whole_digits-- <= 0) {
            if (value > 0)
                return reject_fraction(text, type, error);
        } else if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
                   __builtin_add_overflow(magnitude, value, &magnitude)) {
            return reject_range(text, type, error);
        }
    }
    const bool is_negative = text[0] == '-';
    *bits = (is_negative ? -magnitude : magnitude) & sb_all_bits(type);
    return magnitude <= (is_negative ? sb_lowest_key(type) : sb_highest_key(type)) ||
           reject_range(text, type, error);
}

static double read_rounded(const char *text, int direction)
{
    fesetround(direction);
    const double value = strtod(text, NULL);
    fesetround(FE_TONEAREST);
    return value;
}

/* `nearest` is the text's nearest double, which may be a tie in the type when the text is not. */
static double narrow(const char *text, double nearest, const sb_type *type)
{
    const int least_exponent = 1 - (int)(sb_infinity_bits(type) >> type->mantissa_bits) / 2;
    const int last_place = SB_MAX(ilogb(nearest), least_exponent) - (int)type->mantissa_bits;
    double steps = ldexp(nearest, -last_place);
    if (steps - floor(steps) == 0.5) {
        if (read_rounded(text, FE_UPWARD) > nearest)
            steps = ceil(steps);
        else if (read_rounded(text, FE_DOWNWARD) < nearest)
            steps = floor(steps);
    }
    return ldexp(nearbyint(steps), last_place);
}

static bool read_float(const char *text, const sb_type *type, uint64_t *bits, sb_error *error)
{
    const char *magnitude = skip_sign(text);
    const uint64_t sign = text[0] == '-' ? sb_sign_bit(type) : 0;
    const uint64_t infinity = sb_infinity_bits(type);
    if (isalpha((unsigned char)*magnitude)) {
        const uint64_t quiet_bit = (uint64_t)1 << (type->mantissa_bits - 1);
        *bits = sign | infinity | (tolower((unsigned char)*magnitude) == 'n' ? quiet_bit : 0);
        return true;
    }
    double value = strtod(magnitude, NULL);
    if (type->bytes < sizeof value && isnormal(value))
        value = narrow(magnitude, value, type);
    *bits = sign | sb_key_from_double(type, value);
    return *bits != (sign | infinity) || reject_range(text, type, error);
}

bool sb_key_from_decimal(const char *text, const sb_type *type, uint64_t *bits, sb_error *error)
{
    return (type->kind == SB_KEY_FLOAT ? read_float : read_integer)(text, type, bits, error);
}
