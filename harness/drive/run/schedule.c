#include "run/schedule.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "plugins/choose.h"

#include <stdlib.h>
#include <string.h>

static bool assign_kernels(sb_schedule *schedule, const sb_strings *device_selectors, bool is_dry,
                           sb_error *error)
{
    const sb_values baseline = {&(sb_value){.text = schedule->baseline}, 1, SB_FROM_FLAGS,
                                "--baseline"};
    const sb_values defaults = {0};
    if (schedule->baseline && !sb_add_settings(&schedule->catalog, &baseline, &defaults, error))
        return false;
    const size_t kernels = schedule->catalog.kernel_count;
    const size_t sweeps = schedule->config.sweep_count;
    bool *by_sweep = sb_allocate_zeroed((sweeps + 1) * kernels, sizeof *by_sweep);
    bool *by_any = by_sweep + sweeps * kernels;

    bool ok = true;
    for (size_t sweep = 0; ok && sweep < sweeps; sweep++) {
        const sb_option_set options = sb_resolve_sweep(&schedule->config, sweep);
        ok = sb_match_kernels(&schedule->catalog, &options.of[SB_OPTION_KERNELS],
                              &options.of[SB_OPTION_PARAMETERS], by_sweep + sweep * kernels,
                              error) &&
             (!schedule->baseline || sb_match_kernels(&schedule->catalog, &baseline, &defaults,
                                                      by_sweep + sweep * kernels, error));
        for (size_t kernel = 0; kernel < kernels; kernel++)
            by_any[kernel] |= by_sweep[sweep * kernels + kernel];
    }
    ok = ok && (is_dry ? sb_keep_planned : sb_keep_available)(&schedule->catalog, device_selectors,
                                                              by_any, error);

    schedule->jobs = sb_allocate_zeroed(schedule->plan.case_count * kernels, sizeof(bool));
    for (size_t i = 0; ok && i < schedule->plan.wanted_count; i++) {
        const sb_wanted_case wanted = schedule->plan.wanted[i];
        for (size_t kernel = 0; kernel < kernels; kernel++)
            *sb_job(schedule, wanted.case_number, kernel) |=
                by_sweep[wanted.sweep * kernels + kernel] && by_any[kernel];
    }
    free(by_sweep);
    return ok;
}

bool sb_make_schedule(const sb_arguments *arguments, sb_schedule *schedule, sb_error *error)
{
    const char *path = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL;
    *schedule = (sb_schedule){.baseline = sb_flag_value(arguments, "baseline", NULL)};
    return sb_load_config(path, &arguments->options, &schedule->config, error) &&
           sb_settings_of(&schedule->config, &schedule->settings, error) &&
           sb_make_plan(&schedule->config, &schedule->plan, error) &&
           sb_load_catalog(NULL, sb_flag_values(arguments, "plugin"), &schedule->catalog, error) &&
           sb_check_load_failures(&schedule->catalog, error) &&
           sb_set_up_settings(&schedule->catalog, &schedule->config, error) &&
           assign_kernels(schedule, sb_flag_values(arguments, "device"),
                          sb_flag_given(arguments, "dry-run"), error);
}

void sb_schedule_free(sb_schedule *schedule)
{
    sb_config_free(&schedule->config);
    sb_plan_free(&schedule->plan);
    sb_catalog_free(&schedule->catalog);
    free(schedule->jobs);
}

bool sb_parse_shard(const char *text, sb_shard *shard, sb_error *error)
{
    const char *slash = strchr(text, '/');
    uint64_t index = 0;
    uint64_t count = 0;
    if (!slash ||
        !sb_parse_size(sb_intern_format("%.*s", (int)(slash - text), text), &index, error) ||
        !sb_parse_size(slash + 1, &count, error) || index >= count || count > SB_MOST_SHARDS)
        return sb_reject(error,
                         "--shard: '%.40s' is not I/N, where I counts from 0 to N - 1 and N is at "
                         "most %d",
                         text, SB_MOST_SHARDS);
    *shard = (sb_shard){(uint32_t)index, (uint32_t)count};
    return true;
}

typedef struct costed_case {
    double cost;
    size_t number;
} costed_case;

static int dearest_first(const void *left_pointer, const void *right_pointer)
{
    const costed_case *left = left_pointer;
    const costed_case *right = right_pointer;
    if (left->cost != right->cost)
        return left->cost > right->cost ? -1 : 1;
    return left->number < right->number ? -1 : 1;
}

/* The cost ignores the kernels, so that machines with other plugins agree on the split. */
void sb_keep_shard(sb_schedule *schedule, sb_shard shard)
{
    const size_t count = schedule->plan.case_count;
    costed_case *cases = sb_allocate_zeroed(count, sizeof *cases);
    for (size_t number = 0; number < count; number++)
        cases[number] = (costed_case){sb_case_cost(&schedule->plan.cases[number]), number};
    qsort(cases, count, sizeof *cases, dearest_first);

    double loads[SB_MOST_SHARDS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t lightest = 0;
        for (uint32_t other = 1; other < shard.count; other++) {
            if (loads[other] < loads[lightest])
                lightest = other;
        }
        loads[lightest] += cases[i].cost;
        if (lightest != shard.index)
            memset(sb_job(schedule, cases[i].number, 0), 0, schedule->catalog.kernel_count);
    }
    free(cases);
}
