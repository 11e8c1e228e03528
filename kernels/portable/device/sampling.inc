// What the programs of the sample sort share: its samples, and its splitters in scratch.

// A place among `size` that follows no pattern, and changes with the seed.
FUNCTION u32 draw_place(u32 seed, u32 draw, u32 size)
{
    const u32 mixed = (draw ^ seed) * 0x9e3779b9u;
    return upper_product((mixed ^ mixed >> 15) * 0x85ebca6bu, size);
}

// The rows' splitters go backwards from the table. Entry b is where bucket b begins. The first
// has the ordinal 0, and the number of buckets as its position.
FUNCTION Address splitters_of(Group group, u32 row)
{
    return buffers[TABLE] - u64(row + 1u) * (arguments.buckets * ENTRY_BYTES);
}
