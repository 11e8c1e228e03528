// Chooses a sort by shape: the first rule that fits. The limits are in tuning.cuh.

#include "kernels/cuda/sort/look_back.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

// Two passes by bytes are always quicker than its two, and in a batch three are.
bool prefers_sample_sort(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t n = problem.n;
    const int passes = divide_up<int>(problem.end_bit - problem.begin_bit, kDigitBits);
    const bool may_be_even = problem.key_kind != SB_KEY_FLOAT && !has_bit_range(problem);
    const ByL2 &longest = may_be_even ? kLongestSampledIntegers : kLongestSampledPairs;
    const bool is_middle_row =
        n > longest_unsampled_row(problem.key_bytes).on(job.device) && n <= longest.on(job.device);
    return needs_stability(job) && (is_batch(job) ? passes > 3 : is_middle_row && passes > 2) &&
           n > longest_block_row(job) && fits_sample_sort(job);
}

void sort_by_shape(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    const DeviceLimits &device = job.device;
    const uint64_t n = problem.n;
    const uint64_t keys = key_count(problem);
    const bool narrow = problem.end_bit - problem.begin_bit <= 16;
    const bool keys_only = !needs_stability(job);
    const bool has_few_long_rows = n > kLongestFewBlockRow && keys <= kMostFewRowItems.on(device);
    const bool has_many_short_rows = problem.rows > kMostHybridRows && n < kShortestLoneRow;
    const bool has_many_windows = has_uneven_rows(problem) &&
                                  keys > kMostUnbinnedItems.on(device) && n > kLaneWords &&
                                  problem.rows > uint64_t(device.multiprocessors);
    // A short window of 16-bit keys would not repay the counters, and a long one barely does.
    const bool is_counted = n >= shortest_counted_row(problem.key_bytes) && n <= UINT32_MAX &&
                            !(has_windows(problem) && problem.key_bytes == 2 && problem.rows == 1 &&
                              n <= longest_grid_group_row(job));
    const struct {
        bool fits;
        SortFunction sort;
    } rules[] = {
        {problem.ragged && problem.rows > UINT32_MAX, radix_sort},
        {problem.ragged || (has_many_windows && problem.rows <= UINT32_MAX), ragged_rows},
        {n <= kLongestWarpRow, warp_rows},
        {keys <= (narrow ? kMostNarrowTalliedItems : kMostTalliedItems).on(device), tally_rows},
        {n <= longest_block_row(job) && !has_few_long_rows, block_rows<>},
        {narrow && keys_only && is_counted, count_rows},
        {prefers_sample_sort(job), sample_rows},
        {n <= longest_grid_group_row(job) && (keys_only || n <= kLongestGridGroupPairs.on(device)),
         grid_group_all_rows},
        {narrow || has_many_short_rows, radix_sort},
        {n < kNarrowStateLimit, hybrid_rows},
    };
    for (const auto &rule : rules) {
        if (rule.fits)
            return rule.sort(job, plan);
    }
    radix_sort(job, plan);
}

} // namespace

void ragged_rows(const Job &job, Plan &plan)
{
    const Lengths in_groups = {longest_block_row(job), longest_grid_group_row(job)};
    sort_short_uneven_rows(job, plan, BlockMethod::kQuickest);
    if (job.problem.n <= in_groups.above)
        return;
    const Buffers buffers = take_buffers(job, plan);
    if (in_groups.most > in_groups.above)
        grid_group_rows(job, plan, buffers, in_groups);
    if (job.problem.n > in_groups.most)
        radix_rows(job, plan, buffers, {std::max(in_groups.above, in_groups.most)});
}

} // namespace sortbench::sorting

void sortbench::auto_sort(const Job &job, Plan &plan)
{
    sorting::sort_along_rows(job, plan, sorting::sort_by_shape);
}
