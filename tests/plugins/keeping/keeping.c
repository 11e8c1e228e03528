/* Kernels that keep state in a workspace. */
#include "../variant.h"

/* Not a whole number of words. */
enum { WORKSPACE_BYTES = 1003 };

static sb_status size_workspace(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    (void)call, (void)message;
    *bytes = WORKSPACE_BYTES;
    return SB_OK;
}

static sb_status ask_too_much(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    (void)call, (void)message;
    *bytes = UINT64_MAX;
    return SB_OK;
}

static uint8_t launches;

static sb_status expect_launch_count(const sb_call *call, sb_message *message)
{
    const uint8_t *bytes = call->workspace.data;
    if ((uintptr_t)bytes % 256 != 0 || call->workspace.bytes != WORKSPACE_BYTES)
        return sb_fail(message, SB_ERROR, "the workspace is not the one that was asked for");
    for (size_t i = 0; i < WORKSPACE_BYTES; i++) {
        if (bytes[i] != launches)
            return sb_fail(message, SB_ERROR, "byte %zu is %d, not %d", i, bytes[i], launches);
    }
    return SB_OK;
}

static sb_status expect_zeros(sb_call *call, sb_message *message)
{
    launches = 0;
    return expect_launch_count(call, message);
}

static sb_status count_launches(const sb_call *call, sb_message *message)
{
    const sb_status status = expect_launch_count(call, message);
    memset(call->workspace.data, ++launches, WORKSPACE_BYTES);
    return status == SB_OK ? run_rows(call, message) : status;
}

static sb_status clear_one_too_many(const sb_call *call, sb_message *message)
{
    memset(call->workspace.data, 0, WORKSPACE_BYTES + 1);
    return run_rows(call, message);
}

/* Rows are handed out by a counter that is right only in the first launch. */
static sb_status never_reset_counter(const sb_call *call, sb_message *message)
{
    (void)message;
    for (uint64_t *row = call->workspace.data; *row < count_rows(call->problem); ++*row)
        run_row(call, locate_row(call, *row));
    return SB_OK;
}

static const sb_kernel tables[] = {
    {VARIANT("keeping/right", NULL), .workspace_bytes = size_workspace, .prepare = expect_zeros,
     .enqueue = count_launches},
    {VARIANT("keeping/overrun", NULL), .workspace_bytes = size_workspace,
     .enqueue = clear_one_too_many},
    {VARIANT("keeping/never-reset", NULL), .workspace_bytes = size_workspace,
     .enqueue = never_reset_counter},
    {VARIANT("keeping/greedy", NULL), .workspace_bytes = ask_too_much, .enqueue = run_rows},
};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel *const kernels[] = {&tables[0], &tables[1], &tables[2], &tables[3],
                                               NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
