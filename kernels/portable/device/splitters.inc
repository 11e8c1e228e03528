// Splitters: entries in order, of which those no later than a key give its bucket's number. On chip
// they form a binary tree, in which node i has the children 2i and 2i + 1. Its first levels then
// share no bank. Needs `Entry tree[]` on chip.
//
// In memory, each row has DIGITS entries, and the rows go backwards from the table. Entry b is
// where bucket b begins. The first has the ordinal 0, and the number of buckets as its position.

FUNCTION Address splitters_of(Group group, u32 row)
{
    return buffers[TABLE] - u64(row + 1u) * (DIGITS * ENTRY_BYTES);
}

// Of splitter 1, 2 and so on.
FUNCTION u32 node_of(u32 splitter, u32 levels)
{
    return (splitter + (1u << levels)) >> bit_length(splitter ^ (splitter - 1u));
}

FUNCTION u32 child_for(Group group, u32 node, Entry entry)
{
    return 2u * node + (precedes(entry, on_chip.tree[node]) ? 0u : 1u);
}

// Returns the tree's levels. A barrier must follow.
FUNCTION u32 load_tree(Group group, u32 row)
{
    const u32 buckets = position_in(load_entry(splitters_of(group, row), u64(0)));
    const u32 levels = bit_length(buckets - 1u);
    FOR_FEW (u32 splitter = THREAD + 1u; splitter < DIGITS; splitter += GROUP_SIZE) {
        Entry entry = load_entry(splitters_of(group, row), u64(splitter));
        if (splitter >= buckets)
            entry = last_entry();
        if (splitter < 1u << levels)
            on_chip.tree[node_of(splitter, levels)] = entry;
    }
    return levels;
}

// Batches are ragged rows, whose pieces have these slots.
FUNCTION u32 first_slot_of_batch(Group group, u32 batch)
{
    return (u32(offset_of(group, batch)) >> bit_length(pass.piece_length - 1u)) + batch;
}
