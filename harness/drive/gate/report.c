#include "gate/report.h"

#include "base/junit.h"
#include "base/markdown.h"
#include "base/memory.h"
#include "base/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* GitHub refuses a comment of over 65,536 characters. */
enum { MOST_MARKDOWN_ROWS = 100, MOST_MARKDOWN_MESSAGE = 300, MOST_MARKDOWN_DETAILS = 5 };

static const char *const headings[] = {
    "verdict",       "case",   "kernel",    ">baseline", ">candidate", ">change",
    ">95% interval", ">pairs", ">can show", "note",      NULL};

void sb_add_remark(sb_gate_report *report, const char *format, ...)
{
    sb_message remark;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark.text, sizeof remark.text, format, arguments);
    va_end(arguments);
    sb_add_string(&report->remarks, sb_intern(sb_make_printable(remark.text)));
}

void sb_remark_on_margins(sb_gate_report *report)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < report->finding_count; i++) {
        least = fmin(least, report->findings[i].margin);
        most = fmax(most, report->findings[i].margin);
    }
    if (least == most)
        sb_add_remark(report, "Slower and faster mean by more than %g%%.", 100 * most);
    else if (least < most)
        sb_add_remark(report,
                      "Slower and faster mean by more than %g%% on a GPU, and %g%% on a CPU.",
                      100 * least, 100 * most);
}

size_t sb_count_verdicts(const sb_gate_report *report, sb_gate_verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < report->finding_count; i++)
        count += report->findings[i].verdict == verdict;
    return count;
}

void sb_remark_on_promises(sb_gate_report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->finding_count; i++)
        count +=
            report->findings[i].promises_less || report->findings[i].verdict == SB_GATE_MISSING;
    if (count == 0)
        return;
    const char *advice = report->is_only_advice ? "" : " If that is meant, give --accept-weaker.";
    sb_add_remark(report, "The candidate promises less than the baseline in %zu case%s.%s", count,
                  sb_plural(count),
                  report->accepts_weaker ? " --accept-weaker accepts that." : advice);
}

static bool fails(const sb_gate_report *report, sb_gate_verdict verdict)
{
    const bool is_accepted =
        report->accepts_weaker && (verdict == SB_GATE_MISSING || verdict == SB_GATE_WEAKER);
    return verdict <= SB_GATE_SLOWER && !is_accepted && !report->is_only_advice;
}

/* Such as "1 slower, 19 same". */
static const char *tally_text(const sb_gate_report *report, bool only_failures)
{
    char text[512] = "";
    for (sb_gate_verdict verdict = 0; verdict < SB_GATE_VERDICT_COUNT; verdict++) {
        const size_t count = sb_count_verdicts(report, verdict);
        if (count > 0 && (!only_failures || fails(report, verdict)))
            SB_ADD_TEXT(text, "%s%zu %s", text[0] ? ", " : "", count,
                        sb_gate_verdict_names[verdict]);
    }
    return sb_intern(text);
}

static bool is_left_open(const sb_gate_report *report, const sb_finding *finding)
{
    return finding->may_be_slower && finding->verdict == SB_GATE_INCONCLUSIVE &&
           !report->is_only_advice;
}

/* That no case failed is not yet a pass. */
static bool require_grounds(const sb_gate_report *report, sb_error *error)
{
    size_t compared = 0;
    size_t decided = 0;
    size_t left_open = 0;
    for (size_t i = 0; i < report->finding_count; i++) {
        const sb_finding *finding = &report->findings[i];
        compared += !isnan(finding->ratio);
        decided += !isnan(finding->ratio) && finding->verdict != SB_GATE_INCONCLUSIVE;
        left_open += is_left_open(report, finding);
    }
    if (compared == 0 && sb_count_verdicts(report, SB_GATE_FIXED) > 0)
        return sb_raise(error, SB_EXIT_KERNEL_FAILED, "nothing was compared: the baseline failed");
    if (compared == 0)
        return sb_raise(error, SB_EXIT_MACHINE,
                        "nothing was compared: no case has a time on both sides");
    if (left_open > 0)
        return sb_raise(error, SB_EXIT_MACHINE, "the gate is undecided: %zu case%s may be slower",
                        left_open, sb_plural(left_open));
    return decided > 0 ||
           sb_raise(error, SB_EXIT_MACHINE, "the gate is undecided: no case was decided");
}

