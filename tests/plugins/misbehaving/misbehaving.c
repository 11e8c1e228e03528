/* CPU kernels that sort one row of u32 keys, and each do one thing that a harness must survive. */
#include <sortbench/plugin.h>

#include <fenv.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Those that fail do so at this length only, so that a sweep has cases before and after. */
enum { UNLUCKY_LENGTH = 13 };

static int compare(const void *left, const void *right)
{
    const uint32_t first = *(const uint32_t *)left;
    const uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

static sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    if (problem->op != SB_OP_SORT || problem->dtype != SB_U32 || problem->descending ||
        problem->items != problem->n || problem->ragged || problem->n < 2)
        return sb_fail(message, SB_UNSUPPORTED, "only one ascending row of u32 keys");
    return SB_OK;
}

static sb_status sorts(const sb_call *call, sb_message *message)
{
    (void)message;
    memmove(call->out_keys.data, call->keys.data, call->keys.bytes);
    qsort(call->out_keys.data, call->problem->n, sizeof(uint32_t), compare);
    return SB_OK;
}

static bool is_unlucky(const sb_call *call)
{
    return call->problem->n == UNLUCKY_LENGTH;
}

static sb_status crashes(const sb_call *call, sb_message *message)
{
    if (is_unlucky(call)) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    return sorts(call, message);
}

static sb_status exits(const sb_call *call, sb_message *message)
{
    if (is_unlucky(call))
        _Exit(0);
    return sorts(call, message);
}

static sb_status hangs(const sb_call *call, sb_message *message)
{
    while (is_unlucky(call) && !getenv("MISBEHAVING_NO_HANG"))
        pause();
    return sorts(call, message);
}

static sb_status fails(const sb_call *call, sb_message *message)
{
    return is_unlucky(call) ? sb_fail(message, SB_ERROR, "it did not work") : sorts(call, message);
}

static sb_status loses_device(const sb_call *call, sb_message *message)
{
    static bool is_lost;
    is_lost |= is_unlucky(call);
    return is_lost ? sb_fail(message, SB_DEVICE_LOST, "the device is lost") : sorts(call, message);
}

static sb_status loses_a_key(const sb_call *call, sb_message *message)
{
    uint32_t *output = call->out_keys.data;
    const sb_status status = sorts(call, message);
    if (is_unlucky(call))
        output[1] = output[0];
    return status;
}

static sb_status overruns(const sb_call *call, sb_message *message)
{
    if (is_unlucky(call))
        ((uint32_t *)call->out_keys.data)[call->problem->n] = 0;
    return sorts(call, message);
}

static sb_status spoils_input(const sb_call *call, sb_message *message)
{
    const sb_status status = sorts(call, message);
    if (is_unlucky(call))
        memset(call->keys.data, 0, call->keys.bytes);
    return status;
}

/* Right for as long as a harness that checks only before timing would look. */
static sb_status slacks_off(const sb_call *call, sb_message *message)
{
    static int launches;
    return is_unlucky(call) && ++launches > 2 ? SB_OK : sorts(call, message);
}

static sb_status caches(const sb_call *call, sb_message *message)
{
    static uint32_t answer[UNLUCKY_LENGTH];
    static bool has_answer;
    const sb_status status = sorts(call, message);
    if (is_unlucky(call) && has_answer)
        memcpy(call->out_keys.data, answer, sizeof answer);
    else if (is_unlucky(call))
        memcpy(answer, call->out_keys.data, sizeof answer);
    has_answer |= is_unlucky(call);
    return status;
}

static uint32_t early_answer[UNLUCKY_LENGTH];

static sb_status sorts_early(sb_call *call, sb_message *message)
{
    const sb_status status = sorts(call, message);
    if (is_unlucky(call))
        memcpy(early_answer, call->out_keys.data, sizeof early_answer);
    return status;
}

static sb_status copies_early_answer(const sb_call *call, sb_message *message)
{
    if (!is_unlucky(call))
        return sorts(call, message);
    memcpy(call->out_keys.data, early_answer, sizeof early_answer);
    return SB_OK;
}

/* Slow, but for one launch in the middle of the samples, which does nothing. */
static sb_status skips_a_launch(const sb_call *call, sb_message *message)
{
    static int launches;
    if (++launches == 10)
        return SB_OK;
    usleep(50000);
    return sorts(call, message);
}

/* Right only if the process is as it should be, and leaves it otherwise. */
static sb_status spoils_the_process(sb_call *call, sb_message *message)
{
    const bool is_spoilt = fegetround() != FE_TONEAREST;
    fesetround(FE_UPWARD);
    return is_spoilt ? sb_fail(message, SB_ERROR, "the last case's rounding mode remains")
                     : supports(call, message);
}

static sb_status prints(const sb_call *call, sb_message *message)
{
    puts("chatter");
    return sorts(call, message);
}

static sb_status wants_an_exabyte(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    (void)call;
    (void)message;
    *bytes = (uint64_t)1 << 60;
    return SB_OK;
}

#define KERNEL(kernel_name, ...)                                                                   \
    &(const sb_kernel)                                                                             \
    {                                                                                              \
        SB_TABLE(sb_kernel), .backend = "cpu", .name = kernel_name, .supports = supports,          \
                             __VA_ARGS__                                                           \
    }

static const sb_kernel *const kernels[] = {
    KERNEL("bad/crashes", .enqueue = crashes),
    KERNEL("bad/exits", .enqueue = exits),
    KERNEL("bad/hangs", .enqueue = hangs),
    KERNEL("bad/fails", .enqueue = fails),
    KERNEL("bad/loses-device", .enqueue = loses_device),
    KERNEL("bad/loses-a-key", .enqueue = loses_a_key),
    KERNEL("bad/overruns", .enqueue = overruns),
    KERNEL("bad/spoils-input", .enqueue = spoils_input),
    KERNEL("bad/slacks-off", .enqueue = slacks_off),
    KERNEL("bad/caches", .enqueue = caches),
    KERNEL("bad/sorts-early", .enqueue = copies_early_answer, .prepare = sorts_early),
    KERNEL("bad/skips-a-launch", .enqueue = skips_a_launch),
    &(const sb_kernel){SB_TABLE(sb_kernel), .backend = "cpu", .name = "bad/spoils-the-process",
                       .supports = spoils_the_process, .enqueue = sorts},
    KERNEL("bad/greedy", .enqueue = sorts, .scratch_bytes = wants_an_exabyte),
    KERNEL("good/prints", .enqueue = prints),
    KERNEL("good/peer", .enqueue = sorts, .flags = SB_KERNEL_PEER, .library = "libc"),
    KERNEL("good/in-place", .enqueue = sorts, .traits.flags = SB_IN_PLACE),
    KERNEL("good/overwrites", .enqueue = spoils_input, .traits.flags = SB_OVERWRITES_INPUT),
    /* As a plugin built against a shorter table would be: its `release` must not be read. */
    &(const sb_kernel){SB_PLUGIN_VERSION, __builtin_offsetof(sb_kernel, release), .backend = "cpu",
                       .name = "good/short-table", .supports = supports, .enqueue = sorts,
                       .release = (void (*)(sb_call *))(void (*)(void))abort},
    NULL,
};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
