#include "base/sizes.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct size_parser {
    const char *text; /* the whole size, for messages */
    const char *cursor;
    sb_error *error;
} size_parser;

static bool reject_malformed(const size_parser *parser)
{
    return sb_reject(parser->error,
                     "'%.80s' is not a size; write a whole number such as 1000000, 1_000_000, "
                     "1e6, 2^20, 2^20+1 or 64Ki",
                     parser->text);
}

static bool reject_too_large(const size_parser *parser)
{
    return sb_reject(parser->error, "'%.80s' is too large: sizes must fit in 64 bits",
                     parser->text);
}

static bool take(size_parser *parser, const char *token)
{
    const char *start = parser->cursor + strspn(parser->cursor, " \t");
    if (strncasecmp(start, token, strlen(token)) != 0)
        return false;
    parser->cursor = start + strlen(token);
    return true;
}

/* Appends the digits to `value`, and counts them. */
static bool take_digits(size_parser *parser, uint64_t *value, uint64_t *count)
{
    for (*count = 0; isdigit((unsigned char)*parser->cursor); ++*count) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *parser->cursor - '0', value))
            return reject_too_large(parser);
        parser->cursor++;
        parser->cursor += parser->cursor[0] == '_' && isdigit((unsigned char)parser->cursor[1]);
    }
    return *count > 0 || reject_malformed(parser);
}

static bool take_whole_number(size_parser *parser, uint64_t *value)
{
    uint64_t digits = 0;
    *value = 0;
    parser->cursor += strspn(parser->cursor, " \t");
    return take_digits(parser, value, &digits);
}

static bool multiply_by_power(const size_parser *parser, uint64_t *value, uint64_t base,
                              uint64_t exponent)
{
    /* 64 steps either overflow or change nothing more. */
    for (uint64_t i = 0; i < SB_MIN(exponent, 64); i++) {
        if (__builtin_mul_overflow(*value, base, value))
            return reject_too_large(parser);
    }
    return true;
}

/* Gives the number of factors of 1024 that a suffix such as "Mi" stands for. */
static bool take_suffix(size_parser *parser, const char *number, uint64_t *power)
{
    static const char *const letters[] = {"K", "M", "G", "T"};
    const int number_length = (int)SB_MIN(parser->cursor - number, 40);
    *power = 0;
    for (size_t i = 0; i < SB_COUNT(letters) && *power == 0; i++) {
        if (!take(parser, letters[i]))
            continue;
        *power = i + 1;
        if (!take(parser, "i"))
            return sb_reject(parser->error,
                             "'%.80s' is ambiguous: write %.*s%si for powers of 1024, or %.*se%zu "
                             "for powers of 1000",
                             parser->text, number_length, number, letters[i], number_length, number,
                             3 * (i + 1));
    }
    return true;
}

/* Digits, with a fraction only where an exponent or suffix makes them whole again. */
static bool take_number(size_parser *parser, uint64_t *value)
{
    parser->cursor += strspn(parser->cursor, " \t");
    const char *start = parser->cursor;
    uint64_t decimals = 0;
    uint64_t exponent = 0;
    uint64_t suffix_power = 0;
    if (!take_whole_number(parser, value) ||
        (take(parser, ".") && !take_digits(parser, value, &decimals)) ||
        ((take(parser, "e+") || take(parser, "e")) && !take_whole_number(parser, &exponent)) ||
        !take_suffix(parser, start, &suffix_power))
        return false;
    if (decimals > 0 && exponent == 0 && suffix_power == 0)
        return reject_malformed(parser);

    const uint64_t cancelled = SB_MIN(decimals, exponent);
    if (!multiply_by_power(parser, value, 10, exponent - cancelled) ||
        !multiply_by_power(parser, value, 1024, suffix_power))
        return false;
    for (uint64_t i = cancelled; i < decimals; i++, *value /= 10) {
        if (*value % 10 != 0)
            return reject_malformed(parser);
    }
    return true;
}

static bool take_product(size_parser *parser, uint64_t *product)
{
    *product = 1;
    do {
        uint64_t base = 0;
        uint64_t exponent = 1;
        if (!take_number(parser, &base) ||
            ((take(parser, "^") || take(parser, "**")) && !take_whole_number(parser, &exponent)) ||
            !multiply_by_power(parser, product, base, exponent))
            return false;
    } while (take(parser, "*"));
    return true;
}

bool sb_parse_size(const char *text, uint64_t *size, sb_error *error)
{
    size_parser parser = {text, text, error};
    if (sb_has_thousands_commas(text))
        return sb_reject_thousands_commas(text, error);
    if (take(&parser, "-"))
        return sb_reject(error, "'%.80s' is negative", text);
    if (!take_product(&parser, size))
        return false;

    for (bool adds; (adds = take(&parser, "+")) || take(&parser, "-");) {
        uint64_t term = 0;
        if (!take_product(&parser, &term))
            return false;
        if (adds && __builtin_add_overflow(*size, term, size))
            return reject_too_large(&parser);
        if (!adds && __builtin_sub_overflow(*size, term, size))
            return sb_reject(error, "'%.80s' is negative", text);
    }
    return parser.cursor[strspn(parser.cursor, " \t")] == '\0' || reject_malformed(&parser);
}

