#include "verify/report.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const sb_depth_names[] = {
    [SB_QUICK] = "quick", [SB_FULL] = "full", [SB_HUGE] = "huge", NULL};

const char *sb_replay_command(const sb_hunt *hunt, const sb_findings *findings, const sb_test *test)
{
    sb_draft text;
    FILE *stream = sb_begin_draft(&text);
    fprintf(stream, "sortbench verify%s --kernel ", hunt->replay_flags);
    sb_print_shell_word(stream, findings->kernel->name);
    if (hunt->against_contract)
        fputs(" --against-contract", stream);
    if (hunt->settings.timeout_seconds > 0)
        fprintf(stream, " --timeout %gs", hunt->settings.timeout_seconds);
    fputs(" --case ", stream);
    sb_print_shell_word(stream, sb_name_test(test).text);
    fprintf(stream, " --seed %" PRIu64, test->seed);
    return sb_finish_draft(&text);
}

void sb_print_indented(FILE *stream, const char *text)
{
    char *copy = sb_format("%s", text);
    for (char *rest = copy; rest;)
        fprintf(stream, "  %s\n", sb_make_printable(strsep(&rest, "\n")));
    free(copy);
}

static void print_remedy(FILE *stream, const sb_known_kernel *kernel, const sb_cause *cause)
{
    const uint32_t remedy = sb_remedy_of(cause);
    if (cause->excuses && !remedy)
        fputs("  no one trait would make these pass, but several together would\n", stream);
    if (!remedy)
        return;
    fprintf(stream, "  declaring %s would make ",
            sb_excuse_declarations[__builtin_ctz(remedy)][sb_is_script(kernel->plugin)]);
    if (cause->needing_more > 0)
        fprintf(stream, "%" PRIu64 " of these pass; the rest need other traits too\n",
                cause->count - cause->needing_more);
    else
        fputs("these pass\n", stream);
}

const char *sb_describe_cause(const sb_hunt *hunt, const sb_findings *findings,
                              const sb_cause *cause)
{
    sb_draft text;
    FILE *stream = sb_begin_draft(&text);
    const sb_failure *example = &cause->example;
    const sb_case *subject = &example->test.subject;
    sb_case_name name = sb_name_test(&example->test);
    fprintf(stream, "%s  %s  %s\n", sb_outcome_names[example->outcome], findings->kernel->name,
            sb_make_printable(name.text));
    sb_print_indented(stream, example->message);
    if (cause->remark)
        sb_print_indented(stream, cause->remark);

    if (findings->cause_count > 1)
        fprintf(stream, "  cause %td:", 1 + (cause - findings->causes));
    fputs(findings->cause_count > 1 ? " " : "  ", stream);
    fprintf(stream, "%" PRIu64 " case%s failed like this, in", cause->count,
            sb_plural(cause->count));
    for (sb_class class = 0; class < SB_CLASS_COUNT; class ++) {
        if (cause->classes >> class & 1)
            fprintf(stream, " %s%s", sb_class_names[class],
                    cause->classes >> class > 1 ? "," : "\n");
    }
    print_remedy(stream, findings->kernel, cause);
    if (subject->input.name)
        sb_print_indented(stream, sb_intern_format("input saved to %s", subject->input.name));
    fprintf(stream, "  replay: %s\n", sb_replay_command(hunt, findings, &example->test));
    return sb_finish_draft(&text);
}

static bool touches(const sb_cause *cause, sb_class class)
{
    return (cause->classes >> class & 1) || (class == SB_CRASH_HANG && cause->has_crashes);
}

const char *sb_describe_failures(const sb_hunt *hunt, const sb_findings *findings, sb_class class)
{
    sb_draft text;
    FILE *stream = sb_begin_draft(&text);
    for (size_t i = 0; i < findings->cause_count; i++) {
        const sb_cause *cause = &findings->causes[i];
        if (touches(cause, class))
            fputs(sb_describe_cause(hunt, findings, cause), stream);
    }
    return sb_finish_draft(&text);
}

/* Such as " (1, 3)". Nothing where there is only one cause. */
static sb_short_text list_causes(const sb_findings *findings, sb_class class)
{
    sb_short_text list = {{0}};
    for (size_t i = 0; findings->cause_count > 1 && i < findings->cause_count; i++) {
        if (touches(&findings->causes[i], class))
            sb_append_text(list.text, sizeof list.text - 1, "%s%zu", list.text[0] ? ", " : " (",
                           i + 1);
    }
    SB_ADD_TEXT(list.text, "%s", list.text[0] ? ")" : "");
    return list;
}

