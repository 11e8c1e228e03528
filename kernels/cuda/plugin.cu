// Offers the CUDA strategies as sortbench kernels.

#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/common/device_limits.cuh"

#include <algorithm>
#include <list>
#include <new>
#include <string>

namespace sortbench {
namespace {

struct Kernel {
    std::string name;
    std::string description;
    std::vector<uint64_t> thresholds;
    Strategy sort;
    Strategy topk;
    sb_kernel table;
};

sb_status status_of(cudaError_t error, sb_message *message)
{
    if (error == cudaSuccess)
        return SB_OK;
    return sb_fail(message, SB_ERROR, "%s: %s", cudaGetErrorName(error), cudaGetErrorString(error));
}

const Strategy &strategy_of(const sb_call *call)
{
    const auto *kernel = static_cast<const Kernel *>(call->data);
    return call->problem->op == SB_OP_TOPK ? kernel->topk : kernel->sort;
}

Job job_of(const sb_call *call)
{
    const auto *handles = static_cast<const sb_cuda_handles *>(call->native);
    const bool has_payload = call->problem->op == SB_OP_PAIRS;
    return {*call->problem,
            *static_cast<const DeviceLimits *>(call->device_state),
            static_cast<cudaStream_t>(handles->stream),
            call->keys.data,
            call->payload.data,
            static_cast<const int64_t *>(call->offsets.data),
            call->out_keys.data,
            has_payload ? call->out_payload.data : call->out_indices.data};
}

sb_status run(const sb_call *call, Scratch &scratch, sb_message *message)
{
    const sb_problem &problem = *call->problem;
    if (problem.output_items == 0 || problem.rows == 0 || problem.k == 0)
        return SB_OK;
    return status_of(strategy_of(call).run(job_of(call), scratch), message);
}

sb_status open(sb_call *call, sb_message *message)
{
    DeviceLimits limits;
    const cudaError_t error = read_device_limits(limits);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction)
        return sb_fail(message, SB_UNSUPPORTED,
                       "built for another GPU: set CMAKE_CUDA_ARCHITECTURES and build again");
    if (error != cudaSuccess)
        return status_of(error, message);
    call->device_state = new (std::nothrow) DeviceLimits(limits);
    return call->device_state ? SB_OK : sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
}

sb_status supports(sb_call *call, sb_message *message)
{
    const Strategy &strategy = strategy_of(call);
    if (!strategy.run)
        return sb_fail(message, SB_UNSUPPORTED, "%s",
                       call->problem->op == SB_OP_TOPK ? "it only sorts" : "it only does top-k");
    const char *refusal = strategy.refusal ? strategy.refusal(job_of(call)) : nullptr;
    return refusal ? sb_fail(message, SB_UNSUPPORTED, "%s", refusal) : SB_OK;
}

sb_status scratch_bytes(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    Scratch scratch = Scratch::counting();
    const sb_status status = run(call, scratch, message);
    *bytes = scratch.used();
    return status;
}

sb_status enqueue(const sb_call *call, sb_message *message)
{
    Scratch scratch = Scratch::at(call->scratch.data);
    return run(call, scratch, message);
}

void close(sb_call *call)
{
    delete static_cast<DeviceLimits *>(call->device_state);
}

void fill_table(Kernel &kernel)
{
    std::vector<uint64_t> &thresholds = kernel.thresholds;
    std::sort(thresholds.begin(), thresholds.end());
    thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
    thresholds.push_back(0);

    sb_kernel &table = kernel.table;
    table.version = SB_PLUGIN_VERSION;
    table.size = sizeof table;
    table.backend = "cuda";
    table.name = kernel.name.c_str();
    table.description = kernel.description.c_str();
    table.thresholds = thresholds.data();
    table.data = &kernel;
    table.open = open;
    table.supports = supports;
    table.scratch_bytes = scratch_bytes;
    table.enqueue = enqueue;
    table.close = close;
}

class Plugin {
public:
    Plugin()
    {
        for (const NamedStrategy &named : sort_strategies())
            add(named).sort = named.strategy;
        for (const NamedStrategy &named : topk_strategies())
            add(named).topk = named.strategy;
        for (Kernel &kernel : kernels_) {
            fill_table(kernel);
            tables_.push_back(&kernel.table);
        }
        tables_.push_back(nullptr);
        table = {SB_PLUGIN_VERSION, sizeof table, tables_.data(), nullptr};
    }

    sb_plugin table;

private:
    Kernel &add(const NamedStrategy &named)
    {
        auto kernel = std::find_if(kernels_.begin(), kernels_.end(),
                                   [&](const Kernel &known) { return known.name == named.name; });
        if (kernel == kernels_.end())
            kernel = kernels_.insert(kernel, Kernel{named.name, named.description});
        else
            kernel->description += std::string("; top-k: ") + named.description;
        kernel->thresholds.insert(kernel->thresholds.end(), named.thresholds.begin(),
                                  named.thresholds.end());
        return *kernel;
    }

    std::list<Kernel> kernels_; // tables point into its elements, so they must not move
    std::vector<const sb_kernel *> tables_;
};

} // namespace
} // namespace sortbench

const sb_plugin *sortbench_plugin(void)
{
    static const sortbench::Plugin plugin;
    return &plugin.table;
}
