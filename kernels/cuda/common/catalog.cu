// Thresholds come from the plans themselves: one axis of a problem is swept, and bisected wherever
// the plan's path changes. No list of sizes has to be kept in step with the code.

#include "kernels/cuda/common/catalog.cuh"

#include <dtype_table.h>

#include <cstring>
#include <set>

namespace sortbench {
namespace {

constexpr uint64_t kMostSweptItems = uint64_t(1) << 31;
constexpr uint64_t kManyRows = 1 << 12;

using Axis = uint64_t sb_problem::*;

struct Sweep {
    Axis axis;
    sb_op op;
    sb_dtype dtype;
    uint32_t value_bytes;
    uint64_t rows;
    uint64_t n;
    uint64_t k;
    bool is_unsorted;
};

constexpr Axis kRows = &sb_problem::rows;
constexpr Axis kN = &sb_problem::n;
constexpr Axis kK = &sb_problem::k;

// Each axis starts from the value given here. Between them they cross every rule of `auto` for
// dense rows.
constexpr Sweep kSweeps[] = {
    {kN, SB_OP_SORT, SB_U8, 0, 1, 1},
    {kN, SB_OP_SORT, SB_F16, 0, 1, 1},
    {kN, SB_OP_SORT, SB_U32, 0, 1, 1},
    {kN, SB_OP_SORT, SB_U64, 0, 1, 1},
    {kN, SB_OP_PAIRS, SB_U32, 4, 1, 1},
    {kN, SB_OP_PAIRS, SB_F32, 8, 1, 1},
    {kN, SB_OP_PAIRS, SB_U64, 8, 1, 1},
    {kN, SB_OP_PAIRS, SB_U32, 4, kManyRows, 1},
    {kN, SB_OP_TOPK, SB_F32, 4, 1, 1, 1},
    {kN, SB_OP_TOPK, SB_F32, 4, 1, 50, 50},
    {kN, SB_OP_TOPK, SB_I32, 4, 1, 50, 50},
    {kN, SB_OP_TOPK, SB_F64, 4, 1, 32, 32},
    {kN, SB_OP_TOPK, SB_F32, 4, 1, 2048, 2048},
    {kN, SB_OP_TOPK, SB_F32, 4, kManyRows, 8, 8},
    {kN, SB_OP_TOPK, SB_BF16, 4, kManyRows, 128, 128},
    {kK, SB_OP_TOPK, SB_F32, 4, 1, 1 << 17, 1},
    {kK, SB_OP_TOPK, SB_F32, 4, kManyRows, 1024, 1},
    {kRows, SB_OP_TOPK, SB_F32, 4, 1, 1 << 14, 50},
    {kRows, SB_OP_TOPK, SB_I32, 4, 1, 1 << 14, 50},
    {kRows, SB_OP_TOPK, SB_F32, 4, 1, 200'000, 50},
    {kN, SB_OP_TOPK, SB_F32, 4, 200, 512, 512, true},
    {kRows, SB_OP_TOPK, SB_F32, 4, 1, 12'000, 512, true},
    {kRows, SB_OP_TOPK, SB_F32, 4, 1, 100'000, 512, true},
};

// 0 where the strategy refuses.
uint64_t path_at(const Strategy &strategy, Job job, Axis axis, uint64_t value)
{
    job.problem.*axis = value;
    complete_problem(job.problem);
    Plan plan;
    if (!strategy.refuses(job))
        strategy.plan(job, plan);
    return plan.path();
}

template <class PathAt>
void bisect(uint64_t low, uint64_t high, PathAt path_of, std::set<uint64_t> &found)
{
    if (path_of(low) == path_of(high))
        return;
    if (low + 1 == high) {
        found.insert(low);
        return;
    }
    bisect(low, (low + high) / 2, path_of, found);
    bisect((low + high) / 2, high, path_of, found);
}

// An octave at a time, since a path may be left and taken up again.
void add_thresholds(const Strategy &strategy, const Sweep &sweep, const DeviceLimits &device,
                    std::set<uint64_t> &found)
{
    Job job = {{SB_PLUGIN_VERSION, sizeof job.problem, sweep.op, sweep.dtype}, device};
    sb_problem &problem = job.problem;
    (sweep.op == SB_OP_TOPK ? problem.index_bytes : problem.payload_bytes) = sweep.value_bytes;
    problem.sorted = !sweep.is_unsorted;
    problem.rows = sweep.rows;
    problem.n = sweep.n;
    problem.inner = 1;
    problem.k = sweep.k;
    const auto path_of = [&](uint64_t value) { return path_at(strategy, job, sweep.axis, value); };
    const uint64_t last =
        sweep.axis == kK ? sweep.n : kMostSweptItems / (sweep.axis == kN ? sweep.rows : sweep.n);
    for (uint64_t low = problem.*sweep.axis; low < last; low *= 2)
        bisect(low, std::min(2 * low, last), path_of, found);
}

} // namespace

const Strategy *find_strategy(const char *name, sb_op op)
{
    for (const Strategy &strategy : op == SB_OP_TOPK ? topk_strategies() : sort_strategies()) {
        if (std::strcmp(strategy.name, name) == 0)
            return &strategy;
    }
    return nullptr;
}

std::vector<uint64_t> find_thresholds(const char *name, const DeviceLimits &device)
{
    std::set<uint64_t> found;
    for (const Sweep &sweep : kSweeps) {
        if (const Strategy *strategy = find_strategy(name, sweep.op))
            add_thresholds(*strategy, sweep, device, found);
    }
    return {found.begin(), found.end()};
}

void complete_problem(sb_problem &problem)
{
    static constexpr sb_type kTypes[] = SB_DTYPE_TABLE;
    const sb_type &type = kTypes[problem.dtype];
    const bool is_topk = problem.op == SB_OP_TOPK;
    problem.key_kind = type.kind;
    problem.key_bytes = type.bytes;
    problem.key_infinity = sb_infinity_bits(&type);
    if (!is_topk)
        problem.k = problem.n;
    if (problem.end_bit == 0)
        problem.end_bit = 8 * type.bytes;
    const auto lay_out = [&](uint64_t &stride, uint64_t length) {
        stride = std::max(stride, length * problem.inner);
        return problem.rows == 0 ? 0 : (problem.rows - 1) * stride + length * problem.inner;
    };
    if (!problem.ragged)
        problem.items = lay_out(problem.stride, problem.n);
    problem.output_items =
        problem.ragged && !is_topk ? problem.items : lay_out(problem.out_stride, problem.k);
}

} // namespace sortbench
