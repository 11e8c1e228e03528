#include "kernels/cuda/kernel_tables.cuh"

#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/common/runtime.cuh"

#include <list>
#include <string>

namespace sortbench {
namespace {

sb_status status_of(cudaError_t error, sb_message *message)
{
    if (error == cudaSuccess)
        return SB_OK;
    return sb_fail(message, SB_ERROR, "%s: %s", cudaGetErrorName(error), cudaGetErrorString(error));
}

const char *name_of(const sb_call *call)
{
    return static_cast<const char *>(call->data);
}

const Strategy *strategy_of(const sb_call *call)
{
    return find_strategy(name_of(call), call->problem->op);
}

OpenDevice *device_of(const sb_call *call)
{
    return static_cast<OpenDevice *>(call->device_state);
}

cudaStream_t stream_of(const sb_call *call)
{
    return static_cast<cudaStream_t>(static_cast<const sb_cuda_handles *>(call->native)->stream);
}

Job job_of(const sb_call *call)
{
    const bool has_payload = call->problem->op == SB_OP_PAIRS;
    return {*call->problem,
            device_of(call)->limits,
            call->keys.data,
            call->payload.data,
            static_cast<const int64_t *>(call->offsets.data),
            call->out_keys.data,
            has_payload ? call->out_payload.data : call->out_indices.data,
            {static_cast<const int32_t *>(call->lengths.data),
             static_cast<const int32_t *>(call->starts.data)}};
}

sb_status open(sb_call *call, sb_message *message)
{
    DeviceLimits limits;
    const cudaError_t error = read_limits(stream_of(call), limits);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction)
        return sb_fail(message, SB_UNSUPPORTED,
                       "built for another GPU: set CMAKE_CUDA_ARCHITECTURES and build again");
    if (error == cudaSuccess)
        call->device_state = new OpenDevice{limits};
    return status_of(error, message);
}

const uint64_t *device_thresholds(const sb_call *call)
{
    OpenDevice &device = *device_of(call);
    if (device.thresholds.empty()) {
        device.thresholds = find_thresholds(name_of(call), device.limits);
        device.thresholds.push_back(0);
    }
    return device.thresholds.data();
}

// Unlike the library, a plugin meets `inner` 0, and with a stride such rows still take room.
bool has_work(const sb_call *call)
{
    return call->problem->inner > 0 && has_output(*call->problem);
}

sb_status supports(sb_call *call, sb_message *message)
{
    const Strategy *strategy = strategy_of(call);
    if (strategy && call->problem->inner == 0)
        return SB_OK;
    const char *refusal = strategy                          ? strategy->refuses(job_of(call))
                          : call->problem->op == SB_OP_TOPK ? "it only sorts"
                                                            : "it only does top-k";
    return refusal ? sb_fail(message, SB_UNSUPPORTED, "%s", refusal) : SB_OK;
}

sb_status scratch_bytes(const sb_call *call, uint64_t *bytes, sb_message *)
{
    *bytes = has_work(call) ? strategy_of(call)->scratch_bytes(job_of(call)) : 0;
    return SB_OK;
}

sb_status enqueue_call(const sb_call *call, sb_message *message)
{
    if (!has_work(call))
        return SB_OK;
    return status_of(enqueue(*strategy_of(call), job_of(call), call->scratch.data, stream_of(call)),
                     message);
}

void close(sb_call *call)
{
    delete device_of(call);
}

std::vector<const sb_kernel *> make_tables()
{
    static std::list<std::string> descriptions; // lists, since tables point into their elements
    static std::list<sb_kernel> kernels;
    std::vector<const sb_kernel *> pointers;
    const auto add = [&](const char *name, std::string description, uint64_t capabilities) {
        sb_kernel kernel = {SB_PLUGIN_VERSION, sizeof kernel, "cuda", name};
        kernel.description = descriptions.emplace_back(std::move(description)).c_str();
        kernel.traits.flags = SB_CAPTURABLE;
        kernel.data = name;
        kernel.capabilities = capabilities;
        kernel.open = open;
        kernel.device_thresholds = device_thresholds;
        kernel.supports = supports;
        kernel.scratch_bytes = scratch_bytes;
        kernel.enqueue = enqueue_call;
        kernel.close = close;
        pointers.push_back(&kernels.emplace_back(kernel));
    };
    for (const Strategy &sort : sort_strategies()) {
        const Strategy *topk = find_strategy(sort.name, SB_OP_TOPK);
        add(sort.name,
            sort.description + (topk ? std::string("; top-k: ") + topk->description : ""),
            sort.capabilities | (topk ? topk->capabilities : 0));
    }
    for (const Strategy &topk : topk_strategies()) {
        if (!find_strategy(topk.name, SB_OP_SORT))
            add(topk.name, topk.description, topk.capabilities);
    }
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

const std::vector<const sb_kernel *> &kernel_tables()
{
    static const std::vector<const sb_kernel *> tables = make_tables();
    return tables;
}

} // namespace sortbench
