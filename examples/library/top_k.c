/* Finds the 5 largest of a million scores with the kernel that sortbench calls cuda/auto. */
#include <cuda_runtime_api.h>
#include <sortbench/cuda.h>

#include <stdlib.h>

enum { N = 1000003, K = 5 };

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t bytes)
{
    void *memory = NULL;
    check(cudaMalloc(&memory, bytes));
    return memory;
}

static sb_status find_best(const float *scores, int32_t *places, sb_message *message)
{
    sb_cuda_job job = {SB_TABLE(sb_cuda_job),
                       .op = SB_OP_TOPK,
                       .dtype = SB_F32,
                       .descending = 1,
                       .index_bytes = sizeof *places,
                       .rows = 1,
                       .n = N,
                       .inner = 1,
                       .k = K};
    sb_status status = sb_cuda_scratch_bytes(&job, &job.scratch_bytes, message);
    if (status != SB_OK)
        return status;

    void *keys = allocate(N * sizeof *scores);
    job.keys = keys;
    job.out_keys = allocate(K * sizeof *scores);
    job.out_indices = allocate(K * sizeof *places);
    job.scratch = allocate(job.scratch_bytes);

    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    check(cudaMemcpyAsync(keys, scores, N * sizeof *scores, cudaMemcpyHostToDevice, stream));
    status = sb_cuda_enqueue(&job, stream, message);
    check(cudaMemcpyAsync(places, job.out_indices, K * sizeof *places, cudaMemcpyDeviceToHost,
                          stream));
    check(cudaStreamSynchronize(stream));

    check(cudaStreamDestroy(stream));
    check(cudaFree(keys));
    check(cudaFree(job.out_keys));
    check(cudaFree(job.out_indices));
    check(cudaFree(job.scratch));
    return status;
}

int main(void)
{
    /* N is prime, so this shuffles the numbers from 0 to N - 1. */
    static float scores[N];
    for (uint64_t i = 0; i < N; i++)
        scores[i] = (float)(i * 7919 % N);

    int32_t places[K];
    sb_message message;
    if (find_best(scores, places, &message) != SB_OK) {
        fprintf(stderr, "%s\n", message.text);
        return EXIT_FAILURE;
    }
    for (int rank = 0; rank < K; rank++) {
        printf("scores[%d] = %.0f\n", places[rank], scores[places[rank]]);
        if (scores[places[rank]] != (float)(N - 1 - rank))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
