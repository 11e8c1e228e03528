/* sortbench compare: two stored runs, case by case. */
#include "commands/commands.h"

#include "base/memory.h"
#include "gate/margin.h"
#include "gate/promises.h"
#include "gate/report.h"
#include "results/traits.h"
#include "store/axis_columns.h"
#include "store/selection.h"

#include <inttypes.h>
#include <string.h>

/* Of compare_runs.sql. From STATUS on, each has a column for each side. */
enum { CASE, KERNEL, AXES, IS_GPU = AXES + SB_AXIS_COUNT, STATUS };
enum {
    MESSAGE = STATUS + SB_SIDE_COUNT,
    MEDIAN = MESSAGE + SB_SIDE_COUNT,
    VERIFIED = MEDIAN + SB_SIDE_COUNT,
    THREADS = VERIFIED + SB_SIDE_COUNT,
    TRAITS = THREADS + SB_SIDE_COUNT,
    FLAGS = TRAITS + SB_SIDE_COUNT,
    ALIGNMENT = FLAGS + SB_SIDE_COUNT
};

typedef struct run_comparison {
    double margin; /* or SB_DEVICE_MARGIN */
    bool is_forced;
    sb_gate_report report;
} run_comparison;

static bool note_differences(sb_store *store, run_comparison *comparison, sb_error *error)
{
    enum { WHAT, OLD, NEW, NEEDS_FORCE };
    sb_query query = sb_store_query(store, sb_sql_list_run_differences, NULL, error);
    while (sb_fetch(&query)) {
        const char *difference =
            sb_intern_format("different %s (%s, then %s)", sb_column_text(query.row, WHAT),
                             sb_column_text(query.row, OLD), sb_column_text(query.row, NEW));
        if (sqlite3_column_int(query.row, NEEDS_FORCE) && !comparison->is_forced)
            query.ok = sb_reject(error,
                                 "the runs have %s, so their times say little about the code; "
                                 "--force compares them anyway",
                                 difference);
        sb_add_remark(&comparison->report, "The runs have %s.", difference);
    }
    return query.ok;
}

static void judge_times(const double nanoseconds[SB_SIDE_COUNT], sb_finding *finding)
{
    if (isnan(nanoseconds[SB_BASELINE]) || isnan(nanoseconds[SB_CANDIDATE])) {
        sb_leave_untimed(finding);
        return;
    }
    const double baseline = fmax(nanoseconds[SB_BASELINE], 1);
    const double candidate = fmax(nanoseconds[SB_CANDIDATE], 1);
    memcpy(finding->nanoseconds, nanoseconds, sizeof finding->nanoseconds);
    finding->ratio = candidate / baseline;
    finding->verdict = SB_GATE_SAME;
    if (finding->ratio > 1 + finding->margin)
        finding->verdict = SB_GATE_SLOWER;
    else if (baseline / candidate > 1 + finding->margin)
        finding->verdict = SB_GATE_FASTER;
}

static void judge_work(sqlite3_stmt *row, bool accepts_weaker, sb_finding *finding)
{
    sb_traits traits[SB_SIDE_COUNT];
    bool has_traits = true;
    /* Release 0.1 stored only the order. */
    const bool has_flags = !sb_column_is_null(row, FLAGS + SB_BASELINE) &&
                           !sb_column_is_null(row, FLAGS + SB_CANDIDATE);
    for (int side = 0; side < SB_SIDE_COUNT; side++) {
        traits[side] = sb_parse_order_traits(sb_column_text(row, TRAITS + side));
        if (has_flags) {
            traits[side].flags = (uint32_t)sqlite3_column_int64(row, FLAGS + side);
            traits[side].alignment = (uint32_t)sqlite3_column_int(row, ALIGNMENT + side);
        }
        if (!sqlite3_column_int(row, VERIFIED + side)) {
            sb_note_on_finding(finding, "the %s is unverified", sb_side_names[side]);
            has_traits = false;
        }
    }
    sb_note_threads((uint32_t)sqlite3_column_int(row, THREADS + SB_BASELINE),
                    (uint32_t)sqlite3_column_int(row, THREADS + SB_CANDIDATE), finding);
    const sb_case subject = sb_column_case(row, AXES);
    if (has_traits)
        sb_judge_promises(&subject, traits, accepts_weaker, finding);
}

