/* Captures a launch in a graph, and replays it. */
#include "device.h"

sb_status cuda_capture(sb_device *device, const sb_work *work, sb_message *message)
{
    /* The strictest mode, which is also PyTorch's default. */
    cudaError_t error = cudaStreamBeginCapture(device->stream, cudaStreamCaptureModeGlobal);
    if (error != cudaSuccess)
        return cuda_status(device, error, "starting the capture", message);

    const sb_status status = work->enqueue(work->context, message);
    cudaGraph_t graph = NULL;
    error = cudaStreamEndCapture(device->stream, &graph);
    if (status == SB_OK && error == cudaSuccess)
        error = cudaGraphInstantiateWithFlags(&device->graph, graph, 0);
    if (graph)
        (void)cudaGraphDestroy(graph);
    return status == SB_OK ? cuda_status(device, error, "making the graph", message) : status;
}

sb_status cuda_replay(sb_device *device, sb_message *message)
{
    return cuda_status(device, cudaGraphLaunch(device->graph, device->stream),
                       "launching the graph", message);
}

void cuda_drop_capture(sb_device *device)
{
    (void)cudaGraphExecDestroy(device->graph);
    device->graph = NULL;
}
