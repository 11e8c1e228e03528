// Radix select: finds the k-th ordinal a digit at a time from the top, and then collects the
// winners in input order.

// Ordinals whose masked bits are below the prefix win, and so do the first few that tie with it.
STRUCT(Cut)
{
    Word prefix;
    Word mask;
    u32 ties_wanted;
};

STRUCT(Tally)
{
    u32 better;
    u32 ties;
};

STRUCT(Choice)
{
    u32 digit;
    u32 better;
    u32 ties;
};

STRUCT(OnChip)
{
    u32 digit_counts[DIGITS];
    Choice choice;
    u32 partial_sums[PARTIAL_SUMS];
};
DECLARE_ON_CHIP

#include "sums.inc"

FUNCTION Cut no_cut(u32 wanted)
{
    Cut cut;
    cut.prefix = Word(0);
    cut.mask = Word(0);
    cut.ties_wanted = wanted;
    return cut;
}

FUNCTION u32 shift_of(Group group, u32 digit_number)
{
    return (LOWEST_DIGIT + KEY_DIGITS - 1u - digit_number) * DIGIT_BITS;
}

FUNCTION void clear_digit_counts(Group group)
{
    REPEAT (turn, DIGITS_PER_THREAD)
        on_chip.digit_counts[OWN_DIGIT(turn)] = 0u;
}

// Counts the next digit of the ordinals that tie with the cut.
FUNCTION void count_ties(Group group, Cut cut, u32 shift, Word ordinals[ITEMS], u32 first,
                         u32 spacing, u32 end)
{
    EACH_ITEM (item) {
        if (first + item * spacing < end && (ordinals[item] & cut.mask) == cut.prefix)
            add_on_chip(on_chip.digit_counts[digit_of(ordinals[item], shift)], 1u);
    }
}

// Extends the cut by the digit in which the last wanted tie lies. Each thread reads only the
// counts of its own digits.
FUNCTION Cut refine_cut(Group group, Cut cut, u32 shift)
{
    u32 own_keys = 0u;
    REPEAT (turn, DIGITS_PER_THREAD)
        own_keys += on_chip.digit_counts[OWN_DIGIT(turn)];
    u32 before = sum_of_earlier(group, own_keys);
    REPEAT (turn, DIGITS_PER_THREAD) {
        const u32 count = on_chip.digit_counts[OWN_DIGIT(turn)];
        if (before < cut.ties_wanted && cut.ties_wanted <= before + count) {
            on_chip.choice.digit = OWN_DIGIT(turn);
            on_chip.choice.better = before;
            on_chip.choice.ties = count;
        }
        before += count;
    }
    group_barrier();
    cut.prefix |= Word(on_chip.choice.digit) << shift;
    cut.mask |= Word(DIGITS - 1u) << shift;
    cut.ties_wanted -= on_chip.choice.better;
    return cut;
}

// Emits a tile's winners. Each thread holds ITEMS neighbouring ordinals, from `first`.
FUNCTION Tally collect_tile(Group group, Piece piece, Cut cut, Tally earlier, Word ordinals[ITEMS],
                            u32 first)
{
    // A tile has fewer than 2^16 keys, so one sum serves both counts.
    const u32 one_tie = 0x10000u;
    u32 better_items = 0u;
    u32 tied_items = 0u;
    EACH_ITEM (item) {
        const u32 bit = first + item < piece.end ? 1u << item : 0u;
        better_items |= (ordinals[item] & cut.mask) < cut.prefix ? bit : 0u;
        tied_items |= (ordinals[item] & cut.mask) == cut.prefix ? bit : 0u;
    }
    const Sums sums =
        sum_over_group(group, count_bits(better_items) + count_bits(tied_items) * one_tie);

    u32 ties = earlier.ties + sums.before / one_tie;
    u32 place = earlier.better + sums.before % one_tie + min(ties, cut.ties_wanted);
    for (u32 item = 0u; (better_items | tied_items) >> item != 0u; item++) {
        const u32 tied = tied_items >> item & 1u;
        if ((better_items >> item & 1u) != 0u || (tied != 0u && ties < cut.ties_wanted))
            emit(group, piece.row, first + item, place++);
        ties += tied;
    }
    group_barrier();
    earlier.better += sums.total % one_tie;
    earlier.ties += sums.total / one_tie;
    return earlier;
}
