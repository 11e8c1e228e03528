// Makes a tree of splitters from entries in any order, by comparing all pairs. Needs `u32 ranks[]`
// on chip, as long as the tree.

#include "splitters.inc"

// Several threads hold each entry, and share its comparisons. The last of these indices is spare.
#define OWN_SPLITTER(levels) (THREAD & ((1u << (levels)) - 1u))

// Returns the entry's number among the splitters, from 1. A barrier must follow.
FUNCTION u32 plant_tree(Group group, Entry entry, u32 levels)
{
    const u32 splitters = (1u << levels) - 1u;
    const u32 own = OWN_SPLITTER(levels);
    if (THREAD <= splitters) {
        on_chip.tree[own] = entry;
        on_chip.ranks[own] = 1u;
    }
    group_barrier();
    u32 earlier = 0u;
    FOR_FEW (u32 other = THREAD >> levels; other < splitters; other += GROUP_SIZE >> levels)
        earlier += precedes(on_chip.tree[other], entry) ? 1u : 0u;
    if (earlier != 0u)
        add_on_chip(on_chip.ranks[own], earlier);
    group_barrier();
    if (THREAD < splitters)
        on_chip.tree[node_of(on_chip.ranks[own], levels)] = entry;
    return on_chip.ranks[own];
}
