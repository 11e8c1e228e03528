/*
 * Uploads and downloads through pinned slots. The driver stages pageable memory with one thread,
 * which is several times slower than the bus.
 */
#include "backends/cpu/threaded.h"
#include "device.h"

enum { COPYING_THREADS = STAGING_SLOT_BYTES / PIECE_BYTES };

cudaError_t cuda_open_staging(sb_device *device)
{
    for (size_t slot = 0; slot < STAGING_SLOTS; slot++)
        CUDA_TRY(cudaEventCreateWithFlags(&device->slot_done[slot], cudaEventDisableTiming));
    return cudaMallocHost((void **)&device->staging, (size_t)STAGING_SLOTS * STAGING_SLOT_BYTES);
}

void cuda_close_staging(sb_device *device)
{
    for (size_t slot = 0; slot < STAGING_SLOTS; slot++)
        if (device->slot_done[slot])
            (void)cudaEventDestroy(device->slot_done[slot]);
    (void)cudaFreeHost(device->staging);
}

/* The part of a transfer that passes through a slot at one time. */
typedef struct chunk {
    size_t offset;
    size_t bytes;
    char *slot;
    cudaEvent_t done;
} chunk;

static size_t count_chunks(size_t bytes)
{
    return (bytes + STAGING_SLOT_BYTES - 1) / STAGING_SLOT_BYTES;
}

static chunk locate_chunk(const sb_device *device, size_t total_bytes, size_t index)
{
    const size_t offset = index * STAGING_SLOT_BYTES;
    const size_t rest = total_bytes - offset;
    const size_t slot = index % STAGING_SLOTS;
    return (chunk){offset, rest < STAGING_SLOT_BYTES ? rest : STAGING_SLOT_BYTES,
                   device->staging + slot * STAGING_SLOT_BYTES, device->slot_done[slot]};
}

/* Marks and events would cost a short transfer more than its bytes do. */
static bool is_brief(size_t bytes, const double *nanoseconds)
{
    return !nanoseconds && bytes <= PIECE_BYTES;
}

static cudaError_t move_and_wait(const sb_device *device, void *to, const void *from, size_t bytes,
                                 enum cudaMemcpyKind direction)
{
    CUDA_TRY(cudaMemcpyAsync(to, from, bytes, direction, device->stream));
    return cudaStreamSynchronize(device->stream);
}

static cudaError_t upload(sb_device *device, char *to, const char *from, size_t bytes,
                          double *nanoseconds)
{
    if (is_brief(bytes, nanoseconds))
        return move_and_wait(device, to, memcpy(device->staging, from, bytes), bytes,
                             cudaMemcpyHostToDevice);
    CUDA_TRY(cuda_start_mark(device, false));
    for (size_t index = 0; index < count_chunks(bytes); index++) {
        const chunk part = locate_chunk(device, bytes, index);
        if (index >= STAGING_SLOTS)
            CUDA_TRY(cudaEventSynchronize(part.done));
        threaded_copy(part.slot, from + part.offset, part.bytes, COPYING_THREADS);
        CUDA_TRY(cudaMemcpyAsync(to + part.offset, part.slot, part.bytes, cudaMemcpyHostToDevice,
                                 device->stream));
        CUDA_TRY(cudaEventRecord(part.done, device->stream));
    }
    return cuda_end_mark(device, nanoseconds);
}

static cudaError_t download(sb_device *device, char *to, const char *from, size_t bytes,
                            double *nanoseconds)
{
    if (is_brief(bytes, nanoseconds)) {
        CUDA_TRY(move_and_wait(device, device->staging, from, bytes, cudaMemcpyDeviceToHost));
        memcpy(to, device->staging, bytes);
        return cudaSuccess;
    }
    CUDA_TRY(cuda_start_mark(device, false));
    const size_t chunks = count_chunks(bytes);
    size_t requested = 0;
    for (size_t index = 0; index < chunks; index++) {
        for (; requested < chunks && requested < index + STAGING_SLOTS; requested++) {
            const chunk ahead = locate_chunk(device, bytes, requested);
            CUDA_TRY(cudaMemcpyAsync(ahead.slot, from + ahead.offset, ahead.bytes,
                                     cudaMemcpyDeviceToHost, device->stream));
            CUDA_TRY(cudaEventRecord(ahead.done, device->stream));
        }
        const chunk part = locate_chunk(device, bytes, index);
        CUDA_TRY(cudaEventSynchronize(part.done));
        threaded_copy(to + part.offset, part.slot, part.bytes, COPYING_THREADS);
    }
    return cuda_end_mark(device, nanoseconds);
}

sb_status cuda_upload(sb_device *device, const sb_buffer *to, const void *from, double *nanoseconds,
                      sb_message *message)
{
    const cudaError_t error = upload(device, to->data, from, to->bytes, nanoseconds);
    return cuda_status(device, error, "uploading", message);
}

sb_status cuda_download(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                        sb_message *message)
{
    const cudaError_t error = download(device, to, from->data, from->bytes, nanoseconds);
    return cuda_status(device, error, "downloading", message);
}
