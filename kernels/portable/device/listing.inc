// A list on chip of up to TILE keys. They stay in the slots where they came, and an array
// of those slots' numbers, the *origins*, is put in order a digit at a time. A digit has up to
// CAPACITY values.
//
// Each warp (see ranking.inc) has a run of the list and a counter for each digit, and one atomic
// ranks a key. That is stable only if a warp's additions land in the order of its rounds and lanes.
// Every device tried does that, but no API promises it. So every list is checked, and a network
// sorts one that is out of order. It needs listed_entry, by which to order slots, and on chip
// `Word words[TILE]`, `u32 counters[LIST_COUNTERS]` and `u16 origins[TILE + CHECKED_SLOTS]`.

#include "sums.inc"

// A thread's slots lie WARP_SIZE apart, from here.
#define WARP_SLOT ((THREAD - THREAD % WARP_SIZE) * ITEMS)
#define OWN_SLOT (WARP_SLOT + THREAD % WARP_SIZE + HIDDEN_ZERO)
#define COUNTER_ROWS ((WARPS + 1u) / 2u)
#define OWN_COUNTER(digit) on_chip.counters[THREAD / WARP_SIZE / 2u * CAPACITY + (digit)]
#define OWN_HALF (THREAD / WARP_SIZE % 2u * 16u)
CONSTANT(COUNTED_DIGITS, (CAPACITY + GROUP_SIZE - 1u) / GROUP_SIZE); // by each thread

#define ORDERS_PAIRS
FUNCTION void order_pair(Group group, u32 earlier, u32 later)
{
    const Entry first = listed_entry(group, earlier);
    const Entry second = listed_entry(group, later);
    if (precedes(second, first)) {
        on_chip.origins[earlier] = u16(position_in(second));
        on_chip.origins[later] = u16(position_in(first));
    }
}

#include "network.inc"

// How many of the slots from this one on hold keys.
FUNCTION u32 reach_from(u32 slot, u32 count)
{
    return count - min(slot, count);
}

// A barrier must come before the digits are counted.
FUNCTION void clear_counters(Group group, u32 mask)
{
    if (THREAD * COUNTED_DIGITS <= mask) {
        REPEAT (row, COUNTER_ROWS) {
            REPEAT (turn, COUNTED_DIGITS)
                on_chip.counters[row * CAPACITY + THREAD * COUNTED_DIGITS + turn] = 0u;
        }
    }
}

// Turns counts into first places. The first warp's are where the digits start.
FUNCTION void place_counters(Group group, u32 mask)
{
    const u32 first = THREAD * COUNTED_DIGITS;
    u32 own_keys = 0u;
    if (first <= mask) {
        REPEAT (row, COUNTER_ROWS) {
            REPEAT (turn, COUNTED_DIGITS)
                own_keys += on_chip.counters[row * CAPACITY + first + turn];
        }
    }
    u32 place = sum_of_earlier(group, own_keys * 0x10001u >> 16);
    if (first <= mask) {
        REPEAT (turn, COUNTED_DIGITS) {
            REPEAT (row, COUNTER_ROWS) {
                const u32 counts = on_chip.counters[row * CAPACITY + first + turn];
                on_chip.counters[row * CAPACITY + first + turn] = place * 0x10001u + (counts << 16);
                place += counts * 0x10001u >> 16;
            }
        }
    }
}

// A warp leaves out its last rounds, a few at a time, if they hold no keys.
#define ROUNDS_AT_A_TIME 4u
#define EACH_ROUND(item, count, statement)                                                         \
    REPEAT (some, ITEMS / ROUNDS_AT_A_TIME) {                                                      \
        if (WARP_SLOT + some * ROUNDS_AT_A_TIME * WARP_SIZE < (count) || HAS_SUBGROUPS == 0) {     \
            REPEAT (turn, ROUNDS_AT_A_TIME) {                                                      \
                const u32 item = some * ROUNDS_AT_A_TIME +                                         \
                                 (uses(METHOD_BACKWARDS) ? ROUNDS_AT_A_TIME - 1u - turn : turn);   \
                statement;                                                                         \
            }                                                                                      \
        }                                                                                          \
    }

// The slots that take part. Those beyond the count hold the last digit, and must stay behind.
FUNCTION u32 ranked_slots(u32 count)
{
    const u32 step = HAS_SUBGROUPS != 0 ? ROUNDS_AT_A_TIME * WARP_SIZE : TILE;
    return (count + step - 1u) / step * step;
}

FUNCTION u32 count_digit(Group group, u32 digit)
{
    if (HAS_SUBGROUPS == 0)
        group_barrier();
    return add_on_chip(OWN_COUNTER(digit), 1u << OWN_HALF);
}

#if HAS_SUBGROUPS
// Additions to one counter wait for each other, so the lanes that have the first's digit share one.
FUNCTION u32 count_common_digit(Group group, u32 digit)
{
    const bool is_common = digit == subgroup_shuffle(digit, 0u);
    const Lanes alike = lanes_that_agree(is_common ? 1u : 0u, 1u);
    const u32 before = is_common ? count_lanes_before(alike) << OWN_HALF : 0u;
    const u32 leader = is_common ? last_lane_of(alike) : THREAD % LANES;
    u32 rank = 0u;
    if (leader == THREAD % LANES)
        rank = add_on_chip(OWN_COUNTER(digit), before + (1u << OWN_HALF));
    return subgroup_shuffle(rank, leader) + before;
}

FUNCTION bool are_skewed(Group group, u32 tagged[ITEMS])
{
    return uses(METHOD_SKEWED) &&
           subgroup_sum(counter_of(tagged[0] ^ tagged[1]) == 0u ? 1u : 0u) >= LANES / 4u;
}
#else
#define count_common_digit count_digit
#define are_skewed(group, tagged) false
#endif

// A digit and an origin in one word, in a way that keeps compilers from giving each a register.
#define tagged_origin(digit, origin) ((digit) * (0x10000u + HIDDEN_ZERO) + (origin))

// Takes the tagged origins of the thread's slots. The mask covers all of a thread's counters.
FUNCTION void order_by_digits(Group group, u32 count, u32 mask, u32 tagged[ITEMS])
{
    ZEROED(ranks);
    if (are_skewed(group, tagged)) {
        EACH_ROUND(item, count, ranks[item] = count_common_digit(group, counter_of(tagged[item])))
    } else {
        EACH_ROUND(item, count, ranks[item] = count_digit(group, counter_of(tagged[item])))
    }
    group_barrier();
    place_counters(group, mask);
    group_barrier();
    EACH_ROUND(item, count, ranks[item] += OWN_COUNTER(tagged[item] >> (16u + HIDDEN_ZERO)))
    EACH_ROUND(item, count, on_chip.origins[ranks[item] >> OWN_HALF & 0xffffu] = u16(tagged[item]))
    group_barrier();
}