static bool conclude(const sb_gate_report *report, sb_error *error)
{
    const char *failures = tally_text(report, true);
    const size_t faults =
        sb_count_verdicts(report, SB_GATE_WRONG) + sb_count_verdicts(report, SB_GATE_CRASHED);
    if (failures[0])
        return sb_raise(error, faults > 0 ? SB_EXIT_KERNEL_FAILED : SB_EXIT_REGRESSION,
                        "the gate failed: %s", failures);
    return require_grounds(report, error);
}

/* NULL unless the gate ends undecided. */
static const char *remedy_for(const sb_gate_report *report)
{
    sb_error failure;
    const bool is_undecided = !conclude(report, &failure) && failure.code == SB_EXIT_MACHINE &&
                              sb_count_verdicts(report, SB_GATE_INCONCLUSIVE) > 0;
    return is_undecided ? report->remedy : NULL;
}

static sb_short_text change_text(double ratio)
{
    sb_short_text change = {""};
    if (!isnan(ratio))
        snprintf(change.text, sizeof change.text, "%+.1f%%", 100 * (ratio - 1));
    return change;
}

static sb_short_text interval_text(const sb_finding *finding)
{
    sb_short_text interval = {""};
    if (!isnan(finding->ratio_low))
        snprintf(interval.text, sizeof interval.text, "%s to %s",
                 change_text(finding->ratio_low).text, change_text(finding->ratio_high).text);
    return interval;
}

static void add_row(sb_table *table, const sb_finding *finding, int most_message)
{
    sb_table_cell(table, "%s", sb_gate_verdict_names[finding->verdict]);
    sb_table_cell(table, "%s", finding->case_name);
    sb_table_cell(table, "%s", finding->kernel);
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++) {
        const double nanoseconds = finding->nanoseconds[side];
        sb_table_cell(table, "%s", isnan(nanoseconds) ? "" : sb_duration_text(nanoseconds).text);
    }
    sb_table_cell(table, "%s", change_text(finding->ratio).text);
    sb_table_cell(table, "%s", interval_text(finding).text);
    sb_table_cell(table, "%.0zu", finding->pairs);
    sb_table_cell(table, "%s", change_text(1 + finding->detectable).text);
    /* Cut between UTF-8 characters. */
    int length = (int)strnlen(finding->message, (size_t)most_message);
    while (length > 0 && (finding->message[length] & 0xc0) == 0x80)
        length--;
    sb_table_cell(table, "%.*s", length, finding->message);
}

/* In Markdown, lines indented by four spaces are code, whatever they hold. */
static void write_details(const sb_gate_report *report, size_t most, FILE *stream)
{
    for (size_t i = 0, shown = 0; i < report->finding_count && shown < most; i++) {
        if (!report->findings[i].details)
            continue;
        shown++;
        char *copy = sb_format("%s", report->findings[i].details);
        fputc('\n', stream);
        for (char *rest = copy; rest && *rest;)
            fprintf(stream, "    %s\n", sb_make_printable(strsep(&rest, "\n")));
        free(copy);
    }
}

/* The most serious come last, where a log's reader looks. */
static void print_table(const sb_gate_report *report)
{
    sb_table table = {headings};
    for (sb_gate_verdict verdict = SB_GATE_VERDICT_COUNT; verdict-- > 0;) {
        for (size_t i = 0; i < report->finding_count; i++) {
            if (report->findings[i].verdict == verdict)
                add_row(&table, &report->findings[i], sizeof(sb_message));
        }
    }
    printf("%s\n\n", sb_printable(report->title));
    sb_table_print(&table, stdout);
    sb_table_free(&table);
    write_details(report, SIZE_MAX, stdout);
    printf("\n%s\n", tally_text(report, false));
    for (size_t i = 0; i < report->remarks.count; i++)
        puts(report->remarks.items[i]);
}

static void write_rows(const sb_gate_report *report, sb_gate_verdict first, sb_gate_verdict last,
                       FILE *stream)
{
    sb_table table = {headings};
    size_t rows = 0;
    for (sb_gate_verdict verdict = first; verdict <= last; verdict++) {
        for (size_t i = 0; i < report->finding_count; i++) {
            if (report->findings[i].verdict == verdict && rows++ < MOST_MARKDOWN_ROWS)
                add_row(&table, &report->findings[i], MOST_MARKDOWN_MESSAGE);
        }
    }
    const bool is_folded = rows > 0 && first == SB_GATE_SAME;
    if (is_folded)
        fprintf(stream, "\n<details><summary>%zu more case%s</summary>\n", rows, sb_plural(rows));
    if (rows > 0)
        fputc('\n', stream);
    sb_markdown_table(&table, stream);
    if (rows > MOST_MARKDOWN_ROWS)
        fprintf(stream, "\nThe log has the other %zu.\n", rows - MOST_MARKDOWN_ROWS);
    if (is_folded)
        fputs("\n</details>\n", stream);
    sb_table_free(&table);
}

