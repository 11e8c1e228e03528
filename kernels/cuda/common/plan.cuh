// A plan is the scratch that a job takes and the kernels that it launches, in order.
//
// A strategy makes it from the problem, the device's limits and tuning.cuh, and calls nothing of
// CUDA's. So the same function sizes scratch, enqueues work, finds the sizes at which the path
// changes, and can be tested for a device that is not there.
#pragma once

#include "kernels/cuda/common/job.cuh"

#include <algorithm>
#include <functional>

namespace sortbench {

enum LaunchFlags : unsigned {
    // Programmatic dependent launch: the kernel may start before the one ahead has ended, so it
    // must call await_earlier_kernels() before it touches global memory.
    kDependent = 1,
    // The kernel loops over its work, so the grid is cut to the blocks that can run at once.
    kPersistent = 2,
    // Its blocks may also wait for each other.
    kCooperative = 4 | kPersistent,
};

struct LaunchShape {
    uint64_t blocks;
    int threads;
    size_t shared_bytes = 0; // dynamic
    unsigned flags = 0;
    int cluster_blocks = 1;
    uint32_t fewest_blocks = 1; // a persistent grid cut to fewer would wait for ever
};

struct Launch {
    const void *kernel;
    LaunchShape shape;
    void **arguments;
};

class Plan : public Scratch {
public:
    using Sink = std::function<void(const Launch &launch)>;

    explicit Plan(Scratch scratch = Scratch::counting(), Sink sink = nullptr)
        : Scratch(scratch), sink_(std::move(sink))
    {
    }

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), const LaunchShape &shape,
                const Arguments &...arguments)
    {
        note_branch(reinterpret_cast<uintptr_t>(kernel));
        if (!sink_)
            return;
        const auto send = [&](Parameters... values) {
            void *addresses[] = {&values...};
            sink_({reinterpret_cast<const void *>(kernel), shape, addresses});
        };
        send(arguments...);
    }

    // For a choice that only a kernel's arguments show, so that `verify` tries both its sides.
    void note_branch(uint64_t choice)
    {
        path_ = (path_ ^ path_ >> 29) * 0x9e3779b97f4a7c15 + choice + 1;
    }

    // A hash of the kernels and the noted branches.
    uint64_t path() const
    {
        return path_;
    }

private:
    Sink sink_;
    uint64_t path_ = 0;
};

struct Strategy {
    const char *name;
    const char *description;
    void (*plan)(const Job &job, Plan &plan); // only given problems with some output
    const char *(*refusal)(const Job &job);   // why it cannot take the job; may be null
    uint64_t capabilities;                    // SB_TAKES_ bits

    const char *refuses(const Job &job) const
    {
        if (needed_capabilities(job.problem) & ~capabilities)
            return "it does not take this padded call; cuda/auto does";
        return refusal ? refusal(job) : nullptr;
    }

    size_t scratch_bytes(const Job &job) const
    {
        Plan counted;
        plan(job, counted);
        return counted.used();
    }
};

} // namespace sortbench
