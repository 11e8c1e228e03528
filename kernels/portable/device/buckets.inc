// How the partition sort maps keys to buckets. Needs `u32 cells[CELLS]` on chip.
//
// The range of a sample is cut into aligned cells. Each cell holds, in units of 1/65536 of all
// keys, the share before it (upper half) and its own share (lower half). Interpolating in a cell
// estimates a key's place in the output, and that gives its bucket. The map never falls, whatever
// the sample.
//
// The cells are at the table, the state at `offsets`, and pass.width is the number of buckets.

#define SHARE_MASK 0xffffu

STRUCT(Range)
{
    u32 least;
    u32 greatest;
    u32 shift; // a cell is 2^shift wide
    u32 first_cell;
};

FUNCTION Range sampled_range(Group group)
{
    Range range;
    range.least = ~load_u32(word_at(buffers.offsets, STATE_INVERTED_LEAST));
    range.greatest = load_u32(word_at(buffers.offsets, STATE_GREATEST));
    range.shift = bit_length((range.greatest - range.least) / (CELLS - 1u));
    range.first_cell = range.least >> range.shift;
    return range;
}

FUNCTION u32 clamp_to(Range range, Word rank)
{
    return min(max(coarse_rank(rank), range.least), range.greatest);
}

FUNCTION u32 cell_of(Range range, u32 coarse)
{
    return (coarse >> range.shift) - range.first_cell;
}

// A barrier must follow.
FUNCTION void load_cells(Group group)
{
    REPEAT (turn, CELLS_PER_THREAD)
        on_chip.cells[turn * GROUP_SIZE + THREAD] =
            load_u32(word_at(buffers.table, turn * GROUP_SIZE + THREAD));
}

FUNCTION u32 bucket_of(Group group, Range range, Word rank)
{
    const u32 coarse = clamp_to(range, rank);
    const u32 cell = on_chip.cells[cell_of(range, coarse)];
    const u32 fraction = coarse << (31u - range.shift) >> 15 & SHARE_MASK;
    return upper_product((cell & ~SHARE_MASK) + fraction * (cell & SHARE_MASK), pass.width);
}
