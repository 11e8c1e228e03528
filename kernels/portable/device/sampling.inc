// What the programs of the sample sort share: its samples, and its tables in scratch.

// A place among `size` that follows no pattern, and changes with the seed.
FUNCTION u32 draw_place(u32 seed, u32 draw, u32 size)
{
    const u32 mixed = (draw ^ seed) * 0x9e3779b9u;
    return upper_product((mixed ^ mixed >> 15) * 0x85ebca6bu, size);
}

// The rows' splitters go backwards from the table. Entry b is where bucket b begins, and the last
// entry follows them. The first has the ordinal 0, and the number of buckets as its position.
FUNCTION Address splitters_of(Group group, u32 row, u32 most_buckets)
{
    return buffers[TABLE] - u64(row + 1u) * ((most_buckets + 1u) * ENTRY_BYTES);
}

// Of a row's tiles. The rows are dense, or are batches, which are ragged.
FUNCTION u32 first_slot_of(Group group, u32 row)
{
    const u32 tile_bits = bit_length(pass.piece_length - 1u);
    if (pass.mode == MODE_RAGGED)
        return (u32(offset_of(group, row)) >> tile_bits) + row;
    return row * (((pass.n - 1u) >> tile_bits) + 1u);
}

// A tile's slot holds 16-bit places in the tile: where each bucket's run starts, and then where the
// keys of all the runs lie.
FUNCTION Address slot_at(Group group, u32 slot, u32 most_buckets)
{
    return buffers[TABLE] + u64(slot) * (2u * (RUN_STARTS_FOR(most_buckets) + pass.piece_length));
}

// A predicated fallback launches fewer groups, which each take several tiles or buckets. If it is
// idle, its batches are empty.
FUNCTION bool has_no_batches(Group group)
{
    return uses(METHOD_GRID_STRIDE) && offset_of(group, DIGITS - 1u) == offset_of(group, 0u);
}
