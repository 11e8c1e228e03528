// Messages between the blocks of a cluster. Unlike a cluster's barrier they need no fence for the
// whole device, and the sender does not wait. Before architecture 90 no plan has clusters, and
// these do nothing.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// Acquiring all memory empties the L1. Newer toolkits can acquire only the cluster's shared memory.
#if CUDART_VERSION >= 12080
#define SB_MAIL_ORDER "relaxed"
#define SB_MAIL_FENCE "fence.acquire.sync_restrict::shared::cluster.cluster;"
#else
#define SB_MAIL_ORDER "acquire"
#define SB_MAIL_FENCE ""
#endif

namespace sortbench {

// A barrier in shared memory that counts the bytes that arrive.
class Mailbox {
public:
    // One thread opens each mailbox. Then every thread calls announce_open() and, before it sends,
    // await_all_open().
    __device__ void open()
    {
#if __CUDA_ARCH__ >= 900
        asm volatile("mbarrier.init.shared.b64 [%0], 1;"
                     "fence.mbarrier_init.release.cluster;"
                     :
                     : "r"(address_of(this))
                     : "memory");
#endif
    }

    __device__ static void announce_open()
    {
#if __CUDA_ARCH__ >= 900
        __cluster_barrier_arrive_relaxed();
#endif
    }

    __device__ static void await_all_open()
    {
#if __CUDA_ARCH__ >= 900
        __cluster_barrier_wait();
#endif
    }

    // Writes to the place in another block that `own` has in this one, through that block's
    // mailbox.
    template <class Word>
    __device__ void send(uint32_t block, Word *own, Word value)
    {
#if __CUDA_ARCH__ >= 900
        const uint32_t place = address_in(block, own);
        if constexpr (sizeof(Word) == 4)
            asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];"
                         :
                         : "r"(place), "r"(value), "r"(address_in(block, this))
                         : "memory");
        else
            asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];"
                         :
                         : "r"(place), "l"(value), "r"(address_in(block, this))
                         : "memory");
#endif
    }

    // Every thread waits for the `bytes` of delivery number `delivery`, which counts from 0.
    __device__ void receive(uint32_t thread, uint32_t bytes, uint32_t delivery)
    {
#if __CUDA_ARCH__ >= 900
        if (thread == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                         :
                         : "r"(address_of(this)), "r"(bytes)
                         : "memory");
        for (uint32_t has_come = 0; !has_come;)
            asm volatile("{ .reg .pred done;"
                         "mbarrier.try_wait.parity." SB_MAIL_ORDER
                         ".cluster.shared.b64 done, [%1], %2;"
                         "selp.u32 %0, 1, 0, done; }"
                         : "=r"(has_come)
                         : "r"(address_of(this)), "r"(delivery % 2)
                         : "memory");
        asm volatile(SB_MAIL_FENCE : : : "memory");
#endif
    }

private:
    __device__ static uint32_t address_of(const void *own)
    {
        return uint32_t(__cvta_generic_to_shared(own));
    }

    __device__ static uint32_t address_in(uint32_t block, const void *own)
    {
        uint32_t address = 0;
#if __CUDA_ARCH__ >= 900
        asm("mapa.shared::cluster.u32 %0, %1, %2;"
            : "=r"(address)
            : "r"(address_of(own)), "r"(block));
#endif
        return address;
    }

    uint64_t state_;
};

} // namespace sortbench
