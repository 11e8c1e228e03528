/*
 * The order that outputs are judged by. It reads keys as signed numbers and shares nothing with
 * any kernel's key transform, so that one mistake cannot be in both.
 */
#ifndef SB_CASES_ORDER_H
#define SB_CASES_ORDER_H

#include "cases/dtype.h"

typedef struct sb_order {
    sb_key_kind kind;
    uint32_t bytes;
    uint64_t sign;
    uint64_t infinity;
    uint32_t nan_rule;
    bool zeros_differ;
    bool descending;
    uint64_t counted_bits; /* of unsigned keys */
} sb_order;

static inline bool sb_has_bit_range(const sb_problem *problem)
{
    return problem->end_bit - problem->begin_bit < 8 * problem->key_bytes;
}

static inline sb_order sb_order_of(const sb_problem *problem, const sb_traits *traits)
{
    const sb_type *type = &sb_types[problem->dtype];
    return (sb_order){type->kind,
                      type->bytes,
                      sb_sign_bit(type),
                      sb_infinity_bits(type),
                      traits->nan_rule,
                      traits->zero_rule == SB_ZEROS_SIGNED,
                      problem->descending,
                      UINT64_MAX >> (64 - problem->end_bit) & UINT64_MAX << problem->begin_bit};
}

/* A key as reports show it. Under a bit range, the number that those bits hold comes first. */
sb_short_text sb_shown_key(const sb_problem *problem, uint64_t bits);

static inline int64_t sb_float_as_number(const sb_order *order, uint64_t bits)
{
    const uint64_t magnitude = bits & ~order->sign;
    const bool is_nan = (magnitude > order->infinity) & (order->nan_rule != SB_NAN_BY_BITS);
    const bool nan_is_smallest =
        order->nan_rule == SB_NAN_SMALLEST || (order->nan_rule == SB_NAN_LAST && order->descending);
    /* Arithmetic in place of a branch, since signs are unpredictable. */
    const int64_t negation = -(int64_t)((bits & order->sign) != 0);
    const int64_t number = ((int64_t)magnitude ^ negation) - (order->zeros_differ ? 0 : negation);
    return !is_nan ? number : nan_is_smallest ? INT64_MIN : INT64_MAX;
}

/* Keys with a lower standing come first in the output. Equal keys have equal standing. */
static inline int64_t sb_standing(const sb_order *order, uint64_t bits)
{
    int64_t number;
    if (order->kind == SB_KEY_FLOAT)
        number = sb_float_as_number(order, bits);
    else if (order->kind == SB_KEY_SIGNED)
        number = sb_sign_extended(bits, order->bytes);
    else
        number = (int64_t)((bits & order->counted_bits) - order->sign);
    return order->descending ? -1 - number : number;
}

/* For showing and shrinking failures, which sort. The checker itself never does. */
typedef struct sb_ranked_entry {
    int64_t standing;
    int64_t index;
    uint64_t key;
} sb_ranked_entry;

static inline int sb_compare_entries(const void *left_pointer, const void *right_pointer)
{
    const sb_ranked_entry *left = left_pointer;
    const sb_ranked_entry *right = right_pointer;
    if (left->standing != right->standing)
        return left->standing < right->standing ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

#endif
