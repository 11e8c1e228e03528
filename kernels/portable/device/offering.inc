// How a thread lists those of its items that meet a bound. Needs `Entry entries[]` on chip.
// A set of items is a word with a bit for each.

#define ALL_ITEMS ((1u << ITEMS) - 1u)

// The items that exist, if they lie 2^spacing_bits apart from `first`.
FUNCTION u32 items_before(u32 end, u32 first, u32 spacing_bits)
{
    return first < end
               ? ALL_ITEMS >> (ITEMS - 1u - min((end - first - 1u) >> spacing_bits, ITEMS - 1u))
               : 0u;
}

FUNCTION Word least_of(Word ordinals[ITEMS])
{
    Word least = ordinals[0];
    EACH_ITEM (item)
        least = min(least, ordinals[item]);
    return least;
}

// If the positions are `rising`, ties with the bound usually all pass or all fail.
FUNCTION u32 items_that_meet(Entry bound, Word ordinals[ITEMS], u32 positions[ITEMS], bool rising)
{
    const bool ties_pass = positions[ITEMS - 1u] <= position_in(bound);
    const bool ties_fail = positions[0] > position_in(bound) && ordinal_in(bound) != Word(0);
    u32 items = 0u;
    if (least_of(ordinals) > ordinal_in(bound))
        return items;
    if (rising && (ties_pass || ties_fail)) {
        const Word limit = ordinal_in(bound) - Word(ties_pass ? 0u : 1u);
        EACH_ITEM (item)
            items |= ordinals[item] <= limit ? 1u << item : 0u;
    } else {
        EACH_ITEM (item)
            items |= precedes(bound, make_entry(ordinals[item], positions[item])) ? 0u : 1u << item;
    }
    return items;
}

// Lists items from `place` up to `end`, and returns those that found no room.
FUNCTION u32 list_items(Group group, u32 items, Word ordinals[ITEMS], u32 positions[ITEMS],
                        u32 place, u32 end)
{
    u32 listed = place < end ? items : 0u;
    while (listed != 0u && place + count_bits(listed) > end)
        listed ^= 1u << (bit_length(listed) - 1u);
    EACH_ITEM (item) {
        if ((listed & 1u << item) != 0u)
            on_chip.entries[place++] = make_entry(ordinals[item], positions[item]);
    }
    return items ^ listed;
}

// A winner's place in index order, given the last winner and a list that holds them all.
FUNCTION u32 place_by_position(Group group, Entry own, Entry last, u32 begin, u32 end)
{
    u32 place = 0u;
    FOR_FEW (u32 slot = begin; slot < end; slot++) {
        const Entry other = on_chip.entries[slot];
        place += !precedes(last, other) && position_in(other) < position_in(own) ? 1u : 0u;
    }
    return place;
}

// Ranks an entry among the listed ones. Up to three more may be compared, which must be later.
#define AT_A_TIME 4u
FUNCTION u32 count_earlier(Group group, Entry own, u32 begin, u32 end)
{
    u32 earlier = 0u;
    FOR_FEW (u32 others = begin; others < end; others += AT_A_TIME) {
        REPEAT (other, AT_A_TIME)
            earlier += precedes(on_chip.entries[others + other], own) ? 1u : 0u;
    }
    return earlier;
}
