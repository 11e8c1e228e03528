// Splitters: entries in order, of which those no later than a key give its bucket's number. On chip
// they form a binary tree, in which node i has the children 2i and 2i + 1. Its first levels then
// share no bank. Needs `Entry tree[]` on chip.

// Of splitter 1, 2 and so on.
FUNCTION u32 node_of(u32 splitter, u32 levels)
{
    return (splitter + (1u << levels)) >> bit_length(splitter ^ (splitter - 1u));
}

FUNCTION u32 child_for(Group group, u32 node, Entry entry)
{
    return 2u * node + (precedes(entry, on_chip.tree[node]) ? 0u : 1u);
}

// Enough to overlap their latencies, in few registers.
#define SEARCHED 4u

// For the keys at first, first + spacing and so on.
FUNCTION void find_buckets(Group group, u32 levels, Word keys[SEARCHED], u32 first, u32 spacing,
                           OUT u32 buckets[SEARCHED])
{
    Word ordinals[SEARCHED];
    REPEAT (item, SEARCHED) {
        buckets[item] = 1u;
        ordinals[item] = integer_ordinal(group, keys[item]);
    }
    if (keys_are_floats(group)) {
        REPEAT (item, SEARCHED)
            ordinals[item] = float_ordinal(group, keys[item]);
    }
    FOR_FEW (u32 level = 0u; level < levels; level++) {
        REPEAT (item, SEARCHED)
            buckets[item] =
                child_for(group, buckets[item], make_entry(ordinals[item], first + item * spacing));
    }
    REPEAT (item, SEARCHED)
        buckets[item] -= 1u << levels;
}
