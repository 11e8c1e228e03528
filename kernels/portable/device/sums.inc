// Sums and maxima over a group. Needs `u32 partial_sums[PARTIAL_SUMS]` on chip, and every thread.

// Raises a word on chip to the greatest of the threads' values, by the next barrier.
#define raise_over_group(place, value)                                                             \
    {                                                                                              \
        const u32 greatest_here = subgroup_max(value);                                             \
        if (THREAD % LANES == 0u)                                                                  \
            raise_on_chip(place, greatest_here);                                                   \
    }

// Adds the threads' values to a word on chip, by the next barrier.
#define add_over_group(place, value)                                                               \
    {                                                                                              \
        const u32 sum_here = subgroup_sum(value);                                                  \
        if (THREAD % LANES == 0u && sum_here != 0u)                                                \
            add_on_chip(place, sum_here);                                                          \
    }

// Sets in a word on chip the bits of the threads' values, by the next barrier.
#define join_over_group(place, value)                                                              \
    {                                                                                              \
        const u32 bits_here = subgroup_or(value);                                                  \
        if (THREAD % LANES == 0u)                                                                  \
            join_on_chip(place, bits_here);                                                        \
    }

#if HAS_SUBGROUPS
#define SUM_RUN LANES
#else
#define SUM_RUN 16u
#endif
#define SUM_RUNS (GROUP_SIZE / SUM_RUN)

FUNCTION u32 inclusive_sum_in_run(Group group, u32 value)
{
#if HAS_SUBGROUPS
    return subgroup_inclusive_sum(value);
#else
    on_chip.partial_sums[SUM_RUNS + THREAD] = value;
    group_barrier();
    u32 sum = value;
    for (u32 other = THREAD - THREAD % SUM_RUN; other < THREAD; other++)
        sum += on_chip.partial_sums[SUM_RUNS + other];
    return sum;
#endif
}

// Of the threads with a lower index. A barrier must come between two calls.
FUNCTION u32 sum_of_earlier(Group group, u32 value)
{
    const u32 own_run = THREAD / SUM_RUN;
    const u32 inclusive = inclusive_sum_in_run(group, value);
    if (THREAD % SUM_RUN == SUM_RUN - 1u)
        on_chip.partial_sums[own_run] = inclusive;
    group_barrier();

    u32 sum = inclusive - value;
#if HAS_SUBGROUPS
    if (SUM_RUNS > 4u && SUM_RUNS <= LANES) {
        const u32 run = THREAD % LANES;
        return sum + subgroup_sum(run < own_run ? on_chip.partial_sums[run] : 0u);
    }
#endif
    REPEAT (run, SUM_RUNS)
        sum += run < own_run ? on_chip.partial_sums[run] : 0u;
    return sum;
}

STRUCT(Sums)
{
    u32 before;
    u32 total;
};

FUNCTION Sums sum_over_group(Group group, u32 value)
{
    Sums sums;
    sums.before = sum_of_earlier(group, value);
    sums.total = 0u;
    REPEAT (run, SUM_RUNS)
        sums.total += on_chip.partial_sums[run];
    return sums;
}
