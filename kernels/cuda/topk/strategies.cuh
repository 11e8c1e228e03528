// The top-k strategies. Each has the two halves of a Strategy, or takes every job.
#pragma once

#include "kernels/cuda/common/job.cuh"

#include <vector>

namespace sortbench::topk {

const char *argmax_refusal(const Job &job);
cudaError_t run_argmax(const Job &job, Scratch &scratch);

const char *bitonic_refusal(const Job &job);
cudaError_t run_bitonic(const Job &job, Scratch &scratch);

const char *cluster_refusal(const Job &job);
cudaError_t run_cluster(const Job &job, Scratch &scratch);

const char *heap_refusal(const Job &job);
cudaError_t run_heap(const Job &job, Scratch &scratch);

const char *network_refusal(const Job &job);
cudaError_t run_network(const Job &job, Scratch &scratch);

const char *sieve_refusal(const Job &job);
cudaError_t run_sieve(const Job &job, Scratch &scratch);

const char *warp_refusal(const Job &job);
cudaError_t run_warp(const Job &job, Scratch &scratch);

cudaError_t run_select(const Job &job, Scratch &scratch);
cudaError_t run_radix_sort_then_keep(const Job &job, Scratch &scratch);
cudaError_t run_best_sort_then_keep(const Job &job, Scratch &scratch);
cudaError_t run_transposed(const Job &job, Scratch &scratch);
cudaError_t run_auto(const Job &job, Scratch &scratch);

} // namespace sortbench::topk
