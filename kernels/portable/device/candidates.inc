// The candidates of a top-k on chip, and how they are cut down to the best k.
//
// The plain way sorts them all with the bitonic network. METHOD_BINS first spreads them over bins
// of equal width between the best and the worst and drops the bins after the k-th candidate's.
// That is enough to make room. Where order is needed, each candidate is ranked among the few in its
// bin, unless a bin is crowded, which the network then settles. Where it is not, only the k-th
// candidate's bin is ranked.

#include "entries.inc"

CONSTANT(CANDIDATES_PER_THREAD, CAPACITY / GROUP_SIZE);
#define BINS (uses(METHOD_BINS) ? FILTER_BINS_FOR(CAPACITY) : GROUP_SIZE)
#define BINS_PER_THREAD (BINS / GROUP_SIZE)
#define CROWDED 96u // about where ranking a bin costs as much as the network

// See guess.inc.
STRUCT(Crossing)
{
    u32 bin;
    u32 before;
    u32 count;
};

STRUCT(OnChip)
{
    Entry entries[CAPACITY];
    Entry guess;
    Crossing crossing;
    u32 bin_starts[BINS + 1u];
    u32 partial_sums[PARTIAL_SUMS];
    u32 count; // may run past CAPACITY
    u32 inverted_least;
    u32 greatest;
    u32 last_bin;
    u32 fullest_bin;
};
DECLARE_ON_CHIP

#include "bins.inc"
#include "network.inc"

// With any padding, NVIDIA's OpenCL keeps this in memory, and waits there to copy the padding.
STRUCT(Kept)
{
    Entry bound; // no later entry is among the best k
    Bins bins;
    u32 count;
    u32 first_ranked; // the slots before it are their entries' places; later ones are only binned
};
#define NONE_TO_RANK (~0u)

FUNCTION Kept all_kept(u32 count)
{
    Kept kept;
    kept.count = count;
    kept.bound = last_entry();
    kept.bins = plain_bins(0u, 0u);
    kept.first_ranked = NONE_TO_RANK;
    return kept;
}

// A bin's word holds its count, then its start, and at last its end, which is the next bin's start.
#define BIN_WORD(bin) on_chip.bin_starts[(bin) + 1u]

FUNCTION Bins count_into_bins(Group group, u32 count, Entry bound)
{
    u32 least = ~0u;
    u32 greatest = 0u;
    FOR_FEW (u32 slot = THREAD; slot < count; slot += GROUP_SIZE) {
        least = min(least, coarse_ordinal(ordinal_in(on_chip.entries[slot])));
        greatest = max(greatest, coarse_ordinal(ordinal_in(on_chip.entries[slot])));
    }
    REPEAT (turn, BINS_PER_THREAD)
        BIN_WORD(turn * GROUP_SIZE + THREAD) = 0u;
    if (THREAD == 0u) {
        on_chip.bin_starts[0] = 0u;
        on_chip.fullest_bin = 0u;
    }
    Bins bins = fit_bins(group, least, greatest, BINS);
    bins = close_gap(group, spread_ties(group, bins, BINS, bound), BINS);
    FOR_FEW (u32 slot = THREAD; slot < count; slot += GROUP_SIZE)
        add_on_chip(BIN_WORD(bin_of(bins, on_chip.entries[slot])), 1u);
    group_barrier();
    return bins;
}

// Turns the bins' counts into starts, and finds the bin of the k-th candidate, by the next barrier.
FUNCTION void place_bins(Group group, u32 k, bool sorts)
{
    u32 counts[BINS_PER_THREAD];
    u32 own_count = 0u;
    REPEAT (turn, BINS_PER_THREAD) {
        counts[turn] = BIN_WORD(THREAD * BINS_PER_THREAD + turn);
        own_count += counts[turn];
    }
    u32 start = sum_of_earlier(group, own_count);
    u32 fullest = 0u;
    u32 bins_wanted = 0u;
    REPEAT (turn, BINS_PER_THREAD) {
        BIN_WORD(THREAD * BINS_PER_THREAD + turn) = start;
        fullest = start < k ? max(sorts ? fullest : 0u, counts[turn]) : fullest;
        bins_wanted += start < k ? 1u : 0u;
        start += counts[turn];
    }
    const bool has_last_bin = bins_wanted > 0u && start >= k;
    if (fullest > CROWDED && (sorts || has_last_bin))
        raise_on_chip(on_chip.fullest_bin, fullest);
    if (has_last_bin)
        on_chip.last_bin = THREAD * BINS_PER_THREAD + bins_wanted - 1u;
    reset_range(group);
}

FUNCTION Kept keep_best_bins(Group group, u32 count, u32 k, Entry bound, bool sorts)
{
    Kept kept;
    kept.bins = count_into_bins(group, count, bound);
    place_bins(group, k, sorts);
    Entry own[CANDIDATES_PER_THREAD];
    REPEAT (turn, CANDIDATES_PER_THREAD)
        own[turn] = on_chip.entries[turn * GROUP_SIZE + THREAD];
    group_barrier();

    const u32 last_bin = on_chip.last_bin;
    REPEAT (turn, CANDIDATES_PER_THREAD) {
        const u32 bin = bin_of(kept.bins, own[turn]);
        if (turn * GROUP_SIZE + THREAD < count && bin <= last_bin) {
            const u32 slot = add_on_chip(BIN_WORD(bin), 1u);
            on_chip.entries[slot] = own[turn];
        }
    }
    group_barrier();

    kept.bound = last_entry_in(kept.bins, last_bin);
    kept.count = BIN_WORD(last_bin);
    kept.first_ranked = sorts ? 0u : on_chip.bin_starts[last_bin];
    return kept;
}

// Moves the best k of `count` candidates that meet the bound, and perhaps a few more, to the front.
// k is from 1 to count. Unless this is the `last` time, it leaves room for many more.
FUNCTION Kept keep_best(Group group, u32 count, u32 k, Entry bound, bool last, bool sorts)
{
    Kept kept = all_kept(count);
    bool bins_will_do = false;
    if (uses(METHOD_BINS)) {
        kept = keep_best_bins(group, count, k, bound, sorts);
        bins_will_do = last ? on_chip.fullest_bin == 0u : kept.count <= k + (CAPACITY - k) / 4u;
    }
    run_network(group, kept.count, 1u, 1u, bins_will_do ? 0u : kept.count);
    if (!bins_will_do) {
        kept.first_ranked = NONE_TO_RANK;
        kept.count = k;
        kept.bound = on_chip.entries[k - 1u];
    }
    return kept;
}

FUNCTION u32 place_of_kept(Group group, Kept kept, u32 slot)
{
    if (slot < kept.first_ranked)
        return slot;
    const Entry entry = on_chip.entries[slot];
    const u32 bin = bin_of(kept.bins, entry);
    const u32 start = on_chip.bin_starts[bin];
    return start + count_preceding(group, entry, start, BIN_WORD(bin));
}