static void add_finding(sqlite3_stmt *row, void *context)
{
    run_comparison *comparison = context;
    sb_outcome outcomes[SB_SIDE_COUNT];
    const char *messages[SB_SIDE_COUNT];
    double nanoseconds[SB_SIDE_COUNT];
    for (int side = 0; side < SB_SIDE_COUNT; side++) {
        const bool has_run = !sb_column_is_null(row, STATUS + side);
        outcomes[side] =
            has_run ? sb_outcome_named(sb_column_text(row, STATUS + side)) : SB_OUTCOME_UNSUPPORTED;
        messages[side] = has_run ? sb_column_text(row, MESSAGE + side) : "not in the run";
        nanoseconds[side] = sb_column_number(row, MEDIAN + side);
    }
    sb_finding finding =
        sb_open_finding(sb_column_text(row, CASE), sb_column_text(row, KERNEL),
                        sb_margin_for(comparison->margin, sqlite3_column_int(row, IS_GPU)));
    if (!sb_judge_outcomes(outcomes, messages, &finding)) {
        judge_times(nanoseconds, &finding);
        judge_work(row, comparison->report.accepts_weaker, &finding);
    }
    SB_APPEND(comparison->report.findings, comparison->report.finding_count, finding);
}

static bool compare_runs(sb_store *store, const sb_arguments *arguments, run_comparison *comparison,
                         sb_error *error)
{
    const sb_strings none = {0};
    const sb_filters filters = {
        {&none, &none}, sb_flag_values(arguments, "device"), &arguments->options};
    int64_t baseline = 0;
    int64_t candidate = 0;
    if (!sb_find_run(store, arguments->operands.items[SB_BASELINE], &baseline, error) ||
        !sb_find_run(store, arguments->operands.items[SB_CANDIDATE], &candidate, error) ||
        !sb_select(store, filters, "all", error) || !sb_select_instead(store, baseline, error) ||
        !sb_store_script(store, sb_sql_keep_baseline, error) ||
        !sb_select_instead(store, candidate, error) ||
        !note_differences(store, comparison, error) ||
        !sb_store_each(store, sb_sql_compare_runs, NULL, add_finding, comparison, error))
        return false;

    sb_gate_report *report = &comparison->report;
    report->title = sb_intern_format("Comparing run %" PRId64 " with the baseline run %" PRId64,
                                     candidate, baseline);
    sb_remark_on_margins(report);
    sb_remark_on_promises(report);
    sb_add_remark(report, "These runs are unpaired, which is weaker evidence: whatever changed on "
                          "the machine between them looks like a change in the code. `sortbench "
                          "check` pairs its timings.");
    return sb_deliver_report(report, arguments, error);
}

static bool compare(const sb_arguments *arguments, sb_error *error)
{
    run_comparison comparison = {.is_forced = sb_flag_given(arguments, "force"),
                                 .report.accepts_weaker = sb_flag_given(arguments, "accept-weaker"),
                                 .report.is_only_advice = !sb_flag_given(arguments, "fail-above")};
    sb_store store = {0};
    const bool ok = sb_read_margin(arguments, "fail-above", &comparison.margin, error) &&
                    sb_store_open(sb_store_path(arguments), SB_STORE_READ, &store, error) &&
                    sb_check_report_files(arguments, error) &&
                    compare_runs(&store, arguments, &comparison, error);
    sb_store_close(&store);
    sb_gate_report_free(&comparison.report);
    return ok;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    SB_FLAG_DEVICE_FILTER,
    {"fail-above", "PERCENT", "fail if a case is this much slower, or is wrong, missing or weaker"},
    SB_FLAG_ACCEPT_WEAKER,
    {"force", NULL, "compare runs from different devices or cache modes"},
    SB_FLAG_GATE_MARKDOWN,
    SB_FLAG_GATE_JUNIT,
    {0},
};

const sb_command sb_compare_command = {
    .name = "compare",
    .operands = "BASELINE_RUN RUN",
    .summary = "Compare two stored runs, by id, label or commit",
    .example = "sortbench compare before after --fail-above 10",
    .flags = flags,
    .options = SB_FILTER_OPTIONS,
    .least_operands = 2,
    .most_operands = 2,
    .run = compare,
};
