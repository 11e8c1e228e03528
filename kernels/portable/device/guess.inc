// Guesses from a sample a bound that k entries are likely to meet, and not many more. Needs
// bins.inc, and on chip an entry and a bin for each thread, and `Entry guess`.
//
// Each thread takes the best of a run of neighbours, at a scattered place in its share of the
// stream. However the winners lie, few more runs than the average hold one, and the bound is the
// best of a run that comes safely after those. Input that is not built against these places
// defeats it a few times in a million at most.

#define SAFETY 4.5f // standard deviations

#define FEW_ENTRIES 16u

// Finds the bin that holds the entry with `order` before it, and clears the bins again.
FUNCTION Crossing find_crossing(Group group, u32 order)
{
    group_barrier();
    Crossing own;
    own.bin = THREAD;
    own.count = on_chip.bin_starts[THREAD];
    own.before = sum_of_earlier(group, own.count);
    on_chip.bin_starts[THREAD] = 0u;
    if (own.before <= order && order < own.before + own.count)
        on_chip.crossing = own;
    group_barrier();
    return on_chip.crossing;
}

// The entry with `order` before it, among the threads' own. A radix select leaves a few to compare.
FUNCTION Entry entry_in_order(Group group, Entry own, u32 order)
{
    const u32 coarse = coarse_ordinal(ordinal_in(own));
    on_chip.bin_starts[THREAD] = 0u;
    Bins bins = fit_bins(group, coarse, coarse, GROUP_SIZE);
    bool in_play = true;
    u32 arrival = 0u;
    u32 left = GROUP_SIZE;
    for (bool narrowing = true; narrowing;) {
        const u32 bin = bin_of(bins, own);
        if (in_play)
            arrival = add_on_chip(on_chip.bin_starts[bin], 1u);
        const Crossing crossing = find_crossing(group, order);
        in_play = in_play && bin == crossing.bin;
        order -= crossing.before;
        left = crossing.count;
        narrowing = left > FEW_ENTRIES && bins.shift > 0u;
        bins.least += crossing.bin << bins.shift;
        bins.shift -= min(bins.shift, bit_length(GROUP_SIZE - 1u));
    }
    reset_range(group);
    if (in_play)
        on_chip.entries[arrival] = own;
    // If many are left they tie, and outside a pool the threads' keys lie in order of position.
    const u32 earlier = sum_of_earlier(group, in_play ? 1u : 0u);
    const bool all_tie = WIDE_KEYS == 0 && left > FEW_ENTRIES;
    if (in_play && (all_tie ? earlier : count_preceding(group, own, 0u, left)) == order)
        on_chip.guess = own;
    group_barrier();
    return on_chip.guess;
}

FUNCTION Entry best_of_run(Group group, Stream stream, u32 first, u32 run_length)
{
    Word ordinals[ITEMS];
    u32 positions[ITEMS];
    load_items(group, stream, first, 1u, first + run_length, ordinals, positions);
    Entry best = make_entry(ordinals[0], positions[0]);
    EACH_ITEM (item)
        best = earlier_of(best, make_entry(ordinals[item], positions[item]));
    return best;
}

// The stream has an item for each thread.
FUNCTION Entry guess_bound(Group group, Stream stream, u32 k)
{
    // Runs take up to an eighth of the stream, and at most a quarter of them hold a winner.
    const u32 count = stream.end - stream.begin;
    const u32 share = count / GROUP_SIZE;
    const u32 run_length = min(max(min(share / 8u, count / (4u * k)), 1u), ITEMS);
    const u32 runs = share / run_length;
    const u32 scattered = (THREAD + 1u) * (THREAD + 1u) * 0x9e3779b9u;
    const u32 first = stream.begin + THREAD * share + upper_product(scattered, runs) * run_length;

    const f32 expected = f32(k) / f32(runs);
    const u32 order = min(u32(expected + SAFETY * (sqrt(expected) + 1.0f)), k - 1u);
    const Entry guess = entry_in_order(group, best_of_run(group, stream, first, run_length),
                                       min(order, GROUP_SIZE - 1u));
    if (order < GROUP_SIZE)
        return guess;
    return last_entry();
}
