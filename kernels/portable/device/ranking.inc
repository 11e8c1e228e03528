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

#define empty_counter(counter) (uses(METHOD_CHECKED) ? 0u : tag_for(counter))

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

// METHOD_CHECKED is for drivers whose fences are slow. One lane adds to the counter for all that
// are alike, with an atomic, so there is no race. But without a fence, nothing promises that the
// rounds' additions land in order. So each also sets its round's bit in the counter's upper half.
// If none finds a later round's bit set, they did land in order. Otherwise the warp ranks its keys
// again, with fences.

STRUCT(Drawn)
{
    u32 tagged_rank;
    u32 marks; // in the upper half, for the lane that added
};

FUNCTION Drawn draw_rank(Group group, u32 counter, u32 mark)
{
    const Lanes alike = lanes_with_same_digit(counter);
    const u32 before = count_lanes_before(alike);
    const u32 leader = last_lane_of(alike);
    Drawn drawn;
    drawn.marks = 0u;
    if (WARP_LANE == leader)
        drawn.marks = add_on_chip(on_chip.counters[counter], mark + before + 1u);
    drawn.tagged_rank = subgroup_shuffle(tag_for(counter) | rank_in(drawn.marks), leader) + before;
    return drawn;
}

// NVIDIA's compiler will not unroll all the rounds, and a register has no variable index. So a loop
// takes a few items from the front of the array, and puts their results at the back.
#define ROUNDS_AT_A_TIME 4u

FUNCTION void rank_again(Group group, INOUT u32 tagged_ranks[ITEMS])
{
    subgroup_barrier();
    FOR_FEW (u32 digit = WARP_LANE; digit < DIGITS; digit += WARP_SIZE)
        on_chip.counters[OWN_COUNTERS + digit] = 0u;
    FOR_FEW (u32 round = 0u; round < ITEMS; round++) {
        subgroup_barrier();
        const u32 tagged_rank = draw_rank(group, counter_of(tagged_ranks[0]), 0u).tagged_rank;
        REPEAT (item, ITEMS - 1u)
            tagged_ranks[item] = tagged_ranks[item + 1u];
        tagged_ranks[ITEMS - 1u] = tagged_rank;
    }
}

FUNCTION void take_checked_ranks(Group group, INOUT u32 digits[ITEMS])
{
    u32 overtakers = 0u;
    FOR_FEW (u32 done = 0u; done < ITEMS; done += ROUNDS_AT_A_TIME) {
        u32 tagged_ranks[ROUNDS_AT_A_TIME];
        REPEAT (turn, ROUNDS_AT_A_TIME) {
            const u32 item = uses(METHOD_BACKWARDS) ? ROUNDS_AT_A_TIME - 1u - turn : turn;
            const Drawn drawn =
                draw_rank(group, OWN_COUNTERS + digits[item], FIRST_MARK << (done + item));
            tagged_ranks[item] = drawn.tagged_rank;
            overtakers |= drawn.marks & ~(FIRST_MARK - 1u) << (done + item);
        }
        REPEAT (item, ITEMS - ROUNDS_AT_A_TIME)
            digits[item] = digits[item + ROUNDS_AT_A_TIME];
        REPEAT (item, ROUNDS_AT_A_TIME)
            digits[ITEMS - ROUNDS_AT_A_TIME + item] = tagged_ranks[item];
    }
    if (subgroup_any(overtakers != 0u))
        rank_again(group, digits);
}

#else

#define empty_counter(counter) 0u
#define take_checked_ranks(group, digits)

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
            on_chip.counters[counter] = place - tag_for(counter);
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
        take_checked_ranks(group, digits);
    } else {
        EACH_ITEM (item)
            digits[item] = take_rank(group, OWN_COUNTERS + digits[item]);
    }
    group_barrier();
    place_counters(group);
    group_barrier();
}

FUNCTION u32 place_in_tile(Group group, u32 tagged_rank)
{
    return tagged_rank + on_chip.counters[counter_of(tagged_rank)];
}
