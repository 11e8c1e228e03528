#include "verify/report.h"

#include "base/memory.h"
#include "base/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const sb_depth_names[] = {
    [SB_QUICK] = "quick", [SB_FULL] = "full", [SB_HUGE] = "huge", NULL};

static void print_flag(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " --%s ", name);
    sb_print_shell_word(stream, value);
}

static void print_replay(FILE *stream, const sb_known_kernel *kernel, const sb_test *test,
                         const sb_arguments *arguments)
{
    static const char *const kept_flags[] = {"plugin", "device"};
    const sb_values *timeouts = &arguments->options.of[SB_OPTION_TIMEOUT];
    fputs("  replay: sortbench verify", stream);
    for (size_t i = 0; i < SB_COUNT(kept_flags); i++) {
        const sb_strings *values = sb_flag_values(arguments, kept_flags[i]);
        for (size_t value = 0; value < values->count; value++)
            print_flag(stream, kept_flags[i], values->items[value]);
    }
    print_flag(stream, "kernel", kernel->name);
    if (sb_flag_given(arguments, "against-contract"))
        fputs(" --against-contract", stream);
    if (timeouts->count > 0)
        fprintf(stream, " --timeout %gs", timeouts->items[timeouts->count - 1].real);
    print_flag(stream, "case", sb_name_test(test).text);
    fprintf(stream, " --seed %" PRIu64 "\n", test->seed);
}

static void print_indented(FILE *stream, const char *text)
{
    char *copy = sb_format("%s", text);
    for (char *rest = copy; rest;)
        fprintf(stream, "  %s\n", sb_make_printable(strsep(&rest, "\n")));
    free(copy);
}

static void print_cause(FILE *stream, const sb_known_kernel *kernel, const sb_cause *cause,
                        const sb_arguments *arguments)
{
    const sb_failure *example = &cause->example;
    const sb_case *subject = &example->test.subject;
    sb_case_name name = sb_name_test(&example->test);
    fprintf(stream, "%s  %s  %s\n", sb_outcome_names[example->outcome], kernel->name,
            sb_make_printable(name.text));
    print_indented(stream, example->message);
    if (cause->remark)
        print_indented(stream, cause->remark);

    fprintf(stream, "  %" PRIu64 " case%s failed like this, in", cause->count,
            sb_plural(cause->count));
    for (sb_class class = 0; class < SB_CLASS_COUNT; class ++) {
        if (cause->classes >> class & 1)
            fprintf(stream, " %s%s", sb_class_names[class],
                    cause->classes >> class > 1 ? "," : "\n");
    }
    if (subject->input.name)
        print_indented(stream, sb_intern_format("input saved to %s", subject->input.name));
    print_replay(stream, kernel, &example->test, arguments);
}

char *sb_describe_failures(const sb_findings *findings, sb_class class,
                           const sb_arguments *arguments)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = sb_allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < findings->cause_count; i++) {
        const sb_cause *cause = &findings->causes[i];
        const bool is_crash_or_hang =
            cause->example.outcome == SB_OUTCOME_CRASH || cause->example.outcome == SB_OUTCOME_HANG;
        if ((cause->classes >> class & 1) || (class == SB_CRASH_HANG && is_crash_or_hang))
            print_cause(stream, findings->kernel, cause, arguments);
    }
    fclose(stream);
    return text;
}

static void add_counts(sb_table *table, const sb_counts *counts)
{
    const uint64_t all = sb_count_all(counts);
    if (counts->failed > 0)
        sb_table_cell(table, "FAIL %" PRIu64 "/%" PRIu64, counts->failed,
                      counts->failed + counts->passed);
    else if (counts->not_run > 0)
        sb_table_cell(table, "not run");
    else if (counts->passed == 0)
        sb_table_cell(table, all > 0 ? "unsupported" : "-");
    else if (counts->unsupported > 0)
        sb_table_cell(table, "ok %" PRIu64 " of %" PRIu64, counts->passed, all);
    else
        sb_table_cell(table, "ok %" PRIu64, counts->passed);
}

enum { KERNELS_PER_TABLE = 5 };

static void print_table(const sb_findings *findings, size_t count)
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
            add_counts(&table, &findings[i].of[class].counts);
    }
    sb_table_print(&table, stdout);
    sb_table_free(&table);
    putchar('\n');
}

static void print_total(const sb_findings *findings)
{
    const sb_counts *total = &findings->total;
    printf("%s: %" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " unsupported",
           findings->kernel->name, total->passed, total->failed, total->unsupported);
    if (total->not_run > 0)
        printf(", %" PRIu64 " not run", total->not_run);
    putchar('\n');
    for (sb_class class = 0; total->passed + total->failed == 0 && class < SB_CLASS_COUNT;
         class ++) {
        if (findings->of[class].why_unsupported) {
            print_indented(stdout, findings->of[class].why_unsupported);
            break;
        }
    }
}

void sb_print_findings(const sb_hunt *hunt, const sb_arguments *arguments)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        const sb_findings *findings = &hunt->findings[i];
        for (size_t cause = 0; cause < findings->cause_count; cause++) {
            print_cause(stdout, findings->kernel, &findings->causes[cause], arguments);
            putchar('\n');
        }
    }
    for (size_t first = 0; first < hunt->kernel_count; first += KERNELS_PER_TABLE)
        print_table(hunt->findings + first, SB_MIN(hunt->kernel_count - first, KERNELS_PER_TABLE));
    for (size_t i = 0; i < hunt->kernel_count; i++)
        print_total(&hunt->findings[i]);
}
