// Answers a case with the cheapest form of a rival's call, and the helpers that it then needs.
#include "helpers.h"

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <vector>

namespace sortbench::rivals {
namespace {

enum { kClamp };
const sb_parameter kWindowParameters[] = {
    {"clamp", 0, "1 adds a launch that clamps windows to their rows, which the library assumes"},
    {}};

enum class Finish { kNone, kSortByValue, kSortByIndex, kLongSort };

// Hands out aligned parts of a buffer. With no buffer, it only counts them.
class Parts {
public:
    explicit Parts(const sb_buffer &buffer) : start(static_cast<char *>(buffer.data))
    {
    }

    template <class Element>
    Element *take(size_t count)
    {
        if (count == 0)
            return nullptr;
        const size_t offset = (used + 255) / 256 * 256;
        used = offset + count * sizeof(Element);
        return start ? reinterpret_cast<Element *>(start + offset) : nullptr;
    }

    size_t bytes() const
    {
        return used;
    }

private:
    char *start;
    size_t used = 0;
};

struct Plan {
    Selection selection; // its k is above the case's where the call cannot give exactly that many
    Finish finish;
    const char *refusal;

    bool clamps;
    int32_t *own_lengths;
    int32_t *own_starts;
    void *long_sort_values;
    void *long_sort_temporary;
    size_t long_sort_bytes;
    size_t scratch_bytes;
    size_t workspace_bytes;
};

void check(cudaError_t error)
{
    if (error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}

const Rival &rival_of(const sb_call &call)
{
    return *static_cast<const Rival *>(call.data);
}

const char *common_refusal(const sb_problem &problem)
{
    if (problem.op != SB_OP_TOPK || !problem.descending)
        return "it only selects the largest keys";
    if (problem.dtype != SB_F32 && problem.dtype != SB_BF16)
        return "it is compiled for f32 and bf16";
    if (problem.inner != 1 || problem.ragged)
        return "it takes contiguous rows of one width";
    if (problem.rows == 0 || problem.k == 0)
        return "it takes no empty case";
    if (problem.index_bytes != 4 || std::max(problem.items, problem.output_items) > INT32_MAX)
        return "it is compiled for 32-bit indices and offsets";
    return nullptr;
}

Selection selection_of(const sb_call &call)
{
    const sb_problem &problem = *call.problem;
    const Order order = problem.in_index_order ? Order::kByIndex
                        : problem.sorted       ? Order::kByValue
                                               : Order::kAny;
    return {
        .dtype = problem.dtype,
        .rows = int(problem.rows),
        .n = int(problem.n),
        .k = int(problem.k),
        .stride = int(problem.stride),
        .out_stride = int(problem.out_stride),
        .has_windows = problem.has_lengths || problem.has_starts,
        .has_starts = problem.has_starts != 0,
        .writes_values = !problem.indices_only || rival_of(call).always_writes_values,
        .order = order,
        .multiprocessors = int(call.device->compute_units),
        .keys = call.keys.data,
        .lengths = static_cast<const int32_t *>(call.lengths.data),
        .starts = static_cast<const int32_t *>(call.starts.data),
        .values = call.out_keys.data,
        .indices = static_cast<int32_t *>(call.out_indices.data),
        .stream =
            static_cast<cudaStream_t>(static_cast<const sb_cuda_handles *>(call.native)->stream),
    };
}

// Leaves the order to a helper where the call cannot give it.
const char *plan_order(const Rival &rival, Plan &plan)
{
    Selection &selection = plan.selection;
    const Order order = selection.order;
    if (order == Order::kAny)
        return nullptr;
    if (rival.gives_order && rival.gives_order(selection)) {
        selection.writes_values |= order == Order::kByValue && rival.sorts_with_values;
        return nullptr;
    }
    selection.order = Order::kAny;
    if (selection.k == 1)
        return nullptr;
    if (selection.out_stride != selection.k)
        return "the sort that follows it takes dense outputs";
    const bool fits_block = selection.k <= kLongestBlockSort;
    if (order == Order::kByIndex) {
        plan.finish = Finish::kSortByIndex;
        if (selection.has_windows && selection.writes_values)
            return "the sort by index that follows it keeps padding only without values";
        return fits_block ? nullptr : "the sort by index that follows it takes k up to 2048";
    }
    plan.finish = fits_block ? Finish::kSortByValue : Finish::kLongSort;
    selection.writes_values = true;
    return selection.has_windows ? "the sort that follows it cannot tell padding from keys"
                                 : nullptr;
}

// A sorted answer can be cut from a longer one.
const char *plan_count(const Rival &rival, const sb_problem &problem, Plan &plan)
{
    Selection &selection = plan.selection;
    const int narrowest = selection.writes_values || problem.sorted ? key_bytes(selection) : 4;
    const int multiple = std::max(1, rival.output_multiple / narrowest);
    if (selection.k % multiple == 0 && selection.out_stride % multiple == 0)
        return nullptr;
    const int64_t more = (int64_t(selection.k) + multiple - 1) / multiple * multiple;
    if (!problem.sorted || selection.has_windows || selection.out_stride != selection.k ||
        more > std::min(selection.n, kLongestBlockSort))
        return "its output rows must be whole aligned vectors";
    selection.k = selection.out_stride = int(more);
    if (selection.order == Order::kAny) {
        plan.finish = Finish::kSortByValue;
        selection.writes_values = true;
    }
    return nullptr;
}

void lay_out_scratch(const sb_call &call, Plan &plan)
{
    const Rival &rival = rival_of(call);
    Selection &selection = plan.selection;
    const size_t winners = size_t(selection.rows) * selection.out_stride;
    const size_t value_bytes = winners * key_bytes(selection);
    const bool is_staged =
        plan.finish == Finish::kLongSort || size_t(selection.k) > call.problem->k;
    Parts scratch(call.scratch);
    if (is_staged)
        selection.indices = scratch.take<int32_t>(winners);
    if (selection.writes_values && (is_staged || call.problem->indices_only))
        selection.values = scratch.take<char>(value_bytes);
    if (plan.finish == Finish::kLongSort) {
        check(sort_by_value_into(selection, nullptr, nullptr, nullptr, plan.long_sort_bytes));
        plan.long_sort_temporary = scratch.take<char>(plan.long_sort_bytes);
        plan.long_sort_values =
            call.problem->indices_only ? scratch.take<char>(value_bytes) : call.out_keys.data;
    }
    selection.scratch_bytes = rival.scratch_bytes ? rival.scratch_bytes(selection) : 0;
    selection.scratch = scratch.take<char>(selection.scratch_bytes);
    plan.scratch_bytes = scratch.bytes();
}

void lay_out_workspace(const sb_call &call, Plan &plan)
{
    const Rival &rival = rival_of(call);
    Selection &selection = plan.selection;
    Parts workspace(call.workspace);
    selection.zeros = workspace.take<int32_t>(selection.rows);
    plan.own_lengths = workspace.take<int32_t>(selection.rows);
    plan.own_starts = workspace.take<int32_t>(selection.rows);
    selection.workspace =
        workspace.take<char>(rival.workspace_bytes ? rival.workspace_bytes(selection) : 0);
    plan.workspace_bytes = workspace.bytes();
    plan.clamps =
        selection.has_windows && (call.parameters[kClamp].value || !call.problem->has_lengths);
}

Plan plan_of(const sb_call &call)
{
    const Rival &rival = rival_of(call);
    Plan plan{.refusal = common_refusal(*call.problem)};
    if (plan.refusal)
        return plan;
    plan.selection = selection_of(call);
    plan.refusal = plan_order(rival, plan);
    if (!plan.refusal)
        plan.refusal = plan_count(rival, *call.problem, plan);
    if (!plan.refusal && rival.refusal)
        plan.refusal = rival.refusal(plan.selection);
    if (!plan.refusal) {
        lay_out_scratch(call, plan);
        lay_out_workspace(call, plan);
    }
    return plan;
}

// What the rival is given, once the windows of its own have been written.
Selection final_selection(const Plan &plan)
{
    Selection selection = plan.selection;
    if (plan.clamps || !selection.has_windows)
        selection.lengths = plan.own_lengths;
    if (plan.clamps && selection.has_starts)
        selection.starts = plan.own_starts;
    return selection;
}

template <class Use>
sb_status with_plan(const sb_call *call, sb_message *message, Use use)
{
    try {
        const Plan plan = plan_of(*call);
        if (plan.refusal)
            return sb_fail(message, SB_UNSUPPORTED, "%s", plan.refusal);
        use(plan);
        return SB_OK;
    } catch (const std::exception &failure) {
        (void)cudaGetLastError();
        return sb_fail(message, SB_ERROR, "%s: %s", rival_of(*call).library, failure.what());
    }
}

sb_status open(sb_call *, sb_message *message)
{
    const cudaError_t error = load_helpers();
    if (error == cudaSuccess)
        return SB_OK;
    (void)cudaGetLastError();
    return sb_fail(message, SB_UNSUPPORTED, "%s: it is compiled for Hopper (sm_90a) alone",
                   cudaGetErrorString(error));
}

sb_status supports(sb_call *call, sb_message *message)
{
    return with_plan(call, message, [&](const Plan &plan) {
        const Rival &rival = rival_of(*call);
        if (rival.overwrites_input && rival.overwrites_input(plan.selection))
            call->traits.flags |= SB_OVERWRITES_INPUT;
    });
}

sb_status scratch_bytes(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    return with_plan(call, message, [&](const Plan &plan) { *bytes = plan.scratch_bytes; });
}

sb_status workspace_bytes(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    return with_plan(call, message, [&](const Plan &plan) { *bytes = plan.workspace_bytes; });
}

sb_status prepare(sb_call *call, sb_message *message)
{
    return with_plan(call, message, [&](const Plan &plan) {
        const Rival &rival = rival_of(*call);
        if (!plan.selection.has_windows)
            check(clamp_windows(plan.selection, plan.own_lengths, plan.own_starts));
        if (rival.prepare)
            check(rival.prepare(final_selection(plan)));
        check(cudaStreamSynchronize(plan.selection.stream));
    });
}

void finish(const sb_call &call, const Plan &plan)
{
    const Selection &selection = plan.selection;
    auto *indices = static_cast<int32_t *>(call.out_indices.data);
    size_t temporary_bytes = plan.long_sort_bytes;
    if (plan.finish == Finish::kSortByValue)
        check(sort_by_value(selection));
    if (plan.finish == Finish::kSortByIndex)
        check(sort_by_index(selection));
    if (plan.finish == Finish::kLongSort)
        check(sort_by_value_into(selection, plan.long_sort_values, indices,
                                 plan.long_sort_temporary, temporary_bytes));
    if (size_t(selection.k) > call.problem->k)
        check(keep_first(selection, int(call.problem->k), call.out_keys.data, indices));
}

sb_status enqueue(const sb_call *call, sb_message *message)
{
    return with_plan(call, message, [&](const Plan &plan) {
        if (plan.clamps)
            check(clamp_windows(plan.selection, plan.own_lengths, plan.own_starts));
        check(rival_of(*call).select(final_selection(plan)));
        finish(*call, plan);
    });
}

sb_kernel describe(const Rival &rival)
{
    return {
        SB_TABLE(sb_kernel),
        .backend = "cuda",
        .name = rival.name,
        .description = rival.description,
        .library = rival.library,
        .flags = SB_KERNEL_PEER,
        .traits = rival.traits,
        .thresholds = rival.thresholds,
        .data = &rival,
        .open = open,
        .supports = supports,
        .scratch_bytes = scratch_bytes,
        .prepare = prepare,
        .enqueue = enqueue,
        .capabilities = rival.capabilities | SB_TAKES_INDICES_ONLY | SB_TAKES_INDEX_ORDER,
        .parameters = rival.capabilities & SB_TAKES_LENGTHS ? kWindowParameters : nullptr,
        .workspace_bytes = workspace_bytes,
    };
}

} // namespace

const sb_plugin *plugin_of(std::initializer_list<const Rival *> rivals)
{
    static std::deque<sb_kernel> tables;
    static std::vector<const sb_kernel *> kernels;
    static sb_plugin plugin{SB_TABLE(sb_plugin)};
    if (!plugin.kernels) {
        for (const Rival *rival : rivals)
            kernels.push_back(&tables.emplace_back(describe(*rival)));
        kernels.push_back(nullptr);
        plugin.kernels = kernels.data();
    }
    return &plugin;
}

} // namespace sortbench::rivals
