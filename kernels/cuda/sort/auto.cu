// Chooses a sort by shape: the first rule that fits. The limits are in tuning.cuh.

#include "kernels/cuda/sort/look_back.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

// Keys that the radix sort takes in two passes are quicker there, and in a batch so are three.
bool prefers_sample_sort(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t n = problem.n;
    const int passes = divide_up<int>(problem.end_bit - problem.begin_bit, kDigitBits);
    const uint64_t longest_unsampled = std::min(
        longest_unsampled_row(problem.key_bytes).on(job.device), longest_grid_group_row(job));
    const bool is_middle_row = n > longest_unsampled && n <= kLongestSampledPairs.on(job.device);
    return needs_stability(job) && (is_batch(job) ? passes > 3 : is_middle_row && passes > 2) &&
           n > longest_block_row(job) && fits_sample_sort(job);
}

uint64_t longest_row_for_grid_group(const Job &job)
{
    const uint64_t longest = longest_grid_group_row(job);
    return needs_stability(job) ? std::min(longest, kLongestGridGroupPairs.on(job.device))
                                : longest;
}

// A lone window may fit a grid group though its bound does not, and only the device knows. Where
// half the bound would, a grid group is launched first. `Sort` gets a length of 0 if that took it.
template <SortFunction Sort>
void after_grid_group(const Job &job, Plan &plan)
{
    const uint64_t longest = longest_row_for_grid_group(job);
    if (!has_windows(job.problem) || job.problem.rows > 1 || job.problem.n / 2 > longest)
        return Sort(job, plan);
    Job rest = job;
    int32_t *length_left = plan.take<int32_t>(1);
    rest.problem.has_lengths = true;
    rest.windows.lengths = length_left;

    const size_t kept = plan.used();
    grid_group_rows(job, plan, take_grid_group_buffers(job, plan), {0, longest}, length_left);
    const size_t most_used = plan.used();
    plan.rewind(kept);
    Sort(rest, plan);
    plan.rewind(std::max(most_used, plan.used()));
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
        {n <= longest_row_for_grid_group(job), grid_group_all_rows},
        {narrow || has_many_short_rows, after_grid_group<radix_sort>},
        {n < kNarrowStateLimit, after_grid_group<hybrid_rows>},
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
    const Buffers buffers = take_grid_group_buffers(job, plan);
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
