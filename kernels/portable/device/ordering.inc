// Sorts `Entry entries[]` on chip, at a speed that depends little on the keys.
//
// Interpolation between two bounds gives each entry a bin. A counting sort brings each bin
// together, and an entry is ranked among the few in its bin. If the bounds are unknown or a bin is
// crowded, a sample of the entries is ranked by comparing all pairs. These splitters cut the range
// into intervals of about equal counts, each with bins of its own. At worst, a whole interval then
// shares one bin.

#define ENTRIES_PER_THREAD (CAPACITY / GROUP_SIZE)
#define BINS_PER_THREAD (BINS / GROUP_SIZE)
#define CROWDED 40u           // about where ranking a bin costs as much as splitters
#define IGNORES_POSITIONS 64u // added to an interval's shift

// A bin's word holds its count, then its start, and at last its end, which is the next bin's start.
#define BIN_WORD(bin) on_chip.bin_starts[(bin) + 1u]

// While on chip, an entry has its bin's number above the bits of its position.
STRUCT(Ordering)
{
    u32 position_bits;
    u32 position_mask;
    u32 levels;   // of the tree
    u32 bin_bits; // in each interval
};

FUNCTION Entry entry_at(Group group, Ordering ordering, u32 slot)
{
    const Entry entry = on_chip.entries[slot];
    return make_entry(ordinal_in(entry), position_in(entry) & ordering.position_mask);
}

FUNCTION u64 distance_to(Ordering ordering, Entry low, Entry entry, u32 shift)
{
    const Word ordinals = ordinal_in(entry) - ordinal_in(low);
    if (WIDE_KEYS != 0 && shift >= IGNORES_POSITIONS)
        return u64(ordinals);
    return (u64(ordinals) << ordering.position_bits) + position_in(entry) - position_in(low);
}

// It ends in a barrier.
FUNCTION void choose_splitters(Group group, Ordering ordering, u32 count)
{
    const u32 own = OWN_SPLITTER(ordering.levels);
    const u32 share = count >> ordering.levels;
    const Entry entry =
        entry_at(group, ordering, own * share + draw_place(arguments.seed, own, share));
    const u32 rank = plant_tree(group, entry, ordering.levels);
    if (THREAD + 1u < 1u << ordering.levels)
        on_chip.splitters[rank] = entry;
    group_barrier();
}

FUNCTION void fit_bins(Group group, Ordering ordering, Entry low, Entry high)
{
    REPEAT (turn, BINS_PER_THREAD)
        BIN_WORD(turn * GROUP_SIZE + THREAD) = 0u;
    if (THREAD >= 1u << ordering.levels)
        return;
    high = make_entry(ordinal_in(high), position_in(high) & ordering.position_mask);
    if (THREAD + 1u < 1u << ordering.levels)
        high = on_chip.splitters[THREAD + 1u];
    if (THREAD == 0u) {
        on_chip.splitters[0] = low;
        on_chip.bin_starts[0] = 0u;
    }
    low = on_chip.splitters[THREAD];
    const u32 kind = u64(ordinal_in(high) - ordinal_in(low)) > ~0u ? IGNORES_POSITIONS : 0u;
    const u64 width = distance_to(ordering, low, high, kind) >> ordering.bin_bits;
    on_chip.shifts[THREAD] =
        kind + (width > ~0u ? 32u + bit_length(u32(width >> 32)) : bit_length(u32(width)));
}

// Returns false as soon as a bin holds over `most`.
FUNCTION bool count_into_bins(Group group, Ordering ordering, u32 count, u32 most)
{
    u32 earlier = 0u;
    FOR_FEW (u32 slot = THREAD; slot < count && earlier < most; slot += GROUP_SIZE) {
        const Entry entry = entry_at(group, ordering, slot);
        const u32 intervals = 1u << ordering.levels;
        u32 node = 1u;
        FOR_FEW (; node < intervals;)
            node = child_for(group, node, entry);
        const u32 interval = node - intervals;
        const u32 shift = on_chip.shifts[interval];
        const u64 distance = distance_to(ordering, on_chip.splitters[interval], entry, shift);
        const u32 bin =
            (interval << ordering.bin_bits) + u32(distance >> shift % IGNORES_POSITIONS);
        earlier = add_on_chip(BIN_WORD(bin), 1u);
        on_chip.entries[slot] =
            make_entry(ordinal_in(entry), position_in(entry) | bin << ordering.position_bits);
    }
    return earlier < most;
}

FUNCTION void move_into_bins(Group group, Ordering ordering, u32 count)
{
    u32 counts[BINS_PER_THREAD];
    u32 own_count = 0u;
    REPEAT (turn, BINS_PER_THREAD) {
        counts[turn] = BIN_WORD(THREAD * BINS_PER_THREAD + turn);
        own_count += counts[turn];
    }
    u32 start = sum_of_earlier(group, own_count);
    REPEAT (turn, BINS_PER_THREAD) {
        BIN_WORD(THREAD * BINS_PER_THREAD + turn) = start;
        start += counts[turn];
    }
    Entry own[ENTRIES_PER_THREAD];
    REPEAT (turn, ENTRIES_PER_THREAD)
        own[turn] = on_chip.entries[turn * GROUP_SIZE + THREAD];
    group_barrier();
    REPEAT (turn, ENTRIES_PER_THREAD) {
        if (turn * GROUP_SIZE + THREAD < count) {
            const u32 slot =
                add_on_chip(BIN_WORD(position_in(own[turn]) >> ordering.position_bits), 1u);
            on_chip.entries[slot] = own[turn];
        }
    }
}

// Takes up to CAPACITY entries from `low` to `high`, of a row of this size. A barrier must come
// before, with `crowded` cleared.
FUNCTION Ordering order_bins(Group group, u32 count, Entry low, Entry high, u32 row_size)
{
    Ordering ordering;
    ordering.position_bits = bit_length(row_size - 1u);
    ordering.position_mask = (1u << ordering.position_bits) - 1u;
    const u32 bits = min(bit_length(BINS - 1u), 32u - ordering.position_bits);
    if (THREAD < AT_A_TIME)
        on_chip.entries[count + THREAD] = last_entry();
    bool splits = ordinal_in(high) == WORD_MAX;
    bool is_crowded;
    do {
        ordering.levels =
            splits ? min(bit_length(count / 32u), min(bit_length(MOST_INTERVALS - 1u), bits - 1u))
                   : 0u;
        ordering.bin_bits = bits - ordering.levels;
        if (splits || HAS_SUBGROUPS == 0) // PoCL takes minutes to compile barriers in this branch
            choose_splitters(group, ordering, count);
        fit_bins(group, ordering, low, high);
        group_barrier();
        if (!count_into_bins(group, ordering, count, splits ? CAPACITY : CROWDED))
            raise_on_chip(on_chip.crowded, 1u);
        group_barrier();
        is_crowded = !splits && on_chip.crowded != 0u;
        splits = true;
    } while (is_crowded);
    move_into_bins(group, ordering, count);
    group_barrier();
    return ordering;
}

// It may look past the bin's end, where all entries are later.
FUNCTION u32 place_of(Group group, Ordering ordering, u32 slot)
{
    const Entry own = on_chip.entries[slot];
    const u32 bin = position_in(own) >> ordering.position_bits;
    return on_chip.bin_starts[bin] +
           count_earlier(group, own, on_chip.bin_starts[bin], BIN_WORD(bin));
}
