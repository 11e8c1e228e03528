/* Times work between two events, behind a kernel that spins until all of it has been queued. */
#include "device.h"

static void lift_blocker(sb_device *device)
{
    device->gate->lifted = 1;
}

/* Whoever queues a blocker also waits for it, so no earlier one can see the gate close. */
static cudaError_t queue_blocker(sb_device *device)
{
    device->gate->lifted = 0;
    return cuda_launch_blocker(device->gate, device->stream);
}

sb_status cuda_status(sb_device *device, cudaError_t error, const char *action, sb_message *message)
{
    if (error == cudaSuccess)
        return SB_OK;
    lift_blocker(device);
    (void)cudaGetLastError();

    /* A fault in a kernel poisons the context, so every later call fails too. */
    const cudaError_t fault = cudaDeviceSynchronize();
    if (fault != cudaSuccess)
        return sb_fail(message, SB_DEVICE_LOST, "%s: %s (%s); compute-sanitizer can show where",
                       action, cudaGetErrorString(fault), cudaGetErrorName(fault));
    return sb_fail(message, error == cudaErrorMemoryAllocation ? SB_OUT_OF_MEMORY : SB_ERROR,
                   "%s: %s (%s)", action, cudaGetErrorString(error), cudaGetErrorName(error));
}

cudaError_t cuda_start_mark(sb_device *device, bool behind_blocker)
{
    if (behind_blocker)
        CUDA_TRY(queue_blocker(device));
    return cudaEventRecord(device->start, device->stream);
}

cudaError_t cuda_end_mark(sb_device *device, double *nanoseconds)
{
    CUDA_TRY(cudaEventRecord(device->end, device->stream));
    lift_blocker(device);
    /* The whole device, so that work on a stray stream cannot outlive its buffers. */
    CUDA_TRY(cudaDeviceSynchronize());

    float milliseconds = 0;
    CUDA_TRY(cudaEventElapsedTime(&milliseconds, device->start, device->end));
    if (nanoseconds)
        *nanoseconds = (double)milliseconds * 1e6;
    return cudaSuccess;
}

static sb_status queue_work(sb_device *device, const sb_work *work, sb_message *message)
{
    sb_status status = SB_OK;
    if (work->flags & SB_WORK_USE_BLOCKER)
        status = cuda_status(device, queue_blocker(device), "queueing the blocker", message);
    if (status == SB_OK && work->set_up)
        status = work->set_up(work->context, message);
    if (status == SB_OK)
        status = cuda_status(device, cuda_start_mark(device, false), "starting the timer", message);
    return status == SB_OK ? work->enqueue(work->context, message) : status;
}

sb_status cuda_time(sb_device *device, sb_work *work, sb_message *message)
{
    device->gate->expired = 0;
    const sb_status status = queue_work(device, work, message);
    cudaError_t error = cudaSuccess;
    if (status == SB_OK) {
        error = cuda_end_mark(device, &work->nanoseconds);
    } else {
        lift_blocker(device);
        error = cudaDeviceSynchronize();
    }
    work->blocker_expired = device->gate->expired;
    return error == cudaSuccess ? status : cuda_status(device, error, "the launch", message);
}
