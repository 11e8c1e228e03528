// The bitonic network on `Entry entries[]` on chip.
//
// Each merge starts by comparing one run with the mirror image of the next, so every comparison
// puts the earlier entry first. Missing entries at the end then act as padding, and any count
// works.

#ifndef ORDERS_PAIRS // which a list that is kept in another way does for itself
FUNCTION void order_pair(Group group, u32 earlier, u32 later)
{
    const Entry first = on_chip.entries[earlier];
    const Entry second = on_chip.entries[later];
    if (precedes(second, first)) {
        on_chip.entries[earlier] = second;
        on_chip.entries[later] = first;
    }
}
#endif

FUNCTION void compare_pairs(Group group, u32 count, u32 stride, u32 partner_mask)
{
    FOR_FEW (u32 pair = THREAD; 2u * pair < count; pair += GROUP_SIZE) {
        const u32 later = later_of_pair(pair, stride);
        if (later < count)
            order_pair(group, later ^ partner_mask, later);
    }
}

// Runs the steps from `stride` of the merge of runs of `run`, until the runs are `wanted` long.
FUNCTION void run_network(Group group, u32 count, u32 run, u32 stride, u32 wanted)
{
    while (run < wanted) {
        compare_pairs(group, count, stride, stride == run ? 2u * run - 1u : stride);
        group_barrier();
        run = stride == 1u ? 2u * run : run;
        stride = stride == 1u ? run : stride / 2u;
    }
}
