/* The backend's own kernels. Each function queues one launch. */
#ifndef SORTBENCH_BACKENDS_CUDA_KERNELS_H
#define SORTBENCH_BACKENDS_CUDA_KERNELS_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CUDA_VECTOR_BYTES = 16 };

/* In mapped host memory, where both sides see it while the blocker runs. */
typedef struct cuda_gate {
    volatile uint32_t lifted;
    volatile uint32_t expired;
} cuda_gate;

cudaError_t cuda_launch_blocker(cuda_gate *gate, cudaStream_t stream);

/* Addresses and lengths are multiples of CUDA_VECTOR_BYTES. */
cudaError_t cuda_launch_read(const void *from, size_t bytes, uint32_t *sink, cudaStream_t stream);
cudaError_t cuda_launch_copy(void *to, const void *from, size_t bytes, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
