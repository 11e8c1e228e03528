// Bins of equal width between the best and the worst of a group's entries. Needs on chip
// `u32 inverted_least` and `u32 greatest`, both reset.

#include "sums.inc"

STRUCT(Bins)
{
    u32 least;
    u32 shift;
    u32 per_ordinal; // above 1 if there are bins to spare, which then go by position
    u32 gap_start;   // from the least. The ordinals in the gap share a bin.
    u32 gap;
    u32 position_scale; // 2^32 over the positions in such a bin. Both are powers of two.
};

FUNCTION Bins plain_bins(u32 least, u32 shift)
{
    Bins bins;
    bins.least = least;
    bins.shift = shift;
    bins.per_ordinal = 1u;
    bins.position_scale = 0u;
    bins.gap_start = 0u;
    bins.gap = 0u;
    return bins;
}

FUNCTION u32 bin_of(Bins bins, Entry entry)
{
    u32 offset = coarse_ordinal(ordinal_in(entry)) - bins.least;
    if (uses(METHOD_GAP))
        offset -= min(offset - min(offset, bins.gap_start), bins.gap);
    return (offset >> bins.shift) * bins.per_ordinal +
           upper_product(position_in(entry), bins.position_scale);
}

FUNCTION Entry last_entry_in(Bins bins, u32 bin)
{
    const u32 reach = (((bin >> bit_length(bins.per_ordinal - 1u)) + 1u) << bins.shift) - 1u;
    const u32 gap = uses(METHOD_GAP) && reach >= bins.gap_start ? bins.gap : 0u;
    const Entry last = last_entry_of(bins.least + gap + min(reach, ~(bins.least + gap)));
    const u32 earlier_bins = (bin + 1u) & (bins.per_ordinal - 1u);
    if (earlier_bins == 0u)
        return last;
    return make_entry(ordinal_in(last),
                      (earlier_bins << (33u - bit_length(bins.position_scale))) - 1u);
}

FUNCTION void reset_range(Group group)
{
    if (THREAD == 0u) {
        on_chip.inverted_least = 0u;
        on_chip.greatest = 0u;
    }
}

// Takes each thread's extreme coarse ordinals, and holds a barrier.
FUNCTION Bins fit_bins(Group group, u32 least, u32 greatest, u32 count)
{
    raise_over_group(on_chip.inverted_least, ~least);
    raise_over_group(on_chip.greatest, greatest);
    group_barrier();
    return plain_bins(~on_chip.inverted_least,
                      bit_length((on_chip.greatest - ~on_chip.inverted_least) / count));
}

// Follows fit_bins. Between floats of both signs lie many ordinals that few keys have, so the bins
// leave out all but the largest few powers of two of the narrower side.
FUNCTION Bins close_gap(Group group, Bins bins, u32 count)
{
    const u32 kept_powers = 10u;
    const u32 infinity = coarse_ordinal(Word(pass.key_infinity));
    const u32 zero = coarse_ordinal(float_ordinal(group, Word(0)));
    const u32 side =
        min(zero - min(bins.least, zero), on_chip.greatest - min(on_chip.greatest, zero));
    const u32 kept = kept_powers * (infinity & (0u - infinity));
    if (!uses(METHOD_GAP) || !keys_are_floats(group) || side <= kept)
        return bins;
    bins.gap = 2u * (side - kept);
    bins.gap_start = zero - (side - kept) - bins.least;
    bins.shift = bit_length((on_chip.greatest - bins.least - bins.gap) / count);
    return bins;
}

// Follows fit_bins, for entries that all meet the bound. Wide keys that share a bin need not tie.
FUNCTION Bins spread_ties(Group group, Bins bins, u32 count, Entry bound)
{
    const u32 width = on_chip.greatest - bins.least;
    const u32 bin_bits = bit_length(count) - 1u;
    if (!uses(METHOD_TIES) || WIDE_KEYS != 0 || width >= 1u << (bin_bits - 1u))
        return bins;
    const bool all_tie = bins.least == coarse_ordinal(ordinal_in(bound));
    const u32 last_position = min(all_tie ? position_in(bound) : NO_POSITION, pass.n - 1u);
    const u32 tie_bits = bin_bits - bit_length(width);
    const u32 position_bits = max(bit_length(last_position), tie_bits + 1u);
    bins.per_ordinal = 1u << tie_bits;
    bins.position_scale = 1u << (32u + tie_bits - position_bits);
    return bins;
}

FUNCTION u32 count_preceding(Group group, Entry entry, u32 begin, u32 end)
{
    u32 count = 0u;
    FOR_FEW (u32 other = begin; other < end; other++)
        count += precedes(on_chip.entries[other], entry) ? 1u : 0u;
    return count;
}
