// Sorts a list (listing.inc) by the few digits that nearly settle it, lowest first.
//
// Digits are laid over the bits that vary, from the top down to a little below where the closest of
// some pairs differ. Few keys agree in all those bits and not in the rest, and insertion mends
// their order. If they are many, the list is sorted again by all the bits that vary.

#define LIST_DIGIT_BITS bit_length(CAPACITY - 1u)
#define SPARE_BITS 4u      // leave about one fault in 64 keys
#define LONGEST_MENDED 24u // keys that agree in the sorted bits

FUNCTION u32 length_of_word(Word word)
{
    const u32 upper = coarse_ordinal(word);
    return upper != 0u ? FINE_BITS + bit_length(upper) : bit_length(u32(word));
}

// Lists the thread's ordinals, and finds where they differ. It ends in a barrier.
FUNCTION void list_ordinals(Group group, Listed listed, Word ordinals[ITEMS])
{
    Word unsettled = Word(0);
    Word closest = WORD_MAX;
    REPEAT (item, ITEMS - 1u) {
        unsettled |= ordinals[item] ^ ordinals[item + 1u];
        closest = min(closest, (ordinals[item] ^ ordinals[item + 1u]) - 1u);
    }
    if (!IS_HELD(ITEMS - 1u)) {
        EACH_ITEM (item)
            ordinals[item] = IS_HELD(item) ? ordinals[item] : WORD_MAX;
    }
    EACH_ITEM (item) {
        on_chip.words[listed.first + item * WARP_SIZE] = ordinals[item];
        on_chip.origins[listed.first + item * WARP_SIZE] = u16(listed.first + item * WARP_SIZE);
    }
    if (THREAD < CHECKED_SLOTS)
        on_chip.origins[TILE + THREAD] = u16(0);
    if (THREAD == 0u) {
        on_chip.unsettled[0] = 0u;
        on_chip.unsettled[1] = 0u;
        on_chip.most_common_bits = 0u;
    }
    group_barrier();
    if (IS_HELD(0u))
        unsettled |= ordinals[0] ^ on_chip.words[0];
    join_over_group(on_chip.unsettled[0], u32(unsettled));
    if (WIDE_KEYS != 0)
        join_over_group(on_chip.unsettled[1], coarse_ordinal(unsettled));
    raise_over_group(on_chip.most_common_bits, 32u + FINE_BITS - length_of_word(closest));
    group_barrier();
}

// The lowest bit that whole digits reach, once they cover those that are wanted.
FUNCTION u32 lowest_sorted_bit(Group group, Word unsettled)
{
    const u32 wanted = max(32u + FINE_BITS - on_chip.most_common_bits, SPARE_BITS) - SPARE_BITS;
    u32 lowest;
    do {
        lowest = max(length_of_word(unsettled), LIST_DIGIT_BITS) - LIST_DIGIT_BITS;
        unsettled &= (Word(1) << lowest) - 1u;
    } while (unsettled >> wanted != Word(0));
    return unsettled == Word(0) ? 0u : lowest;
}

FUNCTION u32 tag_slot(Group group, u32 slot, u32 shift, u32 mask)
{
    const Entry entry = listed_entry(group, slot);
    return tagged_origin(u32(ordinal_in(entry) >> shift) & mask, position_in(entry));
}

FUNCTION void order_by_bits(Group group, u32 count, Word bits)
{
    while (bits != Word(0)) {
        renew_thread();
        const u32 shift = length_of_word(bits ^ (bits - 1u)) - 1u;
        const u32 digit_bits = bit_length(u32(bits >> shift) % CAPACITY | (COUNTED_DIGITS - 1u));
        const u32 mask = (1u << digit_bits) - 1u;
        clear_counters(group, mask);
        ZEROED(tagged);
        EACH_ROUND(item, count,
                   tagged[item] = tag_slot(group, OWN_SLOT + item * WARP_SIZE, shift, mask))
        group_barrier();
        order_by_digits(group, count, mask, tagged);
        bits &= ~(Word(mask) << shift);
    }
}

