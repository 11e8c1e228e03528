/*
 * cpu/revised: one kernel in many versions, for the gate. The words in PLUGIN.changes, beside the
 * plugin, say how this copy differs from a right kernel with sortbench's own traits.
 */
#include "../variant.h"

#include <dlfcn.h>
#include <signal.h>

/* Longer rows would only add time to the tests. */
enum { MOST_ITEMS = 1 << 12 };

static char changes[256];

static bool has(const char *change)
{
    return strstr(changes, change) != NULL;
}

static sb_traits declared;
static bool ignores_low_bits;
static bool ignores_sign;

static uint64_t rank(const sb_problem *problem, uint64_t key)
{
    if (ignores_low_bits && problem->dtype == SB_U32)
        key &= ~UINT64_C(15);
    if (ignores_sign && problem->dtype == SB_I16)
        key ^= sign_of(problem);
    if (declared.nan_rule == SB_NAN_LAST && is_nan(problem, key))
        return all_bits_of(problem);
    return declared.zero_rule && !is_nan(problem, key) ? rank_by_bits(problem, key)
                                                       : right_rank(problem, key);
}

static void reverse_if_unsorted(row_work *work)
{
    if (work->problem->op == SB_OP_TOPK && (work->call->traits.flags & SB_TOPK_UNSORTED))
        reverse_entries(work->entries, work->row.kept < work->count ? work->row.kept : work->count);
}

static sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    if (has("loose-on-f16") && problem->dtype == SB_F16)
        call->traits.tie_rule = SB_TIES_ANY;
    if (has("loose-on-200") && problem->n == 200)
        call->traits.flags |= SB_TOPK_UNSORTED;
    if (has("one-shape") && (problem->n != 100 || problem->rows != 1))
        return require(false, "one row of 100", message);
    if (has("refuses-ragged") && problem->ragged)
        return require(false, "dense rows", message);
    if (has("refuses-starts") && problem->has_starts)
        return require(false, "rows that start at 0", message);
    return require(problem->items <= MOST_ITEMS && problem->output_items <= MOST_ITEMS &&
                       problem->rows <= MOST_ITEMS && problem->n <= MOST_ITEMS,
                   "up to 2^12 keys", message);
}

static sb_status enqueue(const sb_call *call, sb_message *message)
{
    if (has("fails-on-i64") && call->problem->dtype == SB_I64)
        return sb_fail(message, SB_ERROR, "no code for i64");
    if (has("crashes-on-u16") && call->problem->dtype == SB_U16)
        (void)raise(SIGKILL);
    if (has("gives-up-on-u8") && call->problem->dtype == SB_U8)
        return sb_fail(message, SB_OUT_OF_MEMORY, "no room for u8");
    return run_rows(call, message);
}

static void read_changes(void)
{
    Dl_info library;
    dladdr(changes, &library);
    char path[4200];
    (void)snprintf(path, sizeof path, "%s.changes", library.dli_fname);
    FILE *file = fopen(path, "re");
    if (file) {
        changes[fread(changes, 1, sizeof changes - 1, file)] = '\0';
        (void)fclose(file);
    }
    ignores_low_bits = has("ignores-low-bits");
    ignores_sign = has("ignores-sign");
    declared = (sb_traits){
        .nan_rule = has("nan=undefined") ? SB_NAN_UNDEFINED : SB_NAN_LARGEST,
        .zero_rule = has("zeros=signed"),
        .tie_rule = has("ties=any"),
        .flags = (has("topk=unsorted") ? SB_TOPK_UNSORTED : 0) |
                 (has("overwrites-input") ? SB_OVERWRITES_INPUT : 0) |
                 (has("synchronises") ? SB_SYNCHRONISES : 0) |
                 (has("capturable") ? SB_CAPTURABLE : 0),
        .alignment = has("alignment=64") ? 64 : 0,
    };
    if (has("nan=last"))
        declared.nan_rule = SB_NAN_LAST;
}

const sb_plugin *sortbench_plugin(void)
{
    static const variant hooks = {rank, .after_sort = reverse_if_unsorted};
    static sb_kernel kernel = {SB_TABLE(sb_kernel),  .backend = "cpu",
                               .name = "revised",    .data = &hooks,
                               .supports = supports, .scratch_bytes = size_scratch,
                               .enqueue = enqueue};
    static const sb_kernel *const kernels[] = {&kernel, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    read_changes();
    kernel.traits = declared;
    kernel.capabilities =
        (has("lengths") ? SB_TAKES_LENGTHS : 0) | (has("starts") ? SB_TAKES_STARTS : 0) |
        (has("in-stride") ? SB_TAKES_STRIDE : 0) | (has("out-stride") ? SB_TAKES_OUT_STRIDE : 0) |
        (has("bit-range") ? SB_TAKES_BIT_RANGE : 0);
    return &plugin;
}
