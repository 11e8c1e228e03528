// How the partition sort maps keys to buckets. Needs `u32 map[CELLS]` on chip.
//
// The range of a sample is cut into aligned cells. Each cell holds, in units of 1/65536 of all
// keys, the share before it (upper half) and its own share (lower half). Interpolating in a cell
// estimates a key's place in the output, and that gives its bucket. The map never falls, whatever
// the sample.
//
// In memory, the cells follow the state.

#define SHARE_MASK 0xffffu

STRUCT(Range)
{
    u32 least;
    u32 greatest;
    u32 shift; // a cell is 2^shift wide
    u32 scale; // 2^32 over that
    u32 first_cell;
    u32 buckets; // once the map is made
};

FUNCTION Range sampled_range(Group group)
{
    Range range;
    range.least = ~load_u32(word_at(buffers[PARTITION_STATE], STATE_INVERTED_LEAST));
    range.greatest = load_u32(word_at(buffers[PARTITION_STATE], STATE_GREATEST));
    range.shift = bit_length((range.greatest - range.least) / (CELLS - 1u) | 1u);
    range.scale = ~0u / (1u << range.shift) + 1u;
    range.first_cell = range.least >> range.shift;
    range.buckets = 0u;
    return range;
}

FUNCTION u32 clamp_to(Range range, Word ordinal)
{
    return min(max(coarse_ordinal(ordinal), range.least), range.greatest);
}

FUNCTION u32 cell_of(Range range, u32 coarse)
{
    return (coarse >> range.shift) - range.first_cell;
}

FUNCTION Address cell_at(Group group, u32 cell)
{
    return word_at(buffers[PARTITION_STATE], STATE_WORDS + cell);
}

// A barrier must follow.
FUNCTION Range load_map(Group group)
{
    REPEAT (turn, CELLS_PER_THREAD)
        on_chip.map[turn * GROUP_SIZE + THREAD] =
            load_u32(cell_at(group, turn * GROUP_SIZE + THREAD));
    Range range = sampled_range(group);
    range.buckets = load_u32(word_at(buffers[PARTITION_STATE], STATE_BUCKETS));
    return range;
}

FUNCTION u32 bucket_of(Group group, Range range, Word ordinal)
{
    const u64 in_cells = u64(clamp_to(range, ordinal)) * range.scale;
    const u32 cell = on_chip.map[u32(in_cells >> 32) - range.first_cell];
    return upper_product((cell & ~SHARE_MASK) + upper_product(u32(in_cells), cell << 16),
                         range.buckets);
}

// Additions to one counter wait for each other, and nearly sorted keys all meet in a few. A thread
// then adds once for each *streak* of its items that have the same counter.
#define come_in_streaks(counters, none)                                                            \
    (uses(METHOD_SKEWED) && counters[1] != (none) &&                                               \
     u32(counters[0] == counters[1]) + u32(counters[1] == counters[2]) +                           \
             u32(counters[2] == counters[3]) >=                                                    \
         2u)
#define ends_streak(counters, item)                                                                \
    ((item) + 1u == ITEMS || counters[item] != counters[((item) + 1u) % ITEMS])

// The sample is runs of SAMPLE_RUN keys, spread evenly over the row, a tile of them for each group.
FUNCTION void load_sample(Group group, Row row, OUT Word keys[ITEMS])
{
    const u32 spacing = divide_up(row.size, ITEMS);
    const u32 run_fraction = ~0u / (LAUNCHED_GROUPS * (GROUP_SIZE / SAMPLE_RUN));
    const u32 run = (GROUP * GROUP_SIZE + THREAD) / SAMPLE_RUN;
    const u32 first = upper_product(run * run_fraction + run_fraction / 2u, spacing);
    load_keys(group, row, first - first % SAMPLE_RUN + THREAD % SAMPLE_RUN, spacing, row.size,
              keys);
}