// A fault is a slot whose entry should follow the next. Returns a bit for each of the thread's.
FUNCTION u32 own_faults(Group group, u32 count)
{
    const u32 first = THREAD * CHECKED_SLOTS;
    if (first + 1u >= count)
        return 0u;
    u32 faults = 0u;
    Entry previous = listed_entry(group, first);
    REPEAT (step, CHECKED_SLOTS) {
        const Entry next = listed_entry(group, first + step + 1u);
        if (precedes(next, previous))
            faults += 1u << step;
        previous = next;
    }
    return faults & ((1u << min(count - 1u - first, CHECKED_SLOTS)) - 1u);
}

FUNCTION void list_faults(Group group, u32 count)
{
    for (u32 faults = own_faults(group, count); faults != 0u; faults &= faults - 1u) {
        const u32 index = add_on_chip(on_chip.fault_count, 1u);
        if (index < GROUP_SIZE)
            on_chip.faults[index] =
                u16(THREAD * CHECKED_SLOTS + bit_length(faults ^ (faults - 1u)) - 1u);
    }
}

STRUCT(Stretch)
{
    u32 begin;
    u32 end;
};

// The keys around the thread's fault that agree from the bit `lowest` up, if it is their first.
FUNCTION Stretch stretch_around(Group group, u32 count, u32 lowest)
{
    Stretch stretch;
    stretch.begin = 0u;
    stretch.end = 0u;
    if (THREAD >= on_chip.fault_count)
        return stretch;
    const u32 fault = u32(on_chip.faults[THREAD]);
    const Word prefix = ordinal_in(listed_entry(group, fault)) >> lowest;
    u32 begin = fault;
    u32 end = fault + 1u;
    bool is_first = true;
    FOR_FEW (; end < count && end - begin <= LONGEST_MENDED &&
               ordinal_in(listed_entry(group, end)) >> lowest == prefix;)
        end++;
    FOR_FEW (; begin > 0u && end - begin <= LONGEST_MENDED &&
               ordinal_in(listed_entry(group, begin - 1u)) >> lowest == prefix;
             begin--)
        is_first =
            is_first && precedes(listed_entry(group, begin - 1u), listed_entry(group, begin));
    if (end == fault + 1u || end - begin > LONGEST_MENDED || on_chip.fault_count > GROUP_SIZE)
        raise_on_chip(on_chip.is_beyond_mending, 1u);
    stretch.begin = begin;
    stretch.end = is_first ? end : 0u;
    return stretch;
}

FUNCTION void mend(Group group, Stretch stretch)
{
    FOR_FEW (u32 next = stretch.begin + 1u; next < stretch.end; next++) {
        const Entry own = listed_entry(group, next);
        u32 slot = next;
        FOR_FEW (; slot > stretch.begin && precedes(own, listed_entry(group, slot - 1u)); slot--)
            on_chip.origins[slot] = on_chip.origins[slot - 1u];
        on_chip.origins[slot] = u16(position_in(own));
    }
}

// Takes the thread's ordinals. A barrier must come before.
FUNCTION void order_list(Group group, Listed listed, Word ordinals[ITEMS])
{
    const u32 count = ranked_slots(listed.count);
    list_ordinals(group, listed, ordinals);
    const Word unsettled = Word(on_chip.unsettled[1]) << FINE_BITS | on_chip.unsettled[0];
    u32 lowest = lowest_sorted_bit(group, unsettled);
    bool has_failed;
    bool tries_again;
    do {
        if (THREAD == 0u)
            on_chip.fault_count = 0u;
        order_by_bits(group, count, unsettled >> lowest << lowest);
        if (THREAD == 0u)
            on_chip.is_beyond_mending = 0u;
        list_faults(group, count);
        group_barrier();
        const Stretch stretch = stretch_around(group, count, lowest);
        group_barrier();
        has_failed = on_chip.is_beyond_mending != 0u;
        if (!has_failed)
            mend(group, stretch);
        group_barrier();
        tries_again = has_failed && lowest > 0u;
        lowest = 0u;
    } while (tries_again);
    run_network(group, count, 1u, 1u, has_failed ? count : 0u);
}