static void add_counts(sb_table *table, const sb_findings *findings, sb_class class)
{
    const sb_counts *counts = &findings->of[class].counts;
    const uint64_t all = sb_count_all(counts);
    if (counts->failed > 0)
        sb_table_cell(table, "FAIL %" PRIu64 "/%" PRIu64 "%s", counts->failed,
                      counts->failed + counts->passed, list_causes(findings, class).text);
    else if (counts->not_run > 0 && counts->passed == 0)
        sb_table_cell(table, "not run");
    else if (counts->not_run > 0)
        sb_table_cell(table, "ok %" PRIu64 ", %" PRIu64 " not run", counts->passed,
                      counts->not_run);
    else if (counts->passed == 0)
        sb_table_cell(table, all > 0 ? "unsupported" : "-");
    else if (counts->unsupported > 0)
        sb_table_cell(table, "ok %" PRIu64 " of %" PRIu64, counts->passed, all);
    else
        sb_table_cell(table, "ok %" PRIu64, counts->passed);
}

enum { KERNELS_PER_TABLE = 5 };

static void write_table(const sb_findings *findings, size_t count,
                        void (*write)(const sb_table *, FILE *), FILE *stream)
{
    const char *headings[KERNELS_PER_TABLE + 2] = {"fault class"};
    sb_table table = {headings};
    for (size_t i = 0; i < count; i++)
        headings[1 + i] = findings[i].kernel->name;
    for (sb_class class = 0; class < SB_CLASS_COUNT; class ++) {
        uint64_t cases = 0;
        for (size_t i = 0; i < count; i++)
            cases += sb_count_all(&findings[i].of[class].counts);
        if (cases == 0)
            continue;
        sb_table_cell(&table, "%s", sb_class_names[class]);
        for (size_t i = 0; i < count; i++)
            add_counts(&table, &findings[i], class);
    }
    write(&table, stream);
    sb_table_free(&table);
    fputc('\n', stream);
}

void sb_write_conformance(const sb_hunt *hunt, void (*write)(const sb_table *, FILE *),
                          FILE *stream)
{
    for (size_t first = 0; first < hunt->kernel_count; first += KERNELS_PER_TABLE)
        write_table(hunt->findings + first, SB_MIN(hunt->kernel_count - first, KERNELS_PER_TABLE),
                    write, stream);
}

/* Rounded down, so that 100 means all. */
static unsigned percent(double part, double whole)
{
    return whole > 0 ? (unsigned)(100 * (part / whole)) : 100;
}

static void print_reach(FILE *stream, const sb_findings *findings)
{
    const sb_counts *total = &findings->total;
    fprintf(stream,
            "  it met %u%% of the cases and %u%% of their keys; the longest row that it passed has "
            "%" PRIu64 " key%s\n",
            percent((double)(total->passed + total->failed), (double)sb_count_all(total)),
            percent(findings->keys_met, findings->keys_offered), findings->longest_pass,
            sb_plural(findings->longest_pass));
    if (findings->coverage.possible > 0)
        fprintf(stream, "  it met %" PRIu64 " of the %" PRIu64 " pairs of features\n",
                findings->coverage.met, findings->coverage.possible);
}

const char *sb_summarise_kernel(const sb_findings *findings)
{
    const sb_counts *total = &findings->total;
    sb_draft text;
    FILE *stream = sb_begin_draft(&text);
    fprintf(stream, "%s: %" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " unsupported",
            findings->kernel->name, total->passed, total->failed, total->unsupported);
    if (total->not_run > 0)
        fprintf(stream, ", %" PRIu64 " not run", total->not_run);
    fputc('\n', stream);
    if (findings->was_cut_short)
        fputs("  it was stopped early, so this is not the whole suite\n", stream);
    else
        print_reach(stream, findings);
    if (findings->over_budget > 0)
        sb_print_indented(
            stream, sb_intern_format("the time budget left out %" PRIu64
                                     " case%s, supported or not, from '%s' up; --budget 0 runs all",
                                     findings->over_budget, sb_plural(findings->over_budget),
                                     findings->first_over_budget));
    if (findings->too_slow > 0)
        sb_print_indented(stream,
                          sb_intern_format("it was too slow to finish %" PRIu64
                                           " case%s, such as '%s'; --timeout waits longer",
                                           findings->too_slow, sb_plural(findings->too_slow),
                                           findings->first_too_slow));
    if (findings->unguarded > 0)
        fprintf(stream, "  after its crashes, %" PRIu64 " case%s went without some protection\n",
                findings->unguarded, sb_plural(findings->unguarded));
    if (findings->real_passes + total->failed == 0 && findings->why_unsupported)
        sb_print_indented(stream, findings->why_unsupported);
    return sb_finish_draft(&text);
}

void sb_write_findings(const sb_hunt *hunt, FILE *stream)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        const sb_findings *findings = &hunt->findings[i];
        for (size_t cause = 0; cause < findings->cause_count; cause++)
            fprintf(stream, "%s\n", sb_describe_cause(hunt, findings, &findings->causes[cause]));
    }
    sb_write_conformance(hunt, sb_table_print, stream);
    for (size_t i = 0; i < hunt->kernel_count; i++)
        fputs(sb_summarise_kernel(&hunt->findings[i]), stream);
}
