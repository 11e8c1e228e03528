// Uses libsortbench-cuda as a server would, and checks every result.
//
// Usage: cuda-library threads|graphs|streams|partitions [AFFINITY]
// It prints how many calls were right, and the multiprocessors that its context has. AFFINITY is a
// number of them to ask MPS for.

#include "green_context.cuh"
#include "library_cases.cuh"

#include <string>
#include <thread>

namespace {

constexpr int kSkipped = 77;

// Neighbours share a kernel and differ in its shared memory. Together they reach every strategy.
const Shape kSmallShapes[] = {
    {SB_OP_ARGSORT, SB_F32, 64, 16000},
    {SB_OP_ARGSORT, SB_F32, 64, 5000},
    {SB_OP_TOPK, SB_F32, 4, 65536, 8000},
    {SB_OP_TOPK, SB_F32, 4, 65536, 2048},
    {SB_OP_PAIRS, SB_I64, 1, 500'000},
    {SB_OP_PAIRS, SB_I64, 1, 1 << 17},
    {SB_OP_SORT, SB_F32, 1, 1 << 17},
    {SB_OP_SORT, SB_U16, 500, 100},
    {SB_OP_PAIRS, SB_F32, 1, 3000},
    {SB_OP_ARGSORT, SB_F32, 2, 700, 0, 9},
    {SB_OP_ARGSORT, SB_F32, 12, 60000, 0, 1, true},
    {SB_OP_PAIRS, SB_F32, 1, 50000, 0, 1, false, "radix"},
    {SB_OP_SORT, SB_I64, 2, 20000, 0, 1, false, "bitonic"},
    {SB_OP_TOPK, SB_F32, 1, 131072, 50},
    {SB_OP_TOPK, SB_F32, 8, 32000, 50},
    {SB_OP_TOPK, SB_F32, 2, 131072, 1024},
    {SB_OP_TOPK, SB_F32, 4, 128, 8},
    {SB_OP_TOPK, SB_F32, 3, 100'000, 1},
    {SB_OP_TOPK, SB_F32, 1000, 256, 8},
    {SB_OP_TOPK, SB_U16, 1000, 64, 8},
    {SB_OP_TOPK, SB_I64, 2, 5000, 16, 40},
    {SB_OP_TOPK, SB_F32, 1, 200'000, 100, 1, false, "select"},
    {SB_OP_TOPK, SB_F32, 2, 20000, 10, 1, false, "heap"},
};

const Shape kLargeShapes[] = {
    {SB_OP_SORT, SB_F32, 1, 1 << 22},        {SB_OP_PAIRS, SB_I64, 1, 2'500'000},
    {SB_OP_ARGSORT, SB_F32, 1, 1 << 20},     {SB_OP_SORT, SB_U16, 1, 1 << 21},
    {SB_OP_SORT, SB_F32, 40, 50000},         {SB_OP_ARGSORT, SB_F32, 14, 1'500'000, 0, 1, true},
    {SB_OP_TOPK, SB_F32, 1, 1 << 22, 2048},  {SB_OP_TOPK, SB_F32, 1, 1 << 22, 20000},
    {SB_OP_TOPK, SB_F32, 4, 2048, 256, 128},
};

std::vector<Case> make_cases()
{
    std::vector<Case> cases(std::begin(kSmallShapes), std::end(kSmallShapes));
    for (const Shape &shape : kLargeShapes)
        cases.emplace_back(shape);
    check(cudaDeviceSynchronize());
    return cases;
}

std::vector<Case> cases;

cudaStream_t new_stream()
{
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void call_all(const Caller &caller)
{
    for (const Case &which : cases)
        caller.call(which);
}

// A thread's first CUDA call is the library's. Half of the calls are of the first four shapes.
uint64_t test_threads()
{
    constexpr int kThreads = 8;
    constexpr int kCallsEach = 12500;
    std::vector<std::thread> threads;
    for (int seed = 0; seed < kThreads; seed++) {
        threads.emplace_back([seed, caller = Caller(new_stream())] {
            std::mt19937 random(seed);
            for (int call = 0; call < kCallsEach; call++) {
                const size_t among = call % 64 == 0 ? cases.size()
                                     : call % 2     ? 4
                                                    : std::size(kSmallShapes);
                caller.call(cases[random() % among]);
            }
            caller.finish(kCallsEach);
        });
    }
    for (std::thread &thread : threads)
        thread.join();
    return kThreads * kCallsEach;
}

// Each call is captured, the first before any has run. The graphs are instantiated and replayed
// only after other calls have used the same kernels with other sizes.
uint64_t replay_graphs(const Caller &caller)
{
    constexpr int kRounds = 3;
    std::vector<cudaGraph_t> graphs(cases.size());
    for (size_t number = 0; number < cases.size(); number++) {
        check(cudaStreamBeginCapture(caller.stream, cudaStreamCaptureModeGlobal));
        caller.call(cases[number]);
        check(cudaStreamEndCapture(caller.stream, &graphs[number]));
    }
    std::vector<cudaGraphExec_t> replays(cases.size());
    for (int round = 0; round < kRounds; round++) {
        call_all(caller);
        for (size_t number = 0; number < cases.size(); number++) {
            if (round == 0)
                check(cudaGraphInstantiate(&replays[number], graphs[number]));
            check(cudaGraphLaunch(replays[number], caller.stream));
        }
    }
    return 2 * kRounds * cases.size();
}

uint64_t test_graphs()
{
    const Caller caller(new_stream());
    const uint64_t calls = replay_graphs(caller);
    caller.finish(calls);
    return calls;
}

// Nothing waits until the end, so every kernel meets others, cooperative ones too.
uint64_t call_side_by_side(const std::vector<cudaStream_t> &streams, size_t rounds)
{
    const std::vector<Caller> callers(streams.begin(), streams.end());
    for (size_t round = 0; round < rounds; round++) {
        for (size_t number = 0; number < cases.size(); number++) {
            for (size_t turn = 0; turn < callers.size(); turn++)
                callers[turn].call(cases[(number + turn * round) % cases.size()]);
        }
    }
    for (const Caller &caller : callers)
        caller.finish(rounds * cases.size());
    return streams.size() * rounds * cases.size();
}

uint64_t test_streams()
{
    return call_side_by_side({new_stream(), new_stream(), new_stream(), new_stream()},
                             cases.size());
}

// A green context's stream is used while the whole device is current, and then while it is itself.
uint64_t test_partitions()
{
    uint64_t calls = 0;
    std::vector<cudaStream_t> streams = {new_stream()};
    for (const unsigned multiprocessors : {16, 2, 8, 24, 58}) {
        GreenStream green;
        if (!create_green_stream(multiprocessors, green))
            continue;
        std::fprintf(stderr, "%u multiprocessors\n", multiprocessors);
        streams.push_back(green.stream);
        const Caller caller(green.stream);
        const uint64_t replayed = replay_graphs(caller);
        caller.finish(replayed);

        CUcontext context;
        REQUIRE(!cuCtxFromGreenCtx(&context, green.context) && !cuCtxPushCurrent(context), "push");
        calls += replayed + call_side_by_side({nullptr, new_stream()}, 1);
        REQUIRE(!cuCtxPopCurrent(&context), "pop");
    }
    if (streams.size() == 1)
        std::_Exit(kSkipped);
    return calls + call_side_by_side(streams, 3);
}

int current_multiprocessors()
{
    int count;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

int enter_context_with_affinity(unsigned multiprocessors)
{
    CUexecAffinityParam affinity = {CU_EXEC_AFFINITY_TYPE_SM_COUNT, {{multiprocessors}}};
    CUctxCreateParams parameters = {&affinity, 1};
    CUcontext context;
    if (cuInit(0) || cuCtxCreate_v4(&context, &parameters, 0, 0) ||
        cuCtxGetExecAffinity(&affinity, affinity.type))
        std::_Exit(kSkipped);
    return int(affinity.param.smCount.val);
}

} // namespace

int main(int count, char **words)
{
    const std::pair<std::string, uint64_t (*)()> tests[] = {{"threads", test_threads},
                                                            {"graphs", test_graphs},
                                                            {"streams", test_streams},
                                                            {"partitions", test_partitions}};
    for (const auto &[name, test] : tests) {
        if (count >= 2 && name == words[1]) {
            const int multiprocessors = count > 2 ? enter_context_with_affinity(std::stoi(words[2]))
                                                  : current_multiprocessors();
            cases = make_cases();
            std::printf("%zu %d\n", test(), multiprocessors);
            return 0;
        }
    }
    return 2;
}
