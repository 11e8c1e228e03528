// Splitters: entries in order, of which those no later than a key give its bucket's number. On chip
// they form a binary tree, in which node i has the children 2i and 2i + 1. Its first levels then
// share no bank. Needs `Entry tree[]` on chip.

#include "sampling.inc"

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
FUNCTION u32 load_tree(Group group, u32 row, u32 most_buckets)
{
    const Address splitters = splitters_of(group, row, most_buckets);
    const u32 buckets = position_in(load_entry(splitters, u64(0)));
    const u32 levels = bit_length(buckets - 1u);
    FOR_FEW (u32 splitter = THREAD + 1u; splitter < 1u << levels; splitter += GROUP_SIZE)
        on_chip.tree[node_of(splitter, levels)] =
            load_entry(splitters, u64(min(splitter, buckets)));
    return levels;
}

// For the ordinals at first, first + spacing and so on.
FUNCTION void find_buckets(Group group, u32 levels, Word ordinals[ITEMS], u32 first, u32 spacing,
                           OUT u32 buckets[ITEMS])
{
    EACH_ITEM (item)
        buckets[item] = 1u;
    FOR_FEW (u32 level = 0u; level < levels; level++) {
        EACH_ITEM (item)
            buckets[item] =
                child_for(group, buckets[item], make_entry(ordinals[item], first + item * spacing));
    }
    EACH_ITEM (item)
        buckets[item] -= 1u << levels;
}
