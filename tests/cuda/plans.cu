// Makes plans for cards that need not be here.
//
//   cuda-plans fit CARD                        every launch of seeded problems must fit the card
//   cuda-plans thresholds CARD KERNEL          prints what `verify` would probe
//   cuda-plans choice CARD OP DTYPE ROWS N K   prints the strategies whose plan is auto's; a last
//                                              word, `unsorted`, asks for that
//
// CARD is a name in devices.cuh, with :N for a partition of N multiprocessors.

#include "devices.cuh"

#include "kernels/cuda/common/catalog.cuh"

#include <cinttypes>
#include <cmath>
#include <cstring>
#include <map>
#include <random>
#include <string>

namespace sortbench {
namespace {

constexpr int kProblems = 20000;

DeviceLimits parse_card(const std::string &text)
{
    const size_t colon = text.find(':');
    for (const NamedDevice &device : kDevices) {
        if (text.substr(0, colon) != device.name)
            continue;
        DeviceLimits limits = device.limits;
        if (colon != text.npos) {
            limits.multiprocessors = std::stoi(text.substr(colon + 1));
            limits.cluster_blocks = std::min(limits.cluster_blocks, limits.multiprocessors / 2);
            limits.cluster_blocks = std::max(limits.cluster_blocks, 1);
        }
        return limits;
    }
    std::abort();
}

sb_problem dense_problem(sb_op op, sb_dtype dtype, uint64_t rows, uint64_t n, uint64_t k,
                         uint32_t value_bytes = 4)
{
    sb_problem problem = {SB_PLUGIN_VERSION, sizeof problem, op, dtype};
    if (op != SB_OP_SORT)
        (op == SB_OP_PAIRS ? problem.payload_bytes : problem.index_bytes) = value_bytes;
    problem.sorted = true;
    problem.rows = rows;
    problem.n = n;
    problem.inner = 1;
    problem.k = k;
    complete_problem(problem);
    return problem;
}

// Gives a sort some of the fields of a padded call.
void pad_sort(std::mt19937_64 &random, sb_problem &problem)
{
    if (!problem.ragged) {
        const bool takes_windows = problem.inner == 1 && problem.n <= INT32_MAX;
        problem.has_lengths = takes_windows && random() % 2;
        problem.has_starts = takes_windows && random() % 2;
        for (uint64_t *stride : {&problem.stride, &problem.out_stride})
            *stride = problem.n * problem.inner + random() % 2 * (random() % 100);
    }
    problem.indices_only = problem.op == SB_OP_ARGSORT && random() % 2;
    if (problem.key_kind == SB_KEY_UNSIGNED && random() % 2) {
        problem.end_bit = 1 + random() % (8 * problem.key_bytes);
        problem.begin_bit = random() % problem.end_bit;
    }
}

// Sizes are even in their logarithms, and often next to a threshold.
sb_problem draw_problem(std::mt19937_64 &random, const std::vector<uint64_t> &thresholds)
{
    const auto size_up_to = [&](uint64_t most) {
        const double exponent = double(random() % 4096) / 4095 * std::log2(double(most));
        const uint64_t edge = thresholds[random() % thresholds.size()] + random() % 2;
        return random() % 4 == 0 && edge <= most ? edge : uint64_t(std::exp2(exponent));
    };
    constexpr uint64_t kMostItems = uint64_t(1) << 31;
    const uint64_t n = size_up_to(kMostItems);
    const uint64_t rows = random() % 3 ? size_up_to(kMostItems / n) : 1;
    const sb_op op = random() % 2 ? SB_OP_TOPK : sb_op(random() % 3);
    const sb_dtype dtype = sb_dtype(random() % (SB_F64 + 1));
    const uint64_t k = size_up_to(n);
    sb_problem problem = dense_problem(op, dtype, rows, n, k, random() % 2 ? 4 : 8);
    problem.sorted = op != SB_OP_TOPK || random() % 4;
    if (random() % 4 == 0) {
        problem.ragged = true;
        problem.items = n + size_up_to((rows - 1) * n + 1) - 1;
    } else if (random() % 4 == 0) {
        problem.inner = size_up_to(kMostItems / n / rows);
    }
    problem.stride = problem.out_stride = 0;
    if (op != SB_OP_TOPK && random() % 2)
        pad_sort(random, problem);
    complete_problem(problem);
    return problem;
}

// Only a driver knows a kernel's static shared memory and registers. Without one they count as 0.
const cudaFuncAttributes &attributes_of(const void *kernel)
{
    static std::map<const void *, cudaFuncAttributes> known;
    const auto [entry, is_new] = known.try_emplace(kernel);
    if (is_new && cudaFuncGetAttributes(&entry->second, kernel) != cudaSuccess)
        entry->second = {};
    return entry->second;
}

const char *fault_in(const Launch &launch, const DeviceLimits &device)
{
    const LaunchShape &shape = launch.shape;
    const cudaFuncAttributes &kernel = attributes_of(launch.kernel);
    if (shape.threads < 32 || shape.threads > 1024 || shape.threads % 32 != 0)
        return "a block is not 1 to 32 whole warps";
    if (kernel.maxThreadsPerBlock && shape.threads > kernel.maxThreadsPerBlock)
        return "a block needs too many registers";
    if (shape.shared_bytes + kernel.sharedSizeBytes > size_t(device.shared_bytes_per_block))
        return "a block needs too much shared memory";
    if (shape.blocks == 0 || (shape.blocks > INT32_MAX && !(shape.flags & kPersistent)))
        return "the grid is empty or too large";
    if (shape.cluster_blocks > device.cluster_blocks || shape.blocks % shape.cluster_blocks != 0)
        return "the clusters do not fit";
    if (shape.fewest_blocks > std::min<uint64_t>(device.multiprocessors, shape.blocks))
        return "blocks would wait for others that cannot start";
    return nullptr;
}

// The limit for one array is what CUB needs, a tenth more and 16 MiB. It takes a copy of the keys
// and values, or for one pass only look-back states, for which half a byte a key is allowed here.
// Its caller needs room for the indices that go in and any keys that it does not want.
const char *fault_in_scratch(const sb_problem &problem, size_t bytes)
{
    if (problem.op == SB_OP_TOPK || problem.ragged || problem.rows * problem.inner > 1)
        return nullptr;
    const uint64_t extent = std::max(problem.items, problem.output_items);
    const uint64_t copy =
        extent * (problem.key_bytes + problem.payload_bytes + problem.index_bytes);
    const uint64_t callers =
        extent * (problem.key_bytes * problem.indices_only + problem.index_bytes);
    const bool is_one_pass = problem.end_bit - problem.begin_bit <= 8;
    const uint64_t cub = callers + (is_one_pass ? extent / 2 : copy);
    return bytes > cub / 10 * 11 + (16 << 20) ? "it takes too much scratch" : nullptr;
}

int check_fit(const DeviceLimits &device)
{
    std::mt19937_64 random(1);
    const std::vector<uint64_t> thresholds = find_thresholds("auto", device);
    std::map<std::string, uint64_t> launches;
    int faults = 0;
    for (int drawn = 0; drawn < kProblems && faults < 20; drawn++) {
        const Job job = {draw_problem(random, thresholds), device};
        const sb_problem &problem = job.problem;
        const bool is_topk = problem.op == SB_OP_TOPK;
        for (const Strategy &strategy : is_topk ? topk_strategies() : sort_strategies()) {
            uint64_t &count = launches[(is_topk ? "topk/" : "sort/") + std::string(strategy.name)];
            const bool is_auto = std::strcmp(strategy.name, "auto") == 0;
            const char *fault = strategy.refuses(job);
            if (fault && !is_auto)
                continue;
            Plan plan(Scratch::counting(), [&](const Launch &launch) {
                fault = fault ? fault : fault_in(launch, device);
                count++;
            });
            strategy.plan(job, plan);
            // The small tiles of a T4 need more states for their look-back.
            if (!fault && is_auto && device.shared_bytes_per_block > 64 << 10)
                fault = fault_in_scratch(problem, plan.used());
            if (!fault)
                continue;
            faults++;
            std::fprintf(stderr,
                         "%s, op %u dtype %u, %" PRIu64 "x%" PRIu64 "x%" PRIu64 " k=%" PRIu64
                         " items=%" PRIu64 " ragged=%u: %s\n",
                         strategy.name, problem.op, problem.dtype, problem.rows, problem.n,
                         problem.inner, problem.k, problem.items, problem.ragged, fault);
        }
    }
    for (const auto &[name, count] : launches)
        std::printf("%s %" PRIu64 "\n", name.c_str(), count);
    return faults > 0;
}

void print_choice(const Job &job)
{
    const auto path_of = [&](const Strategy &strategy) {
        Plan plan;
        if (!strategy.refuses(job))
            strategy.plan(job, plan);
        return plan.path();
    };
    const auto &strategies = job.problem.op == SB_OP_TOPK ? topk_strategies() : sort_strategies();
    const Strategy *chooser = find_strategy("auto", job.problem.op);
    for (const Strategy &strategy : strategies) {
        if (&strategy != chooser && path_of(strategy) == path_of(*chooser))
            std::puts(strategy.name);
    }
}

} // namespace
} // namespace sortbench

int main(int count, char **words)
{
    using namespace sortbench;
    const std::string command = count > 2 ? words[1] : "";
    const auto number = [&](int at) { return std::stoull(words[at]); };
    if (command == "fit")
        return check_fit(parse_card(words[2]));
    if (command == "thresholds" && count == 4) {
        for (const uint64_t threshold : find_thresholds(words[3], parse_card(words[2])))
            std::printf("%" PRIu64 "\n", threshold);
    } else if (command == "choice" && count >= 8) {
        sb_problem problem = dense_problem(number(3), number(4), number(5), number(6), number(7));
        problem.sorted = std::strcmp(words[count - 1], "unsorted") != 0;
        print_choice({problem, parse_card(words[2])});
    } else {
        return 2;
    }
    return 0;
}
