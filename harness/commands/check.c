/* sortbench check: the regression gate. */
#include "commands/commands.h"

#include "base/memory.h"
#include "gate/gate.h"
#include "gate/margin.h"
#include "gate/report.h"
#include "plugins/choose.h"
#include "stats/signed_rank.h"
#include "stats/summary.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_alpha(const sb_arguments *arguments, double *alpha, sb_error *error)
{
    const char *text = sb_flag_value(arguments, "alpha", "0.05");
    char *end = NULL;
    *alpha = strtod(text, &end);
    if (*end == '%') {
        *alpha /= 100;
        end++;
    }
    return (*end == '\0' && *alpha >= 1e-9 && *alpha < 0.5) ||
           sb_reject(error,
                     "--alpha: '%.40s' is not a chance from 1e-9 to under 0.5, as 0.05 or 5%%",
                     text);
}

static bool read_rules(const sb_arguments *arguments, sb_gate_rules *rules, sb_error *error)
{
    /* Six pairs are the fewest that give a 95% interval. */
    *rules = (sb_gate_rules){.screen_pairs = 6,
                             .verify_seconds = 30,
                             .accepts_weaker = sb_flag_given(arguments, "accept-weaker"),
                             .failures_folder = sb_flag_value(arguments, "failures", "failures")};
    return sb_read_margin(arguments, "margin", &rules->margin, error) &&
           sb_flag_duration(arguments, "verify-time", &rules->verify_seconds, error) &&
           read_alpha(arguments, &rules->alpha, error) &&
           sb_flag_count(arguments, "screen", 0, SB_MOST_DIFFERENCES, &rules->screen_pairs,
                         error) &&
           sb_flag_count(arguments, "pairs", 1, SB_MOST_DIFFERENCES, &rules->deciding_pairs,
                         error) &&
           sb_flag_count(arguments, "max-pairs", 1, SB_MOST_DIFFERENCES, &rules->most_pairs, error);
}

/* More pairs sharpen a verdict far more than more samples in a process do. */
static void sample_briefly(sb_gate *gate)
{
    const sb_option_set given = sb_resolve_sweep(&gate->config, 0);
    sb_sampling *sampling = &gate->settings.sampling;
    if (given.of[SB_OPTION_MAX_TIME].count == 0)
        sampling->max_seconds = 0.02;
    if (given.of[SB_OPTION_MAX_SAMPLES].count == 0)
        sampling->max_samples = SB_MAX(sampling->min_samples, 15);
}

static bool plan_gate(const sb_arguments *arguments, sb_gate *gate, sb_error *error)
{
    const char *path = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL;
    if (!path && arguments->options.of[SB_AXIS_OP].count == 0)
        return sb_reject(error,
                         "check needs a sweep file, or at least --op and --n; for example: %s",
                         arguments->command->example);
    if (!read_rules(arguments, &gate->rules, error) ||
        !sb_load_config(path, &arguments->options, &gate->config, error) ||
        !sb_settings_of(&gate->config, &gate->settings, error))
        return false;
    sample_briefly(gate);
    return sb_make_plan(&gate->config, &gate->plan, error) &&
           sb_check_report_files(arguments, error) && sb_load_contenders(gate, arguments, error) &&
           sb_list_comparisons(gate, sb_flag_values(arguments, "device"), error);
}

static bool run_gate(sb_gate *gate, sb_error *error)
{
    if (!sb_take_pairs(gate, SB_SCREEN, error))
        return false;
    sb_judge_screen(gate);
    do {
        if (!sb_take_pairs(gate, SB_DECIDE, error))
            return false;
    } while (sb_judge_suspects(gate));
    if (gate->is_self)
        return sb_estimate_sensitivity(gate, error);
    sb_judge_sweep_promises(gate);
    return sb_look_beyond_sweep(gate, error);
}

/* Only what could help the inconclusive cases. */
static const char *remedy_for_noise(const sb_gate *gate)
{
    bool has_threads = false;
    bool has_room = false;
    for (size_t i = 0; i < gate->comparison_count; i++) {
        const sb_comparison *comparison = &gate->comparisons[i];
        const sb_side_state *side = sb_leading_side(comparison);
        if (comparison->finding.verdict != SB_GATE_INCONCLUSIVE)
            continue;
        has_threads |=
            side->measurement.threads > 1 && sb_chosen_device(side->backend)->kind == SB_DEVICE_CPU;
        has_room |= comparison->most_pairs < SB_MOST_DIFFERENCES;
    }
    return sb_intern_format(
        "The times are too noisy, or too near the margin, to tell. Use a quieter machine%s%s, or "
        "give a wider --margin.",
        has_threads ? ", give --threads 1, since threads suffer most from other work" : "",
        has_room ? sb_intern_format(", allow --max-pairs %d", SB_MOST_DIFFERENCES) : "");
}

