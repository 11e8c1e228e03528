// Stable ranking of a tile by one digit. Needs on chip `u32 counters[RANKING_COUNTERS]` and
// `u32 digit_starts[DIGITS]`.
//
// Each warp (a subgroup, or EMULATED_WARP threads where there are none) has a run of the tile and a
// counter for each digit. In a round it takes one key a thread, and the threads that hold the same
// digit find each other: by ballots in a subgroup, or else by each setting its own bit in the
// counter's upper half. A key's rank is the counter's value plus the like keys in lower lanes. A
// scan of the counters, by digit and then by warp, turns ranks into places in the tile.

#include "sums.inc"

#define WARP_LANE (THREAD % WARP_SIZE)
#define OWN_COUNTERS (THREAD / WARP_SIZE * DIGITS)
#define FIRST_MARK 0x10000u

// A thread's keys lie WARP_SIZE apart in the tile, from here.
FUNCTION u32 first_ranked_position(Group group)
{
    return (THREAD - WARP_LANE) * ITEMS + WARP_LANE;
}

// A key's rank is how many of the warp's earlier keys have the same digit.
#if HAS_SUBGROUPS

#define empty_counter(counter) tag_for(counter)

FUNCTION Lanes lanes_with_same_digit(u32 counter)
{
    Lanes alike = lanes_that_agree(counter, 1u);
    REPEAT (bit, DIGIT_BITS - 1u)
        alike &= lanes_that_agree(counter, 2u << bit);
    return alike;
}

FUNCTION u32 take_rank(Group group, u32 counter)
{
    const Lanes alike = lanes_with_same_digit(counter);
    const u32 tagged_rank = on_chip.counters[counter] + count_lanes_before(alike);
    subgroup_barrier();
    if (is_last_lane_of(alike))
        on_chip.counters[counter] = tagged_rank + 1u;
    subgroup_barrier();
    return tagged_rank;
}

// METHOD_CHECKED ranks a key by one atomic addition, with no ballots or fences. That is stable only
// if a warp's additions land in the order of its rounds and lanes, which no API promises.
FUNCTION void take_unchecked_ranks(Group group, INOUT u32 digits[ITEMS])
{
    EACH_ITEM (round) {
        const u32 item = uses(METHOD_BACKWARDS) ? ITEMS - 1u - round : round;
        digits[item] = add_on_chip(on_chip.counters[OWN_COUNTERS + digits[item]], 1u);
    }
}

// Takes tagged places, and gives each run's out again with fences. The loop takes an item from the
// front of the array and puts its result at the back, since a register has no variable index.
FUNCTION void place_again(Group group, INOUT u32 places[ITEMS])
{
    FOR_FEW (u32 round = 0u; round < ITEMS; round++) {
        const u32 place = take_rank(group, counter_of(places[0]));
        REPEAT (item, ITEMS - 1u)
            places[item] = places[item + 1u];
        places[ITEMS - 1u] = place;
    }
}

#else

#define empty_counter(counter) 0u
#define take_unchecked_ranks(group, digits)
#define place_again(group, places)

FUNCTION u32 take_rank(Group group, u32 counter)
{
    add_on_chip(on_chip.counters[counter], (FIRST_MARK << WARP_LANE) + 1u);
    group_barrier();
    const u32 contents = on_chip.counters[counter];
    const u32 marks_from_here = contents / FIRST_MARK >> WARP_LANE;
    group_barrier();
    if (marks_from_here == 1u)
        on_chip.counters[counter] = rank_in(contents);
    group_barrier();
    return tag_for(counter) + rank_in(contents) - count_bits(marks_from_here);
}

#endif

// Replaces each counter's count by what turns its tagged_ranks into places in the tile.
FUNCTION void place_counters(Group group)
{
    u32 own_keys = 0u;
    REPEAT (turn, DIGITS_PER_THREAD) {
        REPEAT (warp, WARPS)
            own_keys += rank_in(on_chip.counters[warp * DIGITS + OWN_DIGIT(turn)]);
    }
    u32 place = sum_of_earlier(group, own_keys);
    REPEAT (turn, DIGITS_PER_THREAD) {
        on_chip.digit_starts[OWN_DIGIT(turn)] = place;
        REPEAT (warp, WARPS) {
            const u32 counter = warp * DIGITS + OWN_DIGIT(turn);
            const u32 count = rank_in(on_chip.counters[counter]);
            on_chip.counters[counter] = uses(METHOD_CHECKED) ? place : place - tag_for(counter);
            place += count;
        }
    }
}

// Takes each key's digit and leaves its tagged rank, for place_in_tile. The counters must be free.
FUNCTION void rank_tile(Group group, INOUT u32 digits[ITEMS])
{
    REPEAT (turn, WARPS * DIGITS_PER_THREAD) {
        const u32 counter = turn * GROUP_SIZE + THREAD;
        on_chip.counters[counter] = empty_counter(counter);
    }
    group_barrier();
    if (uses(METHOD_CHECKED)) {
        take_unchecked_ranks(group, digits);
    } else {
        EACH_ITEM (item)
            digits[item] = take_rank(group, OWN_COUNTERS + digits[item]);
    }
    group_barrier();
    place_counters(group);
    group_barrier();
}

// With METHOD_CHECKED the place keeps its tag.
FUNCTION u32 place_in_tile(Group group, u32 tagged_rank)
{
    return tagged_rank + on_chip.counters[counter_of(tagged_rank)];
}