static bool parse_step(const char *text, sb_range *range, sb_error *error)
{
    text += strspn(text, " \t");
    if (*text == '+') {
        range->factor = 1;
        return sb_parse_size(text + 1, &range->step, error) &&
               (range->step > 0 || sb_reject(error, "a range's step must be at least +1"));
    }
    if (*text != 'x' && *text != 'X' && *text != '*')
        return sb_reject(error, "write a range's step as :x4 to multiply or :+100 to add");
    return sb_parse_size(text + 1, &range->factor, error) &&
           (range->factor > 1 || sb_reject(error, "a range's factor must be at least x2"));
}

static bool count_range(const char *text, uint64_t last, sb_range *range, sb_error *error)
{
    if (last < range->first)
        return sb_reject(error, "the range '%.80s' ends before it starts", text);
    if (range->step > 0) {
        range->count = SB_MIN((last - range->first) / range->step, UINT64_MAX - 1) + 1;
        return true;
    }
    if (range->first == 0)
        return sb_reject(error, "the range '%.80s' multiplies, so it cannot start at 0; add :+1",
                         text);
    for (uint64_t value = range->first; value <= last / range->factor; value *= range->factor)
        range->count++;
    return true;
}

bool sb_parse_range(const char *text, sb_range *range, sb_error *error)
{
    *range = (sb_range){.factor = 2, .count = 1};
    const char *dots = strstr(text, "..");
    if (!dots)
        return sb_parse_size(text, &range->first, error);

    const size_t last_length = strcspn(dots + 2, ":");
    const char *step = dots + 2 + last_length;
    char *first_text = sb_allocated(strndup(text, (size_t)(dots - text)));
    char *last_text = sb_allocated(strndup(dots + 2, last_length));
    uint64_t last = 0;
    const bool ok = (sb_parse_size(first_text, &range->first, error) &&
                     sb_parse_size(last_text, &last, error) &&
                     (*step == '\0' || parse_step(step + 1, range, error))) ||
                    sb_raise_at(error, "in the range '%.80s'", text);
    free(first_text);
    free(last_text);
    return ok && count_range(text, last, range, error);
}

size_t sb_thousands_span(const char *text)
{
    static const char digits[] = "0123456789";
    const size_t leading = strspn(text, digits);
    const char *group = text + leading;
    while (group[0] == ',' && strspn(group + 1, digits) == 3)
        group += 4;
    return leading >= 1 && leading <= 3 && group > text + leading ? (size_t)(group - text) : 0;
}

bool sb_has_thousands_commas(const char *text)
{
    const size_t span = sb_thousands_span(text);
    return span > 0 && text[span] == '\0';
}

void sb_note_thousands_commas(const char *place, const char *text)
{
    if (sb_has_thousands_commas(text) && !strstr(text, ",0"))
        sb_note("%s: '%.80s' is read as a list; for one number, leave out the commas", place, text);
}

bool sb_reject_thousands_commas(const char *text, sb_error *error)
{
    char joined[81] = {0};
    for (size_t from = 0, to = 0; text[from] && to + 1 < sizeof joined; from++) {
        if (text[from] != ',')
            joined[to++] = text[from];
    }
    return sb_reject(
        error, "'%.80s' is ambiguous: write %s for one number, or [a, b] in a file for a list",
        text, joined);
}

typedef struct unit {
    const char *name;
    double scale;
} unit;

static bool parse_with_unit(const char *text, const unit *units, size_t count, double *value)
{
    char *end = NULL;
    const double number = strtod(text, &end);
    for (size_t i = 0; end != text && i < count; i++) {
        if (strcasecmp(end + strspn(end, " "), units[i].name) == 0) {
            *value = number * units[i].scale;
            return isfinite(*value) && *value >= 0;
        }
    }
    return false;
}

bool sb_parse_duration(const char *text, double *seconds, sb_error *error)
{
    static const unit units[] = {{"", 1},   {"s", 1},    {"ms", 1e-3},
                                 {"m", 60}, {"min", 60}, {"h", 3600}};
    return (parse_with_unit(text, units, SB_COUNT(units), seconds) && *seconds > 0) ||
           sb_reject(error, "'%.80s' is not a time above 0; write one such as 200ms, 1.5s or 10m",
                     text);
}

bool sb_parse_percent(const char *text, double *fraction, sb_error *error)
{
    static const unit units[] = {{"", 0.01}, {"%", 0.01}};
    return parse_with_unit(text, units, SB_COUNT(units), fraction) ||
           sb_reject(error, "'%.80s' is not a percentage; write one such as 3 or 0.5%%", text);
}
