/* sortbench show: print stored results. */
#include "commands/commands.h"

#include "show/holdings.h"
#include "show/show.h"
#include "store/selection.h"

static bool show_store(sb_store *store, const sb_arguments *arguments, sb_error *error)
{
    const bool lists_runs = sb_flag_given(arguments, "runs");
    if (!sb_select(store, sb_filters_of(arguments), lists_runs ? "all" : NULL, error) ||
        !sb_show_runs(store, error))
        return false;
    if (lists_runs)
        return true;
    putchar('\n');
    const sb_show_options options = {.baseline = sb_flag_value(arguments, "baseline", NULL),
                                     .lists_unsupported = sb_flag_given(arguments, "unsupported")};
    return sb_require_selected(store, error) && sb_show_results(store, options, error);
}

static bool show(const sb_arguments *arguments, sb_error *error)
{
    sb_store store;
    const bool ok = sb_store_open(sb_store_path(arguments), SB_STORE_READ, &store, error) &&
                    show_store(&store, arguments, error);
    sb_store_close(&store);
    return ok;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    SB_FLAG_RUN,
    SB_FLAG_DEVICE_FILTER,
    SB_FLAG_BASELINE,
    {"unsupported", NULL, "give each unsupported result a row of its own"},
    {"runs", NULL, "list the runs, and not their results"},
    {0},
};

const sb_command sb_show_command = {
    .name = "show",
    .operands = "[RUN...]",
    .summary = "Print stored results, by default the latest run's",
    .example = "sortbench show --op topk --kernel 'cuda/*'",
    .flags = flags,
    .options = SB_FILTER_OPTIONS,
    .most_operands = SIZE_MAX,
    .run = show,
};
