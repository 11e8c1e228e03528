// Bins of equal width between the best and the worst of a group's entries. Needs on chip
// `u32 inverted_least` and `u32 greatest`, both reset.

#include "sums.inc"

STRUCT(Bins)
{
    u32 least;
    u32 shift;
};

FUNCTION u32 bin_of(Bins bins, Entry entry)
{
    return (coarse_rank(rank_in(entry)) - bins.least) >> bins.shift;
}

FUNCTION void reset_range(Group group)
{
    if (THREAD == 0u) {
        on_chip.inverted_least = 0u;
        on_chip.greatest = 0u;
    }
}

// Takes each thread's extreme coarse ranks, and holds a barrier.
FUNCTION Bins fit_bins(Group group, u32 least, u32 greatest, u32 count)
{
    raise_over_group(on_chip.inverted_least, ~least);
    raise_over_group(on_chip.greatest, greatest);
    group_barrier();
    Bins bins;
    bins.least = ~on_chip.inverted_least;
    bins.shift = bit_length((on_chip.greatest - bins.least) / count);
    return bins;
}

FUNCTION u32 count_preceding(Group group, Entry entry, u32 begin, u32 end)
{
    u32 count = 0u;
    FOR_FEW (u32 other = begin; other < end; other++)
        count += precedes(on_chip.entries[other], entry) ? 1u : 0u;
    return count;
}
