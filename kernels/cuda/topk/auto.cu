// `auto`: the first rule of the table that suits the job and whose strategy takes it.

#include "kernels/cuda/topk/lines.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

// What the rules ask about.
struct Shape {
    uint64_t lines;
    uint64_t n;
    uint64_t k;
    uint64_t keys;
    bool is_float;
    bool is_sorted;
    bool is_uneven; // ragged, with rows far longer than most
};

constexpr uint64_t kBusyKeys = 1 << 21; // from here on, work counts for more than launches

bool is_big_argmax(const Shape &shape)
{
    return !shape.is_uneven && (shape.n > 1024 || shape.keys >= kBusyKeys / 2);
}

// Selecting would leave nearly as much to sort, and floats of both signs crowd the sieve's bins.
bool keeps_most(const Shape &shape)
{
    const bool is_big = shape.n > 1024 || shape.keys >= kBusyKeys;
    return shape.is_sorted && shape.is_float && is_big && 8 * shape.k > 5 * shape.n;
}

// The sieve always sorts, which costs more than the passes that select adds.
bool keeps_many_unsorted(const Shape &shape)
{
    return !shape.is_sorted && !shape.is_uneven && shape.keys >= kBusyKeys && shape.lines >= 128 &&
           shape.k > 256 && 10 * shape.k > shape.n;
}

// For k beyond the sieve, select's launches and its own sort add up to more than one sort.
bool sorting_all_is_quicker(const Shape &shape)
{
    return shape.is_sorted && (2 * shape.k >= shape.n ||
                               (shape.lines == 1 && shape.k > 16384 && shape.keys < kBusyKeys));
}

bool always(const Shape &)
{
    return true;
}

struct Rule {
    bool (*suits)(const Shape &shape);
    Strategy strategy;
};

const Rule kRules[] = {
    {is_big_argmax, {argmax_refusal, run_argmax}},
    {always, {warp_refusal, run_warp}},
    {keeps_most, {nullptr, run_best_sort_then_keep}},
    {keeps_many_unsorted, {nullptr, run_select}},
    {always, {sieve_refusal, run_sieve}},
    {sorting_all_is_quicker, {nullptr, run_best_sort_then_keep}},
};

Shape shape_of(const sb_problem &problem)
{
    return {line_count(problem),
            problem.n,
            most_winners(problem),
            problem.items,
            problem.key_kind == SB_KEY_FLOAT,
            problem.sorted != 0,
            problem.n > 1024 && problem.n > 16 * typical_length(problem)};
}

} // namespace

cudaError_t run_auto(const Job &job, Scratch &scratch)
{
    const Shape shape = shape_of(job.problem);
    for (const Rule &rule : kRules)
        if (rule.suits(shape) && !(rule.strategy.refusal && rule.strategy.refusal(job)))
            return rule.strategy.run(job, scratch);
    return run_select(job, scratch);
}

} // namespace sortbench::topk
