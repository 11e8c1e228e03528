// Stable ranking of a tile by one digit. Needs on chip `u32 cells[RANKING_CELLS]` and
// `u32 digit_starts[DIGITS]`.
//
// The group is split into teams, each with a run of the tile and a cell for each digit. A cell's
// upper half counts the team's keys with that digit. The team takes one key a thread at a time, and
// the threads that hold the same digit find each other by ballots if the team is a subgroup, or
// else by each setting its own bit in the cell's lower half.

#include "sums.inc"

#define TEAM_LANE (THREAD % TEAM_SIZE)
#define ONE_KEY 0x10000u

// A thread's keys lie TEAM_SIZE apart in the tile, from here.
FUNCTION u32 first_ranked_position(Group group)
{
    return (THREAD - TEAM_LANE) * ITEMS + TEAM_LANE;
}

FUNCTION void team_barrier(Group group)
{
#if HAS_SUBGROUPS
    if (LANES >= TEAM_SIZE) {
        subgroup_barrier();
        return;
    }
#endif
    group_barrier();
}

// Both ways return how many of the team's earlier keys have the same digit.

FUNCTION u32 count_by_marks(Group group, u32 cell)
{
    add_on_chip(on_chip.cells[cell], ONE_KEY | 1u << TEAM_LANE);
    team_barrier(group);
    const u32 contents = on_chip.cells[cell];
    const u32 marks_from_here = (contents & (ONE_KEY - 1u)) >> TEAM_LANE;
    team_barrier(group);
    if (marks_from_here == 1u)
        on_chip.cells[cell] = contents & ~(ONE_KEY - 1u);
    team_barrier(group);
    return contents / ONE_KEY - count_bits(marks_from_here);
}

#if HAS_SUBGROUPS
FUNCTION u32 count_by_ballots(Group group, u32 cell)
{
    Lanes alike = lanes_that_agree(cell, 1u);
    REPEAT (bit, DIGIT_BITS - 1u)
        alike &= lanes_that_agree(cell, 2u << bit);
    const u32 lanes_before = count_lanes_before(alike);
    const u32 contents = on_chip.cells[cell];
    subgroup_barrier();
    if (lanes_before == 0u)
        on_chip.cells[cell] = contents + count_lanes(alike) * ONE_KEY;
    subgroup_barrier();
    return contents / ONE_KEY + lanes_before;
}
#endif

FUNCTION u32 count_earlier_alike(Group group, u32 cell)
{
#if HAS_SUBGROUPS
    if (METHOD == METHOD_BALLOTS)
        return count_by_ballots(group, cell);
#endif
    return count_by_marks(group, cell);
}

// Replaces each cell's count by the place in the tile of its first key.
FUNCTION void place_cells(Group group)
{
    u32 own_keys = 0u;
    REPEAT (turn, DIGITS_PER_THREAD) {
        REPEAT (team, TEAMS)
            own_keys += on_chip.cells[team * DIGITS + OWN_DIGIT(turn)];
    }
    u32 place = sum_over_group(group, own_keys / ONE_KEY).before;
    REPEAT (turn, DIGITS_PER_THREAD) {
        on_chip.digit_starts[OWN_DIGIT(turn)] = place;
        REPEAT (team, TEAMS) {
            const u32 count = on_chip.cells[team * DIGITS + OWN_DIGIT(turn)] / ONE_KEY;
            on_chip.cells[team * DIGITS + OWN_DIGIT(turn)] = place;
            place += count;
        }
    }
}

// Takes each key's digit and leaves its place in the ordered tile. The cells must be free on
// entry, and are again after the next barrier.
FUNCTION void rank_tile(Group group, INOUT u32 digits[ITEMS])
{
    REPEAT (turn, TEAMS * DIGITS_PER_THREAD)
        on_chip.cells[turn * GROUP_SIZE + THREAD] = 0u;
    group_barrier();

    // One register a key holds both its cell and its count.
    const u32 team_cells = THREAD / TEAM_SIZE * DIGITS;
    EACH_ITEM (item) {
        const u32 cell = team_cells + digits[item];
        digits[item] = cell * ONE_KEY + count_earlier_alike(group, cell);
    }
    group_barrier();
    place_cells(group);
    group_barrier();
    EACH_ITEM (item)
        digits[item] = on_chip.cells[digits[item] / ONE_KEY] + digits[item] % ONE_KEY;
}
