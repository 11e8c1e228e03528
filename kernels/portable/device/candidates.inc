// The candidates of a top-k on chip, and how they are cut down to the best k.
//
// METHOD_PORTABLE sorts them all with the bitonic network. METHOD_BINS first spreads them over bins
// of equal width between the best and the worst, and drops the bins after the k-th candidate's.
// That is enough to make room. Where order is needed, each candidate is ranked among the few in its
// bin, unless a bin is crowded, which the network then settles.

#include "entries.inc"

CONSTANT(CANDIDATES_PER_THREAD, CAPACITY / GROUP_SIZE);
#define BINS (METHOD == METHOD_BINS ? CAPACITY / 2u : GROUP_SIZE)
#define BINS_PER_THREAD (BINS / GROUP_SIZE)
#define CROWDED 96u // about where ranking a bin costs as much as the network

STRUCT(OnChip)
{
    Entry entries[CAPACITY];
    u32 bin_starts[BINS + 1u];
    u32 partial_sums[PARTIAL_SUMS];
    u32 count; // may run past CAPACITY
    u32 inverted_least;
    u32 greatest;
    u32 last_bin;
    u32 fullest_bin;
};
DECLARE_ON_CHIP

#include "network.inc"
#include "sums.inc"

STRUCT(Bins)
{
    u32 least;
    u32 shift;
};

STRUCT(Kept)
{
    u32 count;
    Entry bound; // no later entry is among the best k
};

FUNCTION u32 bin_of(Bins bins, Entry entry)
{
    return (coarse_rank(rank_in(entry)) - bins.least) >> bins.shift;
}

FUNCTION void reset_range(Group group)
{
    on_chip.inverted_least = 0u;
    on_chip.greatest = 0u;
}

// Moves the candidates to registers, clears the bins, and fits them to the candidates' range.
FUNCTION Bins take_candidates(Group group, u32 count, OUT Entry own[CANDIDATES_PER_THREAD])
{
    u32 least = ~0u;
    u32 greatest = 0u;
    REPEAT (turn, CANDIDATES_PER_THREAD) {
        own[turn] = on_chip.entries[min(turn * GROUP_SIZE + THREAD, count - 1u)];
        least = min(least, coarse_rank(rank_in(own[turn])));
        greatest = max(greatest, coarse_rank(rank_in(own[turn])));
    }
    raise_over_group(on_chip.inverted_least, ~least);
    raise_over_group(on_chip.greatest, greatest);
    REPEAT (turn, BINS_PER_THREAD)
        on_chip.bin_starts[turn * GROUP_SIZE + THREAD] = 0u;
    if (THREAD == 0u)
        on_chip.fullest_bin = 0u;
    group_barrier();

    Bins bins;
    bins.least = ~on_chip.inverted_least;
    bins.shift = bit_length((on_chip.greatest - bins.least) / BINS);
    return bins;
}

// Turns the bins' counts into starts, and finds the bin of the k-th candidate.
FUNCTION void place_bins(Group group, u32 k)
{
    u32 counts[BINS_PER_THREAD];
    u32 own_count = 0u;
    REPEAT (turn, BINS_PER_THREAD) {
        counts[turn] = on_chip.bin_starts[THREAD * BINS_PER_THREAD + turn];
        own_count += counts[turn];
    }
    u32 start = sum_over_group(group, own_count).before;
    REPEAT (turn, BINS_PER_THREAD) {
        on_chip.bin_starts[THREAD * BINS_PER_THREAD + turn] = start;
        if (start < k && counts[turn] > CROWDED)
            raise_on_chip(on_chip.fullest_bin, counts[turn]);
        if (start < k && k <= start + counts[turn])
            on_chip.last_bin = THREAD * BINS_PER_THREAD + turn;
        start += counts[turn];
    }
    if (THREAD == GROUP_SIZE - 1u) {
        on_chip.bin_starts[BINS] = start;
        reset_range(group);
    }
    group_barrier();
}

FUNCTION Kept keep_best_bins(Group group, Bins bins, u32 count, u32 k,
                             Entry own[CANDIDATES_PER_THREAD])
{
    u32 arrivals[CANDIDATES_PER_THREAD];
    REPEAT (turn, CANDIDATES_PER_THREAD) {
        arrivals[turn] = 0u;
        if (turn * GROUP_SIZE + THREAD < count)
            arrivals[turn] = add_on_chip(on_chip.bin_starts[bin_of(bins, own[turn])], 1u);
    }
    group_barrier();
    place_bins(group, k);

    const u32 last_bin = on_chip.last_bin;
    REPEAT (turn, CANDIDATES_PER_THREAD) {
        const u32 bin = bin_of(bins, own[turn]);
        if (turn * GROUP_SIZE + THREAD < count && bin <= last_bin)
            on_chip.entries[on_chip.bin_starts[bin] + arrivals[turn]] = own[turn];
    }
    group_barrier();

    Kept kept;
    const u32 edge = bins.least + min(((last_bin + 1u) << bins.shift) - 1u, ~bins.least);
    kept.count = on_chip.bin_starts[last_bin + 1u];
    kept.bound = make_entry(~(Word(~edge) << FINE_BITS), NO_POSITION);
    return kept;
}

FUNCTION void order_within_bins(Group group, Bins bins, u32 count)
{
    Entry own[CANDIDATES_PER_THREAD];
    u32 places[CANDIDATES_PER_THREAD];
    REPEAT (turn, CANDIDATES_PER_THREAD) {
        own[turn] = last_entry();
        places[turn] = 0u;
        if (turn * GROUP_SIZE + THREAD < count) {
            own[turn] = on_chip.entries[turn * GROUP_SIZE + THREAD];
            const u32 bin = bin_of(bins, own[turn]);
            const u32 end = on_chip.bin_starts[bin + 1u];
            places[turn] = on_chip.bin_starts[bin];
            FOR_FEW (u32 other = places[turn]; other < end; other++)
                places[turn] += precedes(on_chip.entries[other], own[turn]) ? 1u : 0u;
        }
    }
    group_barrier();
    REPEAT (turn, CANDIDATES_PER_THREAD) {
        if (turn * GROUP_SIZE + THREAD < count)
            on_chip.entries[places[turn]] = own[turn];
    }
    group_barrier();
}

// Moves the best k of `count` candidates, and perhaps a few more, to the front. With `ordered` they
// are exactly k, in order. k is from 1 to count.
FUNCTION Kept keep_best(Group group, u32 count, u32 k, bool ordered)
{
    Kept kept;
    kept.count = count;
    kept.bound = last_entry();
    bool by_network = true;
    if (METHOD == METHOD_BINS) {
        Entry own[CANDIDATES_PER_THREAD];
        const Bins bins = take_candidates(group, count, own);
        kept = keep_best_bins(group, bins, count, k, own);
        ordered = ordered || kept.count > k + (CAPACITY - k) / 4u;
        by_network = ordered && on_chip.fullest_bin > CROWDED;
        order_within_bins(group, bins, ordered && !by_network ? kept.count : 0u);
    }
    run_network(group, kept.count, 1u, 1u, by_network ? kept.count : 0u);
    if (ordered || by_network) {
        kept.count = k;
        kept.bound = on_chip.entries[k - 1u];
    }
    return kept;
}