static void remark_on_self(sb_gate_report *report)
{
    double *detectable = sb_allocate_zeroed(report->finding_count, sizeof *detectable);
    size_t count = 0;
    for (size_t i = 0; i < report->finding_count; i++) {
        if (!isnan(report->findings[i].detectable))
            detectable[count++] = 100 * report->findings[i].detectable;
    }
    if (count > 0) {
        sb_sort_numbers(detectable, count);
        sb_add_remark(report, "False alarms: %zu of %zu case%s.",
                      sb_count_verdicts(report, SB_GATE_SLOWER), count, sb_plural(count));
        sb_add_remark(
            report,
            "The smallest slowdown that this machine shows 9 times in 10 is about %.1f%% for "
            "the median case, and from %.1f%% to %.1f%% over all.",
            sb_median(detectable, count), detectable[0], detectable[count - 1]);
    }
    free(detectable);
}

static bool report_gate(const sb_gate *gate, const sb_arguments *arguments, int64_t run_id,
                        sb_error *error)
{
    sb_gate_report report = {sb_intern_format(
        "Comparing %s with %s", gate->contenders[SB_CANDIDATE].name,
        gate->is_self ? "itself"
                      : sb_intern_format("the baseline %s", gate->contenders[SB_BASELINE].name))};
    report.accepts_weaker = gate->rules.accepts_weaker;
    report.remedy = remedy_for_noise(gate);
    for (size_t i = 0; i < gate->comparison_count; i++)
        SB_APPEND(report.findings, report.finding_count, gate->comparisons[i].finding);
    sb_remark_on_margins(&report);
    sb_remark_on_promises(&report);
    if (sb_count_verdicts(&report, SB_GATE_INCONCLUSIVE) > 0)
        sb_add_remark(
            &report,
            "Inconclusive is too noisy or too near the margin to tell. It "
            "passes only if it shows no sign of a slowdown, and another case was decided.");
    for (size_t i = 0; i < gate->remarks.count; i++)
        sb_add_remark(&report, "%s", gate->remarks.items[i]);
    const sb_strings skipped = sb_skipped_backends();
    for (size_t i = 0; i < skipped.count; i++)
        sb_add_remark(&report, "The %s kernels were not compared, since they cannot run here.",
                      skipped.items[i]);
    if (gate->is_self)
        remark_on_self(&report);
    sb_add_remark(&report, "Run %" PRId64 " is in %s", run_id, sb_store_path(arguments));
    const bool ok = sb_deliver_report(&report, arguments, error);
    sb_gate_report_free(&report);
    return ok;
}

static bool check(const sb_arguments *arguments, sb_error *error)
{
    sb_gate gate = {0};
    sb_store store = {0};
    int64_t run_id = 0;
    bool ok = plan_gate(arguments, &gate, error);
    const sb_run_facts facts = sb_facts_of(arguments, &gate.config, &gate.settings);
    ok = ok && sb_store_open(sb_store_path(arguments), SB_STORE_WRITE, &store, error) &&
         sb_record_run(&store, &facts, &run_id, error) && run_gate(&gate, error) &&
         sb_record_gate(&gate, &store, run_id, error) &&
         report_gate(&gate, arguments, run_id, error);
    sb_store_close(&store);
    sb_gate_free(&gate);
    return ok;
}

static const sb_flag flags[] = {
    {"baseline", "X", "a folder of plugins, a plugin, or a kernel's name"},
    {"candidate", "Y", "the same (default: this build)"},
    {"self", NULL, "compare one side with itself, to see what this machine can show"},
    {"margin", "PERCENT", "a smaller change is no change (default 3 on a GPU, 5 on a CPU)"},
    {"screen", "N", "pairs of processes that look for suspects (default 6)"},
    {"pairs", "N", "new pairs that decide the suspects (default 12 on a GPU, 30 on a CPU)"},
    {"max-pairs", "N",
     "the most for a suspect that stays undecided (default 8 times --pairs, to 200)"},
    {"alpha", "P", "the most chance of a false alarm, at the margin itself (default 0.05)"},
    {"verify-time", "TIME",
     "for the verifier, on all the candidate's kernels (default 30s; 0 is none)"},
    {"failures", "DIR", "where the inputs of its failures are saved (default failures)"},
    SB_FLAG_ACCEPT_WEAKER,
    SB_FLAG_GATE_MARKDOWN,
    SB_FLAG_GATE_JUNIT,
    SB_FLAG_DB,
    SB_FLAG_LABEL,
    SB_FLAG_COMMIT,
    SB_FLAG_PLUGIN,
    SB_FLAG_DEVICE,
    {0},
};

const sb_command sb_check_command = {
    .name = "check",
    .operands = "[CONFIG]",
    .summary = "Fail if a candidate is slower than a baseline, promises less, or is wrong",
    .example = "sortbench check configs/gate.yaml --baseline old/lib/sortbench --candidate "
               "build/lib/sortbench",
    .flags = flags,
    .options = SB_SWEEP_OPTIONS | SB_SETTING_OPTIONS,
    .most_operands = 1,
    .run = check,
};