static void write_paragraph(const char *text, FILE *stream)
{
    fputc('\n', stream);
    sb_markdown_text(text, stream);
    fputc('\n', stream);
}

static bool write_markdown(const sb_gate_report *report, const char *path, sb_error *error)
{
    sb_output_file file;
    if (!sb_output_open(&file, path, error))
        return false;
    sb_error failure;
    const char *success = report->is_only_advice ? "a comparison" : "the gate passed";
    fprintf(file.stream, "### sortbench: %s\n",
            conclude(report, &failure) ? success : failure.text);
    write_paragraph(sb_intern_format("%s: %s.", report->title, tally_text(report, false)),
                    file.stream);
    const char *remedy = remedy_for(report);
    if (remedy)
        write_paragraph(remedy, file.stream);
    write_rows(report, SB_GATE_WRONG, SB_GATE_FASTER, file.stream);
    write_details(report, MOST_MARKDOWN_DETAILS, file.stream);
    write_rows(report, SB_GATE_SAME, SB_GATE_SKIPPED, file.stream);
    for (size_t i = 0; i < report->remarks.count; i++)
        write_paragraph(report->remarks.items[i], file.stream);
    return sb_output_finish(&file, error);
}

static sb_junit_test as_test(const sb_gate_report *report, const sb_finding *finding)
{
    sb_junit_state state = SB_JUNIT_PASSED;
    if (fails(report, finding->verdict))
        state = finding->verdict == SB_GATE_CRASHED ? SB_JUNIT_ERROR : SB_JUNIT_FAILED;
    else if (is_left_open(report, finding))
        state = SB_JUNIT_ERROR;
    else if (!sb_compares_times(finding->verdict) || finding->verdict == SB_GATE_INCONCLUSIVE)
        state = SB_JUNIT_SKIPPED;
    const char *cause = finding->message;
    if (!isnan(finding->ratio))
        cause = sb_intern_format("%s, with a margin of %g%%%s%s", change_text(finding->ratio).text,
                                 100 * finding->margin, cause[0] ? "; " : "", cause);
    return (sb_junit_test){
        "gate", sb_intern_format("%s %s", finding->kernel, finding->case_name), state,
        sb_intern_format("%s: %s", sb_gate_verdict_names[finding->verdict], cause),
        finding->details};
}

static bool write_junit(const sb_gate_report *report, const char *path, sb_error *error)
{
    size_t count = report->finding_count;
    sb_junit_test *tests = sb_allocate_zeroed(count + 1, sizeof *tests);
    for (size_t i = 0; i < count; i++)
        tests[i] = as_test(report, &report->findings[i]);
    sb_error failure;
    if (!tally_text(report, true)[0] && !require_grounds(report, &failure))
        tests[count++] = (sb_junit_test){"gate", "has grounds to pass", SB_JUNIT_FAILED,
                                         failure.text, remedy_for(report)};
    const bool ok = sb_write_junit(path, report->title, tests, count, error);
    free(tests);
    return ok;
}

bool sb_check_report_files(const sb_arguments *arguments, sb_error *error)
{
    return sb_reserve_report("--markdown", sb_flag_value(arguments, "markdown", NULL), error) &&
           sb_reserve_report("--junit", sb_flag_value(arguments, "junit", NULL), error);
}

bool sb_deliver_report(const sb_gate_report *report, const sb_arguments *arguments, sb_error *error)
{
    const char *markdown = sb_flag_value(arguments, "markdown", NULL);
    const char *junit = sb_flag_value(arguments, "junit", NULL);
    print_table(report);
    fflush(stdout);
    if ((markdown && !write_markdown(report, markdown, error)) ||
        (junit && !write_junit(report, junit, error)))
        return false;
    if (conclude(report, error))
        return true;
    const char *remedy = remedy_for(report);
    if (remedy)
        SB_ADD_TEXT(error->text, ". %s", remedy);
    return false;
}

void sb_gate_report_free(sb_gate_report *report)
{
    free(report->findings);
    free((void *)report->remarks.items);
}
